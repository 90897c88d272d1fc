"""Submit, correct and skip."""

from contextlib import suppress

from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.db import bulk
from annotate.domain import access
from annotate.domain.annotation import drafts, own_work
from annotate.domain.annotation.seats import take_seat, vacate_seat
from annotate.domain.annotation.state import lock_record, refresh
from annotate.domain.documents import undoing
from annotate.domain.documents.records import Record, rows_about
from annotate.models import Answer, ContractVersion, Document, Exposure, Membership, Seat
from extraction.answers import Entries, violations
from extraction.contract.contract import Contract
from extraction.errors import Fault, FaultsError, InputError

_ANSWERED = Seat.State.ANSWERED, Seat.State.RETURNED


def submit(seat: Seat, entries: Entries, note: str = "", tab: drafts.Tab | None = None) -> Answer:
    """Store an answer. Its kind says whether it came too late to count."""
    member, project = seat.member, seat.member.project
    version = project.version
    with lock_record(project, seat.document_id) as record:
        undoing.require_staying(record.document)
        has_place = _has_place(record, member)
        _require_whole(record, member, version, entries, has_place)
        counts_in = (
            record.document.round if has_place else _round_corrected(record, member, entries)
        )
        earlier = record.latest_by(member.pk)
        answer = Answer(
            document=record.document,
            version=version,
            round=counts_in or record.document.round,
            author=member,
            kind=Answer.Kind.SEATED if counts_in else Answer.Kind.LATE,
            is_blind=_is_blind(record, member, counts_in or record.document.round),
            entries=version.pack(entries),
            note=note,
            predecessor=earlier,
        )
        if earlier and _repeats(answer, earlier) and not _was_sent_back(record, member):
            answer = earlier
            with suppress(drafts.EditedElsewhereError):
                drafts.close(seat, tab)
        else:
            answer.active_seconds = drafts.close(seat, tab)
            bulk.create([answer])
            record.answers.append(answer)
        if has_place:
            take_seat(record, member.pk, Seat.State.ANSWERED)
        refresh(project, record)
    return answer


def skip(seat: Seat, reason: str, note: str = "") -> None:
    """Give the seat up for good.

    On a document that was sent back, the earlier answer stands, and the form's `note` and the
    reason are the reply.
    """
    if not reason.strip():
        raise InputError(_("Say why you are skipping it, so that the manager can act on it."))
    project = seat.member.project
    with lock_record(project, seat.document_id) as record:
        undoing.require_staying(record.document)
        (own,) = (other for other in record.seats if other.pk == seat.pk)
        if own.state == Seat.State.RETURNED:
            _stand_by(record, own, "\n".join(dict.fromkeys([note.strip(), reason.strip()])).strip())
        elif own.state != Seat.State.ANSWERED:
            own.skip_reason, own.skipped_at = reason.strip(), timezone.now()
        if own.state in _ANSWERED:
            take_seat(record, own.member_id, Seat.State.ANSWERED)
        else:
            own.touched_at = timezone.now()
            vacate_seat(own, Seat.State.SKIPPED)
        refresh(project, record)


def _stand_by(record: Record, seat: Seat, reply: str) -> None:
    """Stored as an answer that repeats the last, just as if it had been submitted unchanged."""
    last = [answer for answer in record.counted if answer.author_id == seat.member_id][-1]
    answer = Answer.objects.create(
        document=record.document,
        version_id=last.version_id,
        round=last.round,
        author_id=seat.member_id,
        kind=Answer.Kind.SEATED,
        is_blind=False,
        entries=last.entries,
        note=reply,
        predecessor=record.latest_by(seat.member_id),
    )
    record.answers.append(answer)


def require_valid(contract: Contract, entries: Entries, untouched: list[str]) -> None:
    faults = [Fault(_("has not been answered"), field=name) for name in untouched]
    faults += [Fault(found.message, field=found.path) for found in violations(contract, entries)]
    if faults:
        raise FaultsError(*faults)


def _require_whole(
    record: Record, member: Membership, version: ContractVersion, entries: Entries, has_place: bool
) -> None:
    """`version` is the one that the form was made from, and another may have come since."""
    if has_place and record.version.questions_since(version):
        raise InputError(
            _("The contract changed while you were answering. Check it, then submit again.")
        )
    expected = own_work.fields_for(record, member) if record.version == version else []
    require_valid(version.contract, entries, [f.name for f in expected if f.name not in entries])


def _has_place(record: Record, member: Membership) -> bool:
    seat = record.seat_of(member.pk)
    if seat and seat.state in (Seat.State.HELD, *_ANSWERED):
        return True
    if seat and seat.state == Seat.State.SKIPPED and record.document.open_seats:
        vacate_seat(seat)
        refresh(member.project, record)
    # A released seat that nobody else has taken is simply taken back.
    return record.document.open_seats > 0 and access.may_answer(member, record.document)


def _round_corrected(record: Record, member: Membership, entries: Entries) -> int | None:
    """Someone with no place in this round may still correct what they said in an earlier one."""
    rounds = [answer.round for answer in record.counted if answer.author_id == member.pk]
    own = record.latest_entries().get(member.pk, {})
    return rounds[-1] if rounds and entries.keys() <= own.keys() else None


def _is_blind(record: Record, member: Membership, in_round: int) -> bool:
    document = record.document
    # Reviewers see stages, and a stage past the first tells them whether the others agreed.
    knows_outcome = member.is_reviewer and (
        document.stage != Document.Stage.ANNOTATING or in_round < document.round
    )
    looks = rows_about(Exposure, [document.pk])
    has_seen = any(look.member_id == member.pk and look.round >= in_round for look in looks)
    is_decided = any(decision.round >= in_round for decision in record.decisions)
    return not (is_decided or knows_outcome or document.is_example or has_seen)


def _was_sent_back(record: Record, member: Membership) -> bool:
    """Standing by the same answer is then a reply, which the reviewer must be able to see."""
    seat = record.seat_of(member.pk)
    return seat is not None and seat.state == Seat.State.RETURNED


def _repeats(answer: Answer, earlier: Answer) -> bool:
    """A double click, or a resent form."""
    both_or_neither_late = (answer.kind == Answer.Kind.LATE) == (earlier.kind == Answer.Kind.LATE)
    parts = "entries", "note", "round"
    return both_or_neither_late and all(getattr(answer, p) == getattr(earlier, p) for p in parts)
