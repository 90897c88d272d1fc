"""References that several runs contradict in the same way. The gold may be what is wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotate.domain.runs import verdict_export, wrong_values
from annotate.domain.verdicts import runs
from annotate.models import Document, Membership, Project, Review, Verdict, WrongValue

_MIN_RUNS = 2
_MAX_VALUES_SHOWN = 5

_Row = tuple[int, str, str, str, int, int, int]


@dataclass(frozen=True)
class Suspect:
    document_id: int
    key: str
    field: str
    agreeing: int
    # The runs whose output is readable, and meets the contract in this field.
    conforming: int
    latest_run_id: int
    # As the latest of those runs gave them.
    values: wrong_values.Shown | None


def suspects(project: Project) -> QuerySet[WrongValue, _Row]:
    """Most of the sound values of a field are the same, and nobody has reviewed this gold."""
    voters = runs.without_tries(project).filter(release=None, is_scripted=False)
    run_ids = list(voters.values_list("pk", flat=True))
    of_document = Q(document=OuterRef("document"), run__in=run_ids)
    readable = Verdict.objects.filter(of_document, syntax=True)
    unsound = WrongValue.objects.filter(
        of_document,
        Q(field_id=OuterRef("field_id")) | Q(field_id=WrongValue.EVERY_FIELD),
        value_digest=WrongValue.UNSOUND,
    )
    reviews = Review.objects.filter(
        document=OuterRef("document"), gold__digest=OuterRef("document__gold__digest")
    )
    wrong = WrongValue.objects.filter(
        ~Exists(reviews),
        ~Q(value_digest=WrongValue.UNSOUND),
        run__in=run_ids,
        document__project=project,
        document__split=Document.Split.DEV,
    )
    groups = wrong.values_list("document", "document__key", "field_id", "value_digest").annotate(
        agreeing=Count("pk"),
        conforming=_count(readable) - _count(unsound),
        latest_run=Max("run"),
    )
    found = groups.filter(agreeing__gte=_MIN_RUNS, conforming__lt=2 * F("agreeing"))
    return found.order_by("-agreeing", "document", "field_id")


def _count(rows: QuerySet[Verdict] | QuerySet[WrongValue]) -> Coalesce:
    return Coalesce(Subquery(rows.values("document").annotate(n=Count("pk")).values("n")), 0)


def described(member: Membership, rows: Sequence[_Row]) -> list[Suspect]:
    """Their values are shown, so each document counts as opened."""
    version = member.project.version
    fields = {version.field_id(field.name): field for field in version.contract.fields}
    verdicts: dict[tuple[int, int], Verdict] = {}
    for run in member.project.runs.filter(pk__in={row[-1] for row in rows}):
        listed = runs.verdicts(run).filter(document__in=[r[0] for r in rows if r[-1] == run.pk])
        verdicts |= {(run.pk, v.document_id): v for v in verdict_export.opened(member, run, listed)}
    found = []
    for document_id, key, field_id, _digest, agreeing, conforming, run_id in rows:
        field, verdict = fields.get(field_id), verdicts.get((run_id, document_id))
        values = None
        if verdict and field:
            # The run may be of a version in which the field had another name.
            own = verdict.run.version
            path = next(f.path for f in own.contract.fields if own.field_id(f.name) == field_id)
            values = wrong_values.shown(verdict, path, _MAX_VALUES_SHOWN)
        label = field.label if field else ""
        found.append(Suspect(document_id, key, label, agreeing, conforming, run_id, values))
    return found
