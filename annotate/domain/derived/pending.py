"""Finish the imports, removals and contract versions that have not reached every document."""

from collections.abc import Iterator
from itertools import chain

from django.db.models import Exists, OuterRef, QuerySet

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
        documents = _touched_by(batch)
        if lease:
            lease.begin(Job.Phase.JUDGING if batch.run else Job.Phase.REFRESHING, documents.count())
        growth = (
            TableGrowth(Verdict, WrongValue)
            if batch.run
            else TableGrowth(Gold, Disagreement, changed={Document: DERIVED})
        )
        for ids in _chunks_of(batch, documents):
            if batch.run:
                with write_transaction():
                    judge_run(batch.run.pk, lock_documents(project, ids, only=JUDGED_BY))
            else:
                with lock_records(project, ids) as locked:
                    refresh(project, *locked)
            if lease:
                lease.advance(len(ids))
            growth.add(len(ids))
        growth.analyse()
        with write_transaction():
            project.batches.filter(pk=batch.pk).update(is_applied=True)


def _chunks_of(batch: Batch, documents: QuerySet[Document]) -> Iterator[list[int]]:
    """Each chunk rewrites the running sums, so they are longer if that keeps nobody waiting."""
    scale = 1 if is_anyone_at_work() else _SCALE_ALONE
    ids = chain.from_iterable(id_chunks(documents, _SCALE_OF_IDS))
    return judging_chunks(batch.project, ids, scale)


def _touched_by(batch: Batch) -> QuerySet[Document]:
    if batch.run:
        return documents_to_judge(batch.run)
    documents = batch.project.documents.all()
    table = Answer if batch.kind == Batch.Kind.ANNOTATIONS else Reference
    return documents.filter(Exists(table.objects.filter(batch=batch, document=OuterRef("pk"))))
