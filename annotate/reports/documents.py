"""Find documents, and tell the history of one."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotate.models import (
    Answer,
    ContractVersion,
    Decision,
    Disagreement,
    Document,
    Membership,
    Project,
    Reference,
    Review,
)
from annotate.reports import counts, overview
from annotate.reports.records import Record
from extraction.answers import Entries

STRANDED = "stranded"


@dataclass(frozen=True)
class Happening:
    at: datetime
    who: str
    what: str
    note: str = ""
    # What was said, in the terms of the version that it was said under.
    entries: Entries | None = None
    version: ContractVersion | None = None


def find(
    viewer: Membership, *, search: str = "", field: str = "", annotator: str = "", **labels: str
) -> QuerySet[Document]:
    project = viewer.project
    found = project.documents.filter(_is_labelled(project, **labels))
    if search:
        found = found.filter(Q(key__icontains=search) | Q(text__icontains=search))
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
    wanted = {"stage": "" if stage == STRANDED else stage, "family": family, "split": split}
    found = Q(**{column: value for column, value in wanted.items() if value})
    if pilot:
        found &= Q(pilot__in=[p for p in project.pilots.all() if str(p.number) == pilot])
    return found & overview.is_stranded(project) if stage == STRANDED else found


def families(project: Project) -> list[str]:
    return list(counts.of_documents(project).exclude(family="").by("family"))


def annotators(project: Project) -> list[str]:
    authors = project.members.filter(overview.has_answered())
    return sorted(authors.values_list("user__name", flat=True))


def names(project: Project) -> dict[int, str]:
    return dict(project.members.values_list("pk", "user__name"))


def names_annotators(document: Document) -> bool:
    """Until the document is settled, other annotators go unnamed."""
    return document.stage in (Document.Stage.GOLD, Document.Stage.CONTRACT_FAULT)


def history(record: Record, viewer: Membership) -> list[Happening]:
    """Newest first."""
    people = names(viewer.project)
    is_settled = names_annotators(record.document)

    def annotator(member_id: int) -> str:
        return people[member_id] if is_settled or member_id == viewer.pk else _("An annotator")

    versions = {version.pk: version for version in viewer.project.versions.all()}

    def stated(said: Answer | Reference | Decision, who: str, what: str, note: str) -> Happening:
        version = versions[said.version_id]
        return Happening(said.created_at, who, what, note, version.unpack(said.entries), version)

    reviews = Review.objects.filter(document=record.document).select_related("run")
    happenings = [
        *(stated(a, annotator(a.author_id), _verb(a, record), a.note) for a in record.answers),
        *(stated(r, _("An import"), _("gave a reference"), "") for r in record.references),
        *(stated(d, people[d.author_id], _ruling(d), d.note) for d in record.decisions),
        *(
            Happening(seat.touched_at, people[seat.member_id], _("skipped it"), seat.skip_reason)
            for seat in record.seats
            if seat.skip_reason
        ),
        *(
            Happening(
                review.created_at,
                people[review.author_id],
                _("reviewed the verdict of %(run)s: %(result)s")
                % {"run": review.run.name, "result": review.get_kind_display()},
                review.reason,
            )
            for review in reviews.exclude(kind=Review.Kind.REFERENCE_WRONG)
        ),
    ]
    return sorted(happenings, key=lambda happening: happening.at, reverse=True)


def _verb(answer: Answer, record: Record) -> str:
    earlier = next((other for other in record.answers if other.pk == answer.predecessor_id), None)
    if answer.kind == Answer.Kind.LATE:
        return _("answered late, which is not counted")
    if answer.kind == Answer.Kind.IMPORTED:
        return _("answered (imported)")
    if earlier is None or earlier.round < answer.round:
        return _("answered")
    return _("corrected their answer") if answer.is_blind else _("answered again, no longer blind")


def _ruling(decision: Decision) -> str:
    tag = f" ({decision.get_tag_display()})" if decision.tag else ""
    return decision.get_kind_display() + tag
