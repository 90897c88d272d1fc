"""References that several runs contradict in the same way. The gold may be what is wrong."""

from dataclasses import dataclass

from django.db.models import Count, Exists, F, Max, OuterRef, QuerySet, Subquery

from annotate.domain.verdicts.runs import without_tries
from annotate.models import Document, Project, Review, Verdict, WrongValue

_MIN_RUNS = 2


@dataclass(frozen=True)
class Suspect:
    document_id: int
    key: str
    field: str
    agreeing: int
    # The runs whose output for the document met the contract.
    conforming: int
    latest_run_id: int


def suspects(project: Project) -> QuerySet[WrongValue, tuple[int, str, str, str, int, int, int]]:
    """Most of the usable outputs give one value, and nobody has reviewed this gold."""
    voters = without_tries(project).filter(release=None, is_scripted=False)
    runs = list(voters.values_list("pk", flat=True))
    usable = Verdict.objects.filter(document=OuterRef("document"), run__in=runs, schema=True)
    reviews = Review.objects.filter(
        document=OuterRef("document"), gold__digest=OuterRef("document__gold__digest")
    )
    wrong = WrongValue.objects.filter(
        ~Exists(reviews),
        run__in=runs,
        document__project=project,
        document__split=Document.Split.DEV,
    )
    groups = wrong.values_list("document", "document__key", "field_id", "value_digest").annotate(
        agreeing=Count("pk"),
        conforming=Subquery(usable.values("document").annotate(count=Count("pk")).values("count")),
        latest_run=Max("run"),
    )
    found = groups.filter(agreeing__gte=_MIN_RUNS, conforming__lt=2 * F("agreeing"))
    return found.order_by("-agreeing", "document", "field_id")


def described(project: Project, row: tuple[int, str, str, str, int, int, int]) -> Suspect:
    document_id, key, field_id, _digest, agreeing, conforming, latest_run = row
    version = project.version
    labels = {version.field_id(field.name): field.label for field in version.contract.fields}
    return Suspect(document_id, key, labels.get(field_id, ""), agreeing, conforming, latest_run)
