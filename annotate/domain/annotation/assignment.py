"""Hand out documents, and take back the ones that are left idle."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotate.db.prepared import Prepared
from annotate.db.transactions import write_transaction
from annotate.domain import access, counts
from annotate.domain.annotation.seats import take_seat, vacate_seat
from annotate.domain.annotation.state import lock_records, refresh
from annotate.domain.documents import records, undoing
from annotate.domain.locks import for_update
from annotate.models import Document, Membership, Project, Seat


def claim_next(member: Membership) -> Seat | None:
    """The seat that this person is already in, or else a new one."""
    release_idle(member.project)
    # PostgreSQL keeps the lock on a row that a search then rejects. Waiting for a document while
    # holding such locks could deadlock, so each try has a transaction of its own.
    for search in _lock_free_one, _wait_for_any:
        while True:
            with write_transaction():
                if seat := _present_seat(member):
                    return seat
                document = search(member)
                if document is None:
                    break
                if seat := _seat_on(document, member):
                    return seat
    return None


def next_after(seat: Seat) -> Document | None:
    """What `claim_next` would hand out if this seat were answered now, where that is easy to say.

    It takes no lock, so it keeps nobody from the document.
    """
    member, (is_offered, duel, is_undoing) = seat.member, access.offer_to(seat.member)
    # An answer can change which of a duel's documents is next.
    if duel or is_undoing or _waiting_seats.all(member.pk, most=2) != [seat]:
        return None
    if seat.state != Seat.State.HELD or _idle_before(member.project):
        return None
    document = _in_turn(member, is_offered, locks=False)
    return document if document != seat.document else None


def touch(seat: Seat) -> None:
    with write_transaction():
        Seat.objects.filter(pk=seat.pk, state=Seat.State.HELD).update(touched_at=timezone.now())


def release_idle(project: Project) -> None:
    if cutoff := _idle_before(project):
        take_back(project, Seat.objects.filter(member__project=project, touched_at__lt=cutoff))


def _idle_before(project: Project) -> datetime | None:
    """None if no seat has been idle for too long."""
    cutoff = timezone.now() - timedelta(minutes=project.idle_minutes)
    idlest = _idlest_seat.first(project.pk)
    return cutoff if idlest and idlest.touched_at < cutoff else None


def take_back(project: Project, seats: QuerySet[Seat]) -> None:
    """Free those of these seats that are held."""
    held = seats.filter(state=Seat.State.HELD)
    if ids := list(held.values_list("document", flat=True)):
        with lock_records(project, ids) as locked:
            # Asked again under the lock, since someone may have come back to theirs.
            still_held = set(held.values_list("pk", flat=True))
            for seat in (seat for record in locked for seat in record.seats):
                if seat.pk in still_held:
                    vacate_seat(seat)
            refresh(project, *locked)


def _present_seat(member: Membership) -> Seat | None:
    # Two tabs asking at once must end up in one seat.
    _locked_member.number(member.pk)
    if seat := _waiting_seats.first(member.pk, most=1):
        seat.member = member
        touch(seat)
    return seat


def _seat_on(document: Document, member: Membership) -> Seat | None:
    record = records.load_one(member.project, document)
    if record.may_need_refresh:
        refresh(member.project, record)
        if not (document.open_seats and access.may_answer(member, document)):
            return None
    seat = take_seat(record, member.pk, Seat.State.HELD)
    refresh(member.project, record)
    seat.member, seat.document = member, document
    return seat


def _lock_free_one(member: Membership) -> Document | None:
    is_offered, duel, is_undoing = access.offer_to(member)
    if is_undoing:
        is_offered &= undoing.is_staying(member.project)
    if duel and (drawn := _next_drawn.first(duel, wanted=is_offered)):
        return drawn
    return _in_turn(member, is_offered, locks=True)


def _in_turn(member: Membership, is_offered: Q, *, locks: bool) -> Document | None:
    is_vacated = is_offered & Q(has_vacated_seat=True)
    if vacated := _free.first(member.project_id, 0, wanted=is_vacated, locks=locks):
        return vacated
    # Searching from the start would walk past everything that this person has answered.
    furthest = _furthest_document.number(member.pk) or 0
    return _free.first(member.project_id, furthest, wanted=is_offered, locks=locks)


def _wait_for_any(member: Membership) -> Document | None:
    is_offered = access.is_offered_to(member)
    # With nothing left for this person, the search would read every open document.
    if not counts.of_documents(member.project).filter(is_offered).exists():
        return None
    staying = member.project.documents.filter(undoing.is_staying(member.project))
    return for_update(staying.filter(is_offered)).first()


@Prepared
def _free(project_id: int, after_id: int, *, wanted: Q, locks: bool) -> QuerySet[Document]:
    later = Document.objects.filter(wanted, project=project_id, pk__gt=after_id)
    return (for_update(later, skip_locked=True) if locks else later.order_by("pk"))[:1]


@Prepared
def _next_drawn(duel_id: int, *, wanted: Q) -> QuerySet[Document]:
    """It waits for no lock, so it need not keep to their order."""
    drawn = Document.with_unpublished.filter(wanted, duel=duel_id)
    return for_update(drawn, skip_locked=True).order_by("place")[:1]


@Prepared
def _furthest_document(member_id: int) -> QuerySet[Seat, tuple[int]]:
    """A duel jumps about, and afterwards the queue goes on from where it was."""
    in_turn = Seat.objects.filter(member=member_id, document__duel=None)
    return in_turn.order_by("-document_id").values_list("document")[:1]


@Prepared
def _locked_member(member_id: int) -> QuerySet[Membership, tuple[int]]:
    return Membership.objects.select_for_update(no_key=True).filter(pk=member_id).values_list("pk")


@Prepared
def _waiting_seats(member_id: int, *, most: int) -> QuerySet[Seat]:
    waiting = Seat.objects.filter(
        member=member_id, state__in=[Seat.State.HELD, Seat.State.RETURNED]
    )
    # A reviewer is waiting for what was sent back, so that comes first.
    return waiting.order_by("-state", "pk")[:most]


@Prepared
def _idlest_seat(project_id: int) -> QuerySet[Seat]:
    held = Seat.objects.filter(member__project=project_id, state=Seat.State.HELD)
    return held.order_by("touched_at")[:1]
