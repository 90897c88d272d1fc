"""Find documents, and count them."""

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull

from annotate.domain import access, counts
from annotate.domain.documents import splits
from annotate.models import Answer, Disagreement, Document, Membership, Opening, Project, Role, Seat

STRANDED, WAITING = "stranded", "waiting"
# One that merely lacks an answer is no harder than the rest, so its absence tilts no rate.
WAITS_FOR_GOLD = Q(stage__in=Document.WAITING_STAGES) | Q(is_left_behind=True)


def find(viewer: Membership, *, search: str = "", **filters: str) -> QuerySet[Document]:
    """A sealed document is found by its id alone, since a match tells what its text holds."""
    found = _filtered(viewer, **filters)
    if not search:
        return found
    in_text = Q(text__icontains=search) & ~splits.is_sealed(Opening.Extent.TEXT)
    return found.filter(Q(key__icontains=search) | in_text)


def listed(viewer: Membership, *, stage: str = "", **filters: str) -> QuerySet[Document]:
    """What `find` gives, for a page that takes a few from either end."""
    if stage not in Document.Stage.values:
        return find(viewer, stage=stage, **filters)
    # Only the stage's index has this order. Given `=`, PostgreSQL would go by id instead, past
    # every finished document.
    return find(viewer, **filters).filter(stage__range=(stage, stage)).order_by("stage", "pk")


def find_even_sealed(viewer: Membership, *, search: str = "", **filters: str) -> QuerySet[Document]:
    """Whoever shows these must record them as seen."""
    found = _filtered(viewer, **filters)
    return found.filter(Q(key__icontains=search) | Q(text__icontains=search)) if search else found


def count_unsearched(viewer: Membership, *, search: str = "", **filters: str) -> int:
    """The documents whose text `find` passes over."""
    sealed = splits.is_sealed(Opening.Extent.TEXT)
    return _filtered(viewer, **filters).filter(sealed).count() if search else 0


def _filtered(
    viewer: Membership, *, field: str = "", annotator: str = "", **labels: str
) -> QuerySet[Document]:
    project = viewer.project
    found = project.documents.filter(_is_labelled(project, **labels))
    if annotator:
        answers = Answer.objects.filter(document=OuterRef("pk"), author__user__name=annotator)
        found = found.filter(Exists(answers))
    if field:
        field_id = project.version.field_id(field)
        differs = Disagreement.objects.filter(document=OuterRef("pk"), field_id=field_id)
        # That others disagree on a field is a hint to whoever may still answer, or correct.
        found = found.filter(Exists(differs)).exclude(stage=Document.Stage.ANNOTATING)
    return found.order_by("pk")


def count(
    viewer: Membership, *, search: str = "", field: str = "", annotator: str = "", **labels: str
) -> int:
    """How many `find` gives."""
    if search or field or annotator:
        return find(viewer, search=search, field=field, annotator=annotator, **labels).count()
    project = viewer.project
    return counts.of_documents(project).filter(_is_labelled(project, **labels)).total()


def _is_labelled(
    project: Project, *, stage: str = "", family: str = "", split: str = "", pilot: str = ""
) -> Q:
    wanted = {"family": family, "split": split}
    found = Q(**{column: value for column, value in wanted.items() if value})
    if pilot:
        found &= Q(pilot__in=[p for p in project.pilots.all() if str(p.number) == pilot])
    if stage == STRANDED:
        return found & is_stranded(project)
    if stage == WAITING:
        return found & WAITS_FOR_GOLD
    return found & Q(stage=stage) if stage else found


def families(project: Project) -> list[str]:
    return list(counts.of_documents(project).exclude(family="").by("family"))


def annotators(project: Project) -> list[str]:
    authors = project.members.filter(has_answered())
    return sorted(authors.values_list("user__name", flat=True))


def is_stranded(project: Project) -> Q:
    """Documents with an open seat that none of the people who annotate can take."""
    has_skipped = Exists(Seat.objects.filter(member=OuterRef("pk"), state=Seat.State.SKIPPED))
    # Reviewers and managers could annotate, but counting on those who never do would hide these.
    annotating = Q(role=Role.ANNOTATOR) | has_answered() | Q(has_skipped)
    people = project.members.filter(annotating, is_active=True)
    closed = [~access.is_answerable_by(person) for person in people]
    return Q(*closed, open_seats__gt=0) if closed else Q(pk__in=[])


def has_answered() -> Q:
    """Of members."""
    # For EXISTS, PostgreSQL reads every answer. Only an index on the author has this order.
    first = Answer.objects.filter(author=OuterRef("pk")).order_by("kind", "created_at")
    return Q(IsNull(Subquery(first.values("pk")[:1]), False))
