"""Bring a locked document up to the current contract, asking again only what must be."""

from annotate.models import Document, Seat
from annotate.reports.records import Record
from annotate.workflow import seating


def catch_up(record: Record) -> None:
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
    elif document.asked:
        document.asked = list(dict.fromkeys([*document.asked, *questions]))
    document.round += 1
    # Whoever is at work on the document keeps the seat, and with it their draft.
    for seat in record.seats:
        if seat.state != Seat.State.HELD:
            seating.vacate(seat)
