"""Documents, answers and gold a chunk at a time, each as far as its reader may see it."""

from collections.abc import Sequence

from django.db.models import QuerySet

from annotate.domain import access
from annotate.domain.agreement.figures import agreement
from annotate.domain.annotation import own_work
from annotate.domain.annotation.state import lock_records
from annotate.domain.blindness import exposure, openings
from annotate.domain.documents import records
from annotate.domain.documents.splits import TEST
from annotate.domain.exports import files, lines
from annotate.domain.exports.answer_lines import AnnotationLines
from annotate.domain.exports.lines import Line
from annotate.models import Document, Membership


def documents(
    reader: Membership, chosen: Sequence[Document], *, include_held_out: bool
) -> list[Line]:
    if include_held_out:
        openings.note_held_out(reader, chosen, openings.Extent.TEXT)
    return [
        _document(reader, d, is_sealed=d.split == TEST and not include_held_out) for d in chosen
    ]


def readable(chosen: Sequence[Document], *, include_held_out: bool) -> list[int]:
    """The ids to give `answers` or `gold`, which record the held-out ones as seen."""
    return [document.pk for document in chosen if include_held_out or document.split != TEST]


def _document(reader: Membership, document: Document, *, is_sealed: bool) -> Line:
    """Metadata can hold anything, labels included, and only a manager's export shows it."""
    return {
        "id": document.key,
        "text": None if is_sealed else document.text,
        "family": document.family or None,
        "group": document.group or None,
        "split": document.split,
        "stage": document.stage,
        "metadata": document.metadata if reader.is_manager and not is_sealed else None,
    }


def answered(reader: Membership) -> QuerySet[Document]:
    if reader.is_reviewer:
        return files.documents_in(reader.project, files.Kind.ANNOTATIONS)
    return reader.project.documents.filter(pk__in=own_work.worked_on(reader).values("document"))


def answers(reader: Membership, ids: Sequence[int]) -> tuple[list[Line], int]:
    """The answers on these documents, and how many documents were withheld for blindness."""
    if not reader.is_reviewer:
        return _own_answers(reader, ids), 0
    lines_of, found = AnnotationLines(reader.project, ids), []
    shown = exposure.look_at_many(reader, ids)
    openings.note_held_out(reader, (r.document for r in shown), openings.Extent.ANSWERS)
    for record in shown:
        # A manager's export names everyone.
        names_all = reader.is_manager or access.may_name_annotators(record.document)
        for line in lines_of(record):
            is_named = names_all or line["annotator"] == reader.user.name
            found.append(line if is_named else line | {"annotator": None})
    return found, len(ids) - len(shown)


def gold(reviewer: Membership, ids: Sequence[int]) -> list[Line]:
    project = reviewer.project
    lines_of = lines.GoldLines(project, agreement(project).status)
    with lock_records(project, ids, with_gold=True) as locked:
        # A new version may have reopened a document since its id was chosen.
        shown = [record for record in locked if record.document.gold]
        exposure.expose(reviewer, shown)
        openings.note_held_out(reviewer, (r.document for r in shown), openings.Extent.ANSWERS)
    return [line for record in shown for line in lines_of(record)]


def _own_answers(annotator: Membership, ids: Sequence[int]) -> list[Line]:
    """Whether an answer is still blind would tell its author that a reviewer has stepped in.

    Its provenance would tell them that two runs differ on the document.
    """
    project = annotator.project
    lines_of = AnnotationLines(project, ids)
    chosen = list(project.documents.filter(pk__in=ids).order_by("pk"))
    return [
        line | {"blind": None, "counted": None, "provenance": {}}
        for record in records.load(project, chosen)
        for line in lines_of(record)
        if line["annotator"] == annotator.user.name
    ]
