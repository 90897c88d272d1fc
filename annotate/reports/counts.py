"""The running counts. They take the same filters as the documents or verdicts themselves."""

from typing import Any, TypeVar

from django.db.models import QuerySet, Sum

from annotate.models import DocumentCount, Project, Run, VerdictCount
from annotate.models.counts import Count

_Count = TypeVar("_Count", bound=Count)


class Counts(QuerySet[_Count]):
    def total(self) -> int:
        return int(self.aggregate(total=Sum("amount", default=0))["total"])

    def by(self, column: str) -> dict[Any, int]:
        groups = self.order_by(column).values_list(column).annotate(Sum("amount"))
        # PostgreSQL sums to a decimal.
        return {value: int(total) for value, total in groups}


def of_documents(project: Project) -> Counts[DocumentCount]:
    """`barred_reviewers` is kept for disputed documents only."""
    return Counts(DocumentCount).filter(project=project)


def of_verdicts(*runs: Run) -> Counts[VerdictCount]:
    return Counts(VerdictCount).filter(run__in=runs)
