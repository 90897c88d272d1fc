"""What annotators may know: their own work, and nothing about anyone else's."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotate.models import Answer, Decision, Membership, Seat
from extraction.answers import Entries


def worked_on(member: Membership, search: str = "") -> QuerySet[Seat]:
    """Seats with an answer or a skip, the latest taken first."""
    has_answer = Exists(member.answers.filter(document=OuterRef("document")))
    seats = member.seats.filter(Q(has_answer) | Q(state=Seat.State.SKIPPED))
    if search:
        seats = seats.filter(
            Q(document__key__icontains=search) | Q(document__text__icontains=search)
        )
    return seats.select_related("document").defer("document__text").order_by("-pk")


def with_answers(
    member: Membership, seats: list[Seat]
) -> list[tuple[Seat, Answer | None, Entries]]:
    own = member.answers.filter(document__in=[seat.document_id for seat in seats]).order_by("pk")
    latest_answers = {answer.document_id: answer for answer in own}
    pairs = ((seat, latest_answers.get(seat.document_id)) for seat in seats)
    unpack = member.project.version.unpack
    return [(seat, answer, unpack(answer.entries) if answer else {}) for seat, answer in pairs]


def latest(seat: Seat) -> Answer | None:
    return seat.member.answers.filter(document=seat.document_id).order_by("pk").last()


def previous(seat: Seat) -> Seat | None:
    earlier = worked_on(seat.member).exclude(pk=seat.pk)
    return (earlier if seat.state == Seat.State.HELD else earlier.filter(pk__lt=seat.pk)).first()


def reviewer_note(seat: Seat) -> str:
    if seat.state != Seat.State.RETURNED:
        return ""
    return seat.document.decisions.filter(kind=Decision.Kind.SENT_BACK).latest("pk").note
