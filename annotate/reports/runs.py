"""A run's figures, automatic and reviewed, and the verdicts behind them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext as _

from annotate.models import Document, Gold, Output, Project, Review, Run, Verdict
from annotate.reports.agreement import agreement
from extraction.jsontext import Json
from extraction.judging import verdict as judged
from extraction.judging.report import RunReport
from extraction.statistics import Rate

_GROUPING = "syntax", "schema", "fidelity", "cause", "fields", "failed_checks", "unlabelled"


@dataclass(frozen=True)
class ReviewedReport:
    run: Run
    automatic: RunReport
    # The same documents, with each overruled verdict turned round.
    reviewed: RunReport
    reviews: Counter[str]
    outside_scope: int

    @property
    def coverage(self) -> Rate:
        return Rate(self.reviews.total(), self.automatic.end_to_end.of)

    @property
    def scope_caveats(self) -> list[str]:
        run, found = self.run, []
        if run.scope != Run.Scope.ALL:
            sentence = _("This run is scored on %(scope)s. Documents outside that: %(count)d.")
            found.append(sentence % {"scope": run.get_scope_display(), "count": self.outside_scope})
        if run.release:
            sentence = _(
                "It is pinned to the release %(name)s, and ignores later changes to the gold."
            )
            found.append(sentence % {"name": run.release.name})
        elif run.version != run.project.version:
            sentence = _(
                "Its outputs were made for version %(number)d of the contract, and are judged by "
                "that version. Fields that have changed since are not scored."
            )
            found.append(sentence % {"number": run.version.number})
        return found

    def to_dict(self) -> dict[str, Json]:
        return self.automatic.to_dict() | {
            "scope": self.run.scope,
            "contract_version": self.run.version.number,
            "release": self.run.release.name if self.run.release else None,
            "reviewed": {
                "confirmed": self.reviews[Review.Kind.CONFIRMED],
                "overruled": self.reviews[Review.Kind.OVERRULED],
                "fidelity": self.reviewed.fidelity.to_dict(),
                "end_to_end": self.reviewed.end_to_end.to_dict(),
            },
        }


def outputs(run: Run) -> QuerySet[Output]:
    return Output.objects.filter(batch__run=run)


def is_in_scope(run: Run) -> Q:
    if run.scope == Run.Scope.LISTED:
        return Q(Exists(outputs(run).filter(key=OuterRef("key"))))
    if run.scope == Run.Scope.ALL:
        return Q()
    if run.release:
        return Q(pk__in=run.release.rows.filter(split=run.scope).values("document"))
    return Q(split=run.scope)


def references(run: Run, documents: QuerySet[Document]) -> QuerySet[Gold]:
    """The gold that the run is scored against, for these documents."""
    holders = run.release.rows.filter(document__in=documents) if run.release else documents
    return Gold.objects.filter(pk__in=holders.values("gold"))


def documents(run: Run) -> QuerySet[Document]:
    return Document.objects.filter(is_in_scope(run), project=run.project_id)


def _with_families(run: Run) -> QuerySet[Verdict, Any]:
    """A pinned run keeps the families that its release froze."""
    if run.release is None:
        return run.verdicts.annotate(family=F("document__family"))
    row = run.release.rows.filter(document=OuterRef("document"))
    return run.verdicts.annotate(family=Subquery(row.values("family")))


def is_being_judged(run: Run) -> bool:
    """Until this is over, the figures would leave documents out."""
    return run.batches.filter(is_settled=False).exists()


def report(run: Run) -> ReviewedReport:
    with_gold = references(run, run.project.documents.all()).values("document__key")
    frozen_status = run.release.card["agreement"]["status"] if run.release else None
    automatic = RunReport(
        repair=run.repair,
        task_status=frozen_status if run.release else agreement(run.project, run.version).status,
        unreferenced=outputs(run).exclude(key__in=with_gold).count(),
        left_out=documents(run).count() - run.verdicts.count(),
    )
    reviewed = RunReport()
    reviews: Counter[str] = Counter()
    groups = _with_families(run).values_list(*_GROUPING, "family", "review__kind")
    for row in groups.annotate(Count("pk")).order_by("family"):
        syntax, schema, fidelity, cause, fields, checks, unlabelled, family, review, count = row
        verdict = judged.Verdict(syntax, schema, fidelity, cause or None, fields, checks)
        automatic.add(verdict, family, count)
        automatic.unlabelled.update(dict.fromkeys(unlabelled, count))
        if review == Review.Kind.OVERRULED:
            verdict = judged.Verdict(syntax, schema, not fidelity)
        reviewed.add(verdict, family, count)
        if review:
            reviews[review] += count
    outside_scope = run.project.documents.count() - documents(run).count()
    return ReviewedReport(run, automatic, reviewed, reviews, outside_scope)


def headlines(project: Project) -> list[tuple[Run, Rate | None]]:
    """Each run, newest first, with its end-to-end rate once it is judged."""
    counted = project.runs.annotate(
        total=Count("verdicts"), passed=Count("verdicts", filter=Q(verdicts__fidelity=True))
    )
    return [
        (run, None if is_being_judged(run) else Rate(run.passed, run.total))
        for run in counted.order_by("-pk")
    ]


RESULTS = {
    "right": Q(fidelity=True),
    "failed": Q(fidelity=False) | Q(fidelity=None),
    "syntax": Q(syntax=True),
    "schema": Q(schema=True),
}
REVIEW_STATES = {
    "unreviewed": Q(review=None),
    "reviewed": Q(review__isnull=False),
    "overruled": Q(review__kind=Review.Kind.OVERRULED),
}


def verdicts(
    run: Run,
    *,
    result: str = "",
    review: str = "",
    cause: str = "",
    family: str = "",
    field: str = "",
    check: str = "",
) -> QuerySet[Verdict]:
    found = _with_families(run).filter(RESULTS.get(result, Q()), REVIEW_STATES.get(review, Q()))
    if cause:
        found = found.filter(cause=cause)
    if family:
        found = found.filter(Q(family=family))
    for column, name in ("fields", field), ("failed_checks", check):
        if name:
            # Few distinct values are stored, and LIKE would ignore case on SQLite.
            stored = run.verdicts.values_list(column, flat=True).distinct()
            found = found.filter(**{f"{column}__in": [v for v in stored if name in v]})
    return found.order_by("document_id")
