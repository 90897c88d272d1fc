"""Lock documents for a change, and then refresh all that is derived from their records."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter

from django.db.models import prefetch_related_objects
from django.http import Http404

from annotate.db import bulk
from annotate.db.transactions import write_transaction
from annotate.domain.agreement import disagreements, sums
from annotate.domain.annotation import duels, exclusions, rounds, seats
from annotate.domain.counts import recounting
from annotate.domain.documents import records, undoing
from annotate.domain.documents.records import Record
from annotate.domain.gold.rules import document_status
from annotate.domain.gold.store import save_golds
from annotate.domain.locks import lock_documents
from annotate.domain.verdicts.store import judge_in_runs
from annotate.models import Document, Project, Seat

DERIVED = (
    *("stage", "open_seats", "has_vacated_seat", "has_answers", "is_left_behind", "gold_id"),
    *("excluded_annotators", "excluded_reviewers", "version_id", "round", "asked"),
    *("neighbour", "is_drawn"),
)


def refresh(project: Project, *records: Record, only_decided: bool = False) -> None:
    """Call with the documents locked. Doing it twice changes nothing.

    With `only_decided`, nothing but a decision is new, and agreement does not depend on those.
    """
    documents, derived = [record.document for record in records], attrgetter(*DERIVED)
    before = list(map(derived, documents))
    stages = {document.id: document.stage for document in documents}
    # A new version can change a verdict without changing its gold.
    to_judge = {r.document.id for r in records if r.document.version_id != r.version.id}
    marked = set()
    with recounting(project, documents):
        for record in records:
            rounds.apply_current_version(record)
        statuses = [(record, document_status(record)) for record in records]
        for record, status in statuses:
            record.document.stage, record.document.has_answers = status.stage, bool(record.answers)
            record.document.is_left_behind &= status.stage == Document.Stage.ANNOTATING
            if duels.take_imported_mark(record):
                marked.add(record.document.id)
        seats.update(records)
        exclusions.update(records)
        to_judge |= marked | save_golds(statuses)
        compared = zip(documents, before, strict=True)
        bulk.update([d for d, was in compared if derived(d) != was], DERIVED)
        if several := [r for r in records if len({a.author_id for a in r.counted}) > 1]:
            disagreements.update(several)
            if not only_decided:
                sums.update(project, several)
    judge_in_runs(project, [d for d in documents if d.id in to_judge], release=None)
    is_upset = any(
        _upsets_duel(r, stages[r.document.id], r.document.id in to_judge)
        for r in records
        if r.document.duel_id
    )
    if is_upset:
        duels.follow_later(project)
    elif changed := [d for d in documents if d.stage != stages[d.id] or d.id in marked]:
        duels.follow_later(project, changed)


def _upsets_duel(record: Record, stage_before: str, is_judged_again: bool) -> bool:
    """Its result has changed, or it may never have one."""
    return (
        (is_judged_again and stage_before == Document.Stage.GOLD)
        or Document.Stage.CONTRACT_FAULT in (stage_before, record.document.stage)
        or any(seat.state == Seat.State.SKIPPED for seat in record.seats)
    )


@contextmanager
def lock_records(
    project: Project, ids: Iterable[int], *, with_gold: bool = False
) -> Iterator[list[Record]]:
    """Without the lock, two last answers that arrive together would each miss the other."""
    with write_transaction():
        locked = records.load(project, lock_documents(project, ids))
        # A new version holds at once, though the job that applies it may not have come this far.
        if behind := [r for r in locked if r.document.version_id != r.version.id]:
            refresh(project, *behind)
        if with_gold:
            prefetch_related_objects([record.document for record in locked], "gold")
        yield locked


@contextmanager
def lock_record(project: Project, document_id: int) -> Iterator[Record]:
    with lock_records(project, [document_id]) as locked:
        if not locked:
            # It was erased while this request waited for it.
            raise Http404
        yield locked[0]


@contextmanager
def lock_for_review(project: Project, document_id: int) -> Iterator[Record]:
    with lock_record(project, document_id) as record:
        undoing.require_untouched(record.document)
        yield record


def current_record(project: Project, document: Document) -> Record:
    """For reading. It takes the lock only if a new version has yet to reach the document."""
    record = records.load_one(project, document)
    if document.version_id == record.version.pk:
        return record
    with lock_record(project, document.pk) as locked:
        return locked
