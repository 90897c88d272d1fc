"""A project at a glance. Only counts are here, so nothing in it can break blindness."""

from dataclasses import dataclass

from annotate.domain import counts
from annotate.domain.adjudication.disputes import count_disputes
from annotate.domain.documents.search import is_stranded
from annotate.domain.verdicts.runs import without_tries
from annotate.models import Document, Membership

Stage = Document.Stage


@dataclass(frozen=True)
class Pipeline:
    stages: dict[str, int]
    to_adjudicate: int
    stranded: int
    colleagues: int
    runs: int
    verdicts: int
    reviewed: int

    @property
    def documents(self) -> int:
        return sum(self.stages.values())

    @property
    def for_another_reviewer(self) -> int:
        return self.stages[Stage.DISPUTED] - self.to_adjudicate


def pipeline(member: Membership) -> Pipeline:
    project = member.project
    documents, verdicts = counts.of_documents(project), counts.of_verdicts(*project.runs.all())
    reviewed = verdicts.filter(present_split=Document.Split.DEV).by("is_reviewed")
    return Pipeline(
        stages=dict.fromkeys(Stage.values, 0) | documents.by("stage"),
        to_adjudicate=count_disputes(member),
        stranded=documents.filter(is_stranded(project)).total(),
        colleagues=project.members.filter(is_active=True).count() - 1,
        runs=without_tries(project).count(),
        verdicts=sum(reviewed.values()),
        reviewed=reviewed.get(True, 0),
    )
