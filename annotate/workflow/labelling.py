"""Change a document's family, split or pilot, and all that is counted by them."""

from annotate.models import Document, Project
from annotate.workflow import inserting, judging
from annotate.workflow.counting.rows import recounting


def relabel(project: Project, documents: list[Document], **labels: object) -> None:
    """Call with the documents locked and just read. `labels` are columns, such as `pilot_id`."""
    with recounting(project, documents):
        for document in documents:
            vars(document).update(labels)
        inserting.update(documents, list(labels))
    judging.judge_in_runs(project, documents)
