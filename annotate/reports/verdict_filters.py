"""Narrow a run's verdicts to the documents behind a figure."""

from collections.abc import Callable

from django.db.models import Q, QuerySet

from annotate.models import Verdict
from extraction.contract.fields import overlap
from extraction.jsontext import Json
from extraction.judging.causes import CAUSES
from extraction.judging.counting import ValueCount

_RESULTS = {
    "right": Q(fidelity=True),
    "right_after_review": Q(reviewed_fidelity=True),
    "failed": Q(fidelity=False) | Q(fidelity=None),
    "syntax": Q(syntax=True),
    "schema": Q(schema=True),
}
_REVIEW_STATES = {
    "unreviewed": Q(review=None),
    "reviewed": Q(review__isnull=False),
    "overruled": ~Q(overruled={}),
}
_LARGEST_SAMPLE = 1000


def narrow(
    verdicts: QuerySet[Verdict],
    *,
    result: str = "",
    step: str = "",
    cause: str = "",
    field: str = "",
    missed: str = "",
    family: str = "",
    check: str = "",
    note: str = "",
    sample: str = "",
    review: str = "",
) -> QuerySet[Verdict]:
    wanted = _RESULTS.get(result, Q()) & (Q(family=family) if family else Q())
    if step or cause or field:
        wanted &= _failing(verdicts, step, cause, field)
    if missed:
        wanted &= where(verdicts, "value_counts", lambda counts: _misses(counts.get(missed)))
    if check:
        wanted &= where(verdicts, "failed_checks", lambda names: check in names)
    if note == "format":
        wanted &= where(verdicts, "looser", lambda looser: any(looser.values()))
    elif note:
        wanted &= where(verdicts, "notes", lambda notes: note in notes)
    found = verdicts.filter(wanted)
    if sample.isdecimal():
        # A text's hash is a fair lot, and the same each time. The sample is drawn before the
        # review's state is looked at, or each review would draw another document into it.
        drawn = found.order_by("document__digest", "pk")[: min(int(sample), _LARGEST_SAMPLE)]
        found = found.filter(pk__in=drawn.values("pk"))
    return found.filter(_REVIEW_STATES.get(review, Q()))


def where(verdicts: QuerySet[Verdict], column: str, holds: Callable[[Json], bool]) -> Q:
    """Few distinct values are stored, and LIKE would ignore case on SQLite."""
    stored = verdicts.order_by().values_list(column, flat=True).distinct()
    return Q(**{f"{column}__in": list(filter(holds, stored))})


def _failing(verdicts: QuerySet[Verdict], step: str, cause: str, field: str) -> Q:
    causes = [name for name in CAUSES if cause in ("", name) and step in ("", CAUSES[name].step)]

    def has_such_a_field(outcomes: dict[str, str]) -> bool:
        paths = (path for path, outcome in outcomes.items() if outcome in causes)
        return any(not field or overlap(path, field) for path in paths)

    in_a_field = where(verdicts, "fields", has_such_a_field)
    return in_a_field if field else in_a_field | Q(cause__in=causes)


def _misses(count: list[int] | None) -> bool:
    return ValueCount(*count or ()).recall.failed > 0
