"""The history of one document."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from annotate.domain.access import may_name_annotators, member_names
from annotate.domain.documents.records import Record
from annotate.models import Answer, ContractVersion, Decision, Membership, Reference, Review
from extraction.answers import Entries


@dataclass(frozen=True)
class DocumentEvent:
    at: datetime
    who: str
    what: str
    note: str = ""
    # What was said, in the terms of the version that it was said under.
    entries: Entries | None = None
    version: ContractVersion | None = None


def of_document(record: Record, viewer: Membership) -> list[DocumentEvent]:
    """Newest first."""
    people = member_names(viewer.project)
    may_name = may_name_annotators(record.document)

    def annotator(member_id: int) -> str:
        return people[member_id] if may_name or member_id == viewer.pk else _("An annotator")

    versions = {version.pk: version for version in viewer.project.versions.all()}

    def stated(
        said: Answer | Reference | Decision, who: str, what: str, note: str
    ) -> DocumentEvent:
        version = versions[said.version_id]
        return DocumentEvent(
            said.created_at, who, what, note, version.unpack(said.entries), version
        )

    reviews = Review.objects.filter(document=record.document).select_related("run")
    happenings = [
        *(stated(a, annotator(a.author_id), _verb(a, record), a.note) for a in record.answers),
        *(stated(r, _("An import"), _("gave a reference"), "") for r in record.references),
        *(stated(d, people[d.author_id], _ruling(d), d.note) for d in record.decisions),
        *(
            DocumentEvent(
                seat.touched_at, people[seat.member_id], _("skipped it"), seat.skip_reason
            )
            for seat in record.seats
            if seat.skip_reason
        ),
        *(
            DocumentEvent(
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
