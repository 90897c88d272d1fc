"""Bring a locked document up to the current contract, asking again only what must be."""

from annotate.domain.annotation.seats import vacate_seat
from annotate.domain.documents.records import Record
from annotate.models import Document, Exposure, Seat


def apply_current_version(record: Record) -> None:
    document, version = record.document, record.version
    if document.version_id == version.pk:
        return
    questions = version.questions_since(document.version)
    if questions and is_asked_again(record):
        _open_round(record, questions)
    document.version = version


def is_asked_again(record: Record) -> bool:
    document, version = record.document, record.version
    if document.is_example or not (record.counted or record.references or record.decisions):
        return False
    if document.gold is None or version.asks_gold:
        return True
    # Gold that would be left with no field at all is no gold.
    return not version.unpack(document.gold.entries)


def _open_round(record: Record, questions: list[str]) -> None:
    document = record.document
    if document.stage != Document.Stage.ANNOTATING:
        document.asked = questions
    else:
        _keep_out_those_who_looked(record, questions)
        if document.asked:
            document.asked = list(dict.fromkeys([*document.asked, *questions]))
    document.round += 1
    # Whoever is at work on the document keeps the seat, and with it their draft.
    for seat in record.seats:
        if seat.state not in (Seat.State.HELD, Seat.State.SKIPPED):
            vacate_seat(seat)


def _keep_out_those_who_looked(record: Record, questions: list[str]) -> None:
    """An unfinished round's questions go on to the next, and they have seen answers to those."""
    document, version = record.document, record.version
    carried = (name for name in version.identities if record.is_asked(name))
    if all(version.field_id(name) in questions for name in carried):
        return
    seen = Exposure.objects.filter(document=document, round=document.round)
    Exposure.objects.bulk_create(
        Exposure(document=document, round=document.round + 1, member_id=exposure.member_id)
        for exposure in seen.exclude(member__in=record.round_authors)
    )
