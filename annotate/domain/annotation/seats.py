"""Keep a locked document's seats in step with its answers and its stage."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotate.db import bulk
from annotate.db.instances import unsaved
from annotate.db.prepared import Prepared
from annotate.domain.documents.records import Record
from annotate.models import Document, Membership, Project, Seat

State = Seat.State

_RECENTLY = timedelta(minutes=2)


def take_seat(record: Record, member_id: int, state: Seat.State) -> Seat:
    seat = _place(record, member_id, state, timezone.now())
    _save(seat)
    return seat


def vacate_seat(seat: Seat, state: Seat.State = State.RELEASED) -> None:
    seat.state, seat.position = state, None
    _save(seat)


def update(records: Sequence[Record]) -> None:
    """Seat imported answers, release the seats that are no longer needed, and count open ones."""
    now = timezone.now()
    for record in records:
        _arrange(record, now)
    bulk.create([seat for r in records for seat in r.seats if seat.id is None])


def _arrange(record: Record, now: datetime) -> None:
    document, stage = record.document, record.document.stage
    authors = record.round_authors
    needed = max(document.overlap - len(authors), 0) if stage == Document.Stage.ANNOTATING else 0
    held = [s for s in record.seats if s.state == State.HELD and s.member_id not in authors]
    for seat in held[needed:]:
        vacate_seat(seat)
    awaited = (
        (State.ANSWERED, State.RETURNED) if stage == Document.Stage.RETURNED else (State.ANSWERED,)
    )
    for author in authors:
        own = record.seat_of(author)
        if own is None:
            _place(record, author, State.ANSWERED, now)
        elif own.state not in awaited:
            take_seat(record, author, State.ANSWERED)
    for seat in record.seats:
        # Sent back to someone who answered an earlier round, and no longer awaited.
        if seat.state == State.RETURNED and stage != Document.Stage.RETURNED:
            vacate_seat(seat)
    document.open_seats = max(needed - len(held), 0)
    document.has_vacated_seat = any(seat.position is None for seat in record.seats)


def _place(record: Record, member_id: int, state: Seat.State, now: datetime) -> Seat:
    """Give a person the first free position. One imported past the overlap gets none."""
    document = record.document
    seat = record.seat_of(member_id)
    if seat is None:
        seat = unsaved(Seat, document=document, member_id=member_id, touched_at=now)
        record.seats.append(seat)
    if seat.position is None:
        taken = {other.position for other in record.seats}
        seat.position = next((p for p in range(document.overlap) if p not in taken), None)
    seat.state, seat.touched_at = state, now
    return seat


def _save(seat: Seat) -> None:
    if seat.pk is None:
        bulk.create([seat])
    else:
        bulk.update([seat], ["position", "state", "touched_at", "skip_reason", "skipped_at"])


def holders(project: Project) -> set[int]:
    return {seat.member_id for seat in _held.all(project.pk)}


@Prepared
def _held(project_id: int) -> QuerySet[Seat]:
    return Seat.objects.filter(member__project=project_id, state=State.HELD)


def is_anyone_at_work() -> bool:
    """In any project, since SQLite has one writer for them all."""
    at_work = Seat.objects.filter(
        member=OuterRef("pk"), state=Seat.State.HELD, touched_at__gte=timezone.now() - _RECENTLY
    )
    return Membership.objects.filter(Exists(at_work)).exists()
