"""An import is all or nothing: stage its rows unseen, publish them at once, then apply them."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from itertools import islice
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.db.chunks import CHUNK_SIZE
from annotate.db.statistics import TableGrowth
from annotate.db.transactions import checkpoint, write_transaction
from annotate.domain.contracts import versions
from annotate.domain.derived.pending import finish_pending
from annotate.domain.documents import duplicates
from annotate.domain.imports import chunk_size, originals
from annotate.domain.imports.requests import ImportRequest
from annotate.domain.imports.stagers.annotations import AnnotationStager
from annotate.domain.imports.stagers.base import MAX_CHARACTERS, Stager
from annotate.domain.imports.stagers.documents import DocumentStager
from annotate.domain.imports.stagers.outputs import OutputStager
from annotate.domain.imports.stagers.references import ReferenceStager
from annotate.domain.locks import lock_project
from annotate.jobs.leases import Lease, heartbeat
from annotate.models import Answer, Batch, Document, Job, Output, Reference, User
from extraction.errors import Fault, FaultsError, InputError
from extraction.files.findings import InvalidLinesError

_STAGERS: dict[str, Callable[..., Stager[Any]]] = {
    Batch.Kind.DOCUMENTS: DocumentStager,
    Batch.Kind.ANNOTATIONS: AnnotationStager,
    Batch.Kind.REFERENCES: ReferenceStager,
    Batch.Kind.OUTPUTS: OutputStager,
}


def import_file(lease: Lease) -> None:
    job = lease.job
    request = ImportRequest.model_validate(job.arguments)
    while not job.batches.filter(is_published=True).exists():
        if job.requester is None and job.attempt > 1:
            raise InputError(_("The command was stopped, so nothing was imported."))
        discard_unpublished(job)
        job.project.version = job.project.versions.latest("number")
        versions.apply_to_documents(job.project, lease)
        _stage_and_publish(lease, request)
    discard_upload(job)
    finish_pending(job.project, lease)


def clean_up(failed: Job) -> None:
    discard_unpublished(failed)
    if not (failed.result["can_skip"] or failed.result["can_retry"]):
        discard_upload(failed)


def discard_upload(job: Job) -> None:
    """A file named on the command line is the user's own, and stays."""
    if job.requester:
        ImportRequest.model_validate(job.arguments).path.unlink(missing_ok=True)


def discard_unpublished(job: Job) -> None:
    for batch in job.batches.filter(is_published=False):
        _discard(batch, job)


def discard_left_over() -> None:
    """What failed jobs could not clear away, for lack of room or of a database."""
    long_failed = Job.objects.filter(state=Job.State.FAILED, lease_ends_at__lte=timezone.now())
    for batch in Batch.objects.filter(is_published=False, job__in=long_failed):
        _discard(batch, batch.job)


def _discard(batch: Batch, job: Job) -> None:
    # Files first, which makes room for the rest.
    originals.discard(batch)
    for table in (Answer, Reference, Output, Document):
        rows = table.with_unpublished.filter(batch=batch)
        while ids := list(rows.values_list("pk", flat=True)[: 5 * CHUNK_SIZE]):
            with write_transaction():
                rows.filter(pk__in=ids).only("pk").delete()
    with write_transaction():
        batch.delete()
        _forget_unused_annotators(job)


def _stage_and_publish(lease: Lease, request: ImportRequest) -> None:
    project, version = lease.job.project, lease.job.project.version
    published = project.batches.filter(kind=request.kind, is_published=True)
    with write_transaction():
        published_before = published.count()
        batch = project.batches.create(job=lease.job, kind=request.kind)
    are_files = originals.is_requested(request)
    opened = originals.opened(lease, request, batch) if are_files else request.open()
    # Reading originals reports its own progress, a page at a time.
    with opened as source, nullcontext() if are_files else heartbeat(lease):
        lease.begin(Job.Phase.READING, source.count_lines())
        if not lease.job.total:
            raise FaultsError(Fault(_("the file is empty"), request.file_name))
        make_stager = originals.OriginalStager if are_files else _STAGERS[request.kind]
        stager = make_stager(batch, source, request)
        _stage(lease, stager)
    summary = stager.summary
    summary.skipped = len(source.skipped_lines)
    summary.faults, summary.notices = list(map(str, source.faults)), source.notices
    if request.kind == Batch.Kind.DOCUMENTS:
        summary.notices += duplicates.notices(batch)
    while True:
        with write_transaction():
            lock_project(project)
            # Our checks did not see another import or version that came meanwhile: start again.
            if (
                published.count() != published_before
                or project.versions.latest("number") != version
            ):
                return
            if not stager.is_behind():
                _publish(lease, stager)
                return
        with heartbeat(lease):
            stager.update_staged_rows()


def _publish(lease: Lease, stager: Stager[Any]) -> None:
    batch = stager.batch
    stager.before_publishing()
    batch.is_published = True
    batch.is_applied = batch.kind == Batch.Kind.DOCUMENTS
    batch.save()
    wording = {"are_files": True} if stager.source.are_files else {}
    lease.update(result=stager.summary.model_dump(mode="json") | wording)


def _stage(lease: Lease, stager: Stager[Any]) -> None:
    """Some faults show only on comparing, so a faulty file is staged too, to count them all."""
    source, items, growth = stager.source, stager.read(), TableGrowth(Batch, stager.table)
    while not source.has_counted_enough:
        if not (chunk := _next_chunk(stager, items, chunk_size.scale(stager.summary.added))):
            growth.analyse()
            return
        source.skip_invalid = True
        rows = stager.new_rows(chunk)
        with write_transaction():
            lease.advance(len(chunk))
            stager.write(chunk, rows)
        source.skip_invalid = stager.request.skip_invalid
        checkpoint()
        growth.add(len(rows))


def _next_chunk(stager: Stager[Any], items: Iterator[Any], scale: float) -> list[Any]:
    chunk, characters = [], 0
    with suppress(InvalidLinesError):
        for item in islice(items, int(scale * stager.max_rows)):
            chunk.append(item)
            characters += stager.characters(item)
            if characters >= scale * MAX_CHARACTERS:
                break
    return chunk


def _forget_unused_annotators(job: Job) -> None:
    """A refused file must not leave its annotators' names taken."""
    project = job.project
    if project.batches.filter(is_published=False).exists():
        return
    unused = project.members.filter(is_active=False, removed_at=None, answers=None, seats=None)
    users = list(unused.values_list("user", flat=True))
    unused.delete()
    made_here = User.objects.filter(pk__in=users, created_at__gte=job.created_at)
    made_here.filter(memberships=None, password="!", last_login=None).delete()
