"""Finish the imports, removals and contract versions that have not reached every document."""

from collections.abc import Iterator
from copy import copy
from functools import partial

from django.db.models import Exists, OuterRef, QuerySet

from annotate.db import overlap
from annotate.db.chunks import id_chunks
from annotate.db.statistics import TableGrowth
from annotate.db.transactions import write_transaction
from annotate.domain.annotation.seats import is_anyone_at_work
from annotate.domain.annotation.state import DERIVED, lock_records, refresh
from annotate.domain.contracts import versions
from annotate.domain.locks import lock_documents
from annotate.domain.removal.batches import finish_removals
from annotate.domain.verdicts.store import JUDGED_BY, documents_to_judge, judge_run, judging_chunks
from annotate.jobs.leases import Lease
from annotate.models import (
    Answer,
    Batch,
    Disagreement,
    Document,
    Gold,
    Job,
    Project,
    Reference,
    Verdict,
    WrongValue,
)

_SCALE_ALONE = 4
# To find the next few ids, PostgreSQL may go through all the answers or verdicts before them.
_SCALE_OF_IDS = 100


def finish_pending(project: Project, lease: Lease | None = None) -> None:
    """Bring stages, gold and verdicts up to date with every import and version, finished or not."""
    versions.apply_to_documents(project, lease)
    finish_removals(project, lease)
    for batch in project.batches.filter(is_published=True, is_applied=False).order_by("pk"):
        _apply(batch, lease)
        with write_transaction():
            project.batches.filter(pk=batch.pk).update(is_applied=True)


def _apply(batch: Batch, lease: Lease | None) -> None:
    documents = _touched_by(batch)
    if lease:
        lease.begin(Job.Phase.JUDGING if batch.run else Job.Phase.REFRESHING, documents.count())
    growth = (
        TableGrowth(Verdict, WrongValue)
        if batch.run
        else TableGrowth(Gold, Disagreement, changed={Document: DERIVED})
    )

    def report(count: int) -> None:
        if lease:
            lease.advance(count)
        growth.add(count)

    for ids in id_chunks(documents, _SCALE_OF_IDS):
        # Each chunk rewrites the running sums, so they are longer if that keeps nobody waiting.
        is_alone = not is_anyone_at_work()
        work = partial(_apply_to, batch, scale=_SCALE_ALONE if is_alone else 1)
        overlap.share(ids, work, report, may_overlap=is_alone)
    growth.analyse()


def _apply_to(batch: Batch, document_ids: Iterator[int], scale: int) -> Iterator[int]:
    # Its version is read again when one is published, which must not happen under another thread.
    project = copy(batch.project)
    for ids in judging_chunks(project, document_ids, scale):
        if batch.run_id:
            with write_transaction():
                judge_run(batch.run_id, lock_documents(project, ids, only=JUDGED_BY))
        else:
            with lock_records(project, ids) as locked:
                refresh(project, *locked)
        yield len(ids)


def _touched_by(batch: Batch) -> QuerySet[Document]:
    if batch.run:
        return documents_to_judge(batch.run)
    documents = batch.project.documents.all()
    table = Answer if batch.kind == Batch.Kind.ANNOTATIONS else Reference
    return documents.filter(Exists(table.objects.filter(batch=batch, document=OuterRef("pk"))))
