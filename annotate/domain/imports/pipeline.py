"""An import is all or nothing: stage its rows unseen, publish them at once, then apply them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.db.chunks import CHUNK_SIZE
from annotate.db.statistics import TableGrowth
from annotate.db.transactions import checkpoint, write_transaction
from annotate.domain.contracts import versions
from annotate.domain.derived.pending import finish_pending
from annotate.domain.imports import chunk_size, label_studio, originals
from annotate.domain.imports.requests import LABEL_STUDIO, ImportRequest
from annotate.domain.imports.stagers.annotations import AnnotationStager
from annotate.domain.imports.stagers.base import MAX_CHARACTERS, Stager
from annotate.domain.imports.stagers.documents import DocumentStager
from annotate.domain.imports.stagers.outputs import OutputStager
from annotate.domain.imports.stagers.references import ReferenceStager
from annotate.domain.locks import lock_project
from annotate.domain.removal.batches import finish_removals, forget_unused_annotators
from annotate.jobs.leases import Lease, heartbeat
from annotate.models import Answer, Batch, Document, Job, Output, Reference
from extraction.errors import Fault, FaultsError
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
    while not is_published(job):
        discard_unpublished(job)
        job.project.version = job.project.versions.latest("number")
        versions.apply_to_documents(job.project, lease)
        finish_removals(job.project, lease)
        _stage_and_publish(lease, request)
    discard_upload(job)
    finish_pending(job.project, lease)


def is_published(job: Job) -> bool:
    """One that has been undone since must not be imported again by "Try again"."""
    return "is_undone" in job.result or job.batches.filter(is_published=True).exists()


def clean_up(failed: Job) -> None:
    discard_unpublished(failed)
    if not (failed.result["can_skip"] or failed.result["can_retry"]):
        discard_upload(failed)


def discard_upload(job: Job) -> None:
    """A file named on the command line is the user's own, and stays."""
    if job.requester:
        ImportRequest.model_validate(job.arguments).path.unlink(missing_ok=True)


def discard_unpublished(job: Job) -> None:
    # Answers go before the documents that they are about.
    for batch in job.batches.filter(is_published=False).order_by("-pk"):
        _discard(batch, job)


def discard_left_over() -> None:
    """What failed jobs could not clear away, for lack of room or of a database."""
    long_failed = Job.objects.filter(state=Job.State.FAILED, lease_ends_at__lte=timezone.now())
    for batch in Batch.objects.filter(is_published=False, job__in=long_failed).order_by("-pk"):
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
        forget_unused_annotators(job)


def _stage_and_publish(lease: Lease, request: ImportRequest) -> None:
    project, version = lease.job.project, lease.job.project.version
    kinds = Batch.Kind.values if request.kind == LABEL_STUDIO else [request.kind]
    published = project.batches.filter(kind__in=kinds, is_published=True, is_undone=False)
    published_before = published.count()
    if originals.is_requested(request):
        stagers = [_stage_originals(lease, request)]
    else:
        stagers = _stage_parts(lease, request)
    for stager in stagers:
        stager.after_staging()
    while True:
        with write_transaction():
            lock_project(project)
            # Our checks did not see another import or version that came meanwhile: start again.
            if (
                published.count() != published_before
                or project.versions.latest("number") != version
            ):
                return
            if not (behind := [stager for stager in stagers if stager.is_behind()]):
                _publish(lease, request, stagers)
                return
        with heartbeat(lease):
            for stager in behind:
                stager.update_staged_rows()


def _stage_originals(lease: Lease, request: ImportRequest) -> Stager[Any]:
    """Reading them reports its own progress, a page at a time."""
    batch = _new_batch(lease.job, request)
    with originals.opened(lease, request, batch) as source:
        _begin(lease, source.count_lines(), request)
        stager = originals.OriginalStager(batch, source, request)
        _stage(lease, stager)
    return stager


def _stage_parts(lease: Lease, request: ImportRequest) -> list[Stager[Any]]:
    """Only a Label Studio export has several."""
    job, stagers = lease.job, list[Stager[Any]]()
    is_whole = request.kind == LABEL_STUDIO
    with request.open() as source, heartbeat(lease):
        total = source.count_lines()
        _begin(lease, total, request)
        parts = label_studio.part_requests(job.project, source, request) if is_whole else [request]
        for part in parts:
            if stagers:
                _begin(lease, total, request)
            stager = _STAGERS[part.kind](_new_batch(job, part), source, part)
            _stage(lease, stager)
            source.refuse_if_faulty()
            # Predictions that were all skipped make no run, and must not hold back the rest.
            if is_whole and part.run and not (stager.summary.added or stager.summary.unchanged):
                with write_transaction():
                    stager.batch.delete()
            else:
                stagers.append(stager)
    return stagers


def _new_batch(job: Job, request: ImportRequest) -> Batch:
    with write_transaction():
        return job.project.batches.create(job=job, kind=request.kind)


def _begin(lease: Lease, total: int, request: ImportRequest) -> None:
    lease.begin(Job.Phase.READING, total)
    if not total:
        raise FaultsError(Fault(_("the file is empty"), request.file_name))


def _publish(lease: Lease, request: ImportRequest, stagers: list[Stager[Any]]) -> None:
    for stager in stagers:
        batch = stager.batch
        stager.before_publishing()
        batch.is_published = True
        batch.is_applied = batch.kind == Batch.Kind.DOCUMENTS
        batch.save()
    source = stagers[0].source
    summary = label_studio.total(stagers) if request.kind == LABEL_STUDIO else stagers[0].summary
    summary.skipped = len(source.skipped_lines)
    summary.faults = list(dict.fromkeys(map(str, source.faults)))
    summary.notices = source.notices + summary.notices
    wording = {"are_files": True} if source.are_files else {}
    lease.update(result=summary.model_dump(mode="json") | wording)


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
            stager.write_repeats()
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
