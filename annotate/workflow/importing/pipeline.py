"""An import is all or nothing: stage its rows unseen, publish them in one update, then settle."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from itertools import islice
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.models import (
    Answer,
    Batch,
    Disagreement,
    Document,
    Gold,
    Job,
    Output,
    Project,
    Reference,
    User,
    Verdict,
    WrongValue,
)
from annotate.reports import twins
from annotate.reports.records import CHUNK, id_chunks
from annotate.workflow import judging, revising
from annotate.workflow.heartbeat import beating
from annotate.workflow.importing import originals, pacing
from annotate.workflow.importing.annotations import AnnotationStager
from annotate.workflow.importing.documents import DocumentStager
from annotate.workflow.importing.growth import Growth
from annotate.workflow.importing.outputs import OutputStager
from annotate.workflow.importing.references import ReferenceStager
from annotate.workflow.importing.request import ImportRequest
from annotate.workflow.importing.staging import MOST_CHARACTERS, Stager
from annotate.workflow.jobs import Lease
from annotate.workflow.settling import settle
from annotate.workflow.transactions import (
    editing_many,
    lock_documents,
    lock_project,
    write_back,
    writing,
)
from extraction.errors import Fault, FaultsError, InputError
from extraction.files.source import MOST_FAULTS, InvalidLinesError

_STAGERS: dict[str, Callable[..., Stager[Any]]] = {
    Batch.Kind.DOCUMENTS: DocumentStager,
    Batch.Kind.ANNOTATIONS: AnnotationStager,
    Batch.Kind.REFERENCES: ReferenceStager,
    Batch.Kind.OUTPUTS: OutputStager,
}


def run(lease: Lease) -> None:
    job = lease.job
    request = ImportRequest.model_validate(job.arguments)
    while not job.batches.filter(is_published=True).exists():
        if job.requester is None and job.attempt > 1:
            raise InputError(_("The command was stopped, so nothing was imported."))
        discard_unpublished(job)
        job.project.version = job.project.versions.latest("number")
        revising.catch_up(job.project, lease)
        _stage_and_publish(lease, request)
    discard_upload(job)
    catch_up(job.project, lease)


def catch_up(project: Project, lease: Lease | None = None) -> None:
    """Bring stages, gold and verdicts up to date with every import and version, finished or not."""
    revising.catch_up(project, lease)
    for batch in project.batches.filter(is_published=True, is_settled=False).order_by("pk"):
        documents = _touched_by(batch)
        if lease:
            lease.begin(Job.Phase.JUDGING if batch.run else Job.Phase.SETTLING, documents.count())
        growth = Growth(Verdict, WrongValue) if batch.run else Growth(Document, Gold, Disagreement)
        for ids in id_chunks(documents):
            if batch.run:
                with writing():
                    judging.judge(batch.run.pk, lock_documents(project, ids))
            else:
                with editing_many(project, ids) as locked:
                    settle(project, *locked)
            if lease:
                lease.advance(len(ids))
            growth.add(len(ids))
        growth.analyse()
        with writing():
            project.batches.filter(pk=batch.pk).update(is_settled=True)


def discard_upload(job: Job) -> None:
    """A file named on the command line is the user's own, and stays."""
    if job.kind == Job.Kind.IMPORT and job.requester:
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
        while ids := list(rows.values_list("pk", flat=True)[: 5 * CHUNK]):
            with writing():
                rows.filter(pk__in=ids).only("pk").delete()
    with writing():
        batch.delete()
        _forget_unused_annotators(job)


def _stage_and_publish(lease: Lease, request: ImportRequest) -> None:
    project, version = lease.job.project, lease.job.project.version
    published = project.batches.filter(kind=request.kind, is_published=True)
    with writing():
        published_before = published.count()
        batch = project.batches.create(job=lease.job, kind=request.kind)
    are_files = originals.wanted(request)
    opened = originals.opened(lease, request, batch) if are_files else request.open()
    # Reading originals reports its own progress, a page at a time.
    with opened as source, nullcontext() if are_files else beating(lease):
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
        summary.notices += twins.notices(batch)
    while True:
        with writing():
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
        with beating(lease):
            stager.catch_up()


def _publish(lease: Lease, stager: Stager[Any]) -> None:
    batch = stager.batch
    stager.before_publishing()
    batch.is_published = True
    batch.is_settled = batch.kind == Batch.Kind.DOCUMENTS
    batch.save()
    lease.update(result=stager.summary.model_dump(mode="json"))


def _stage(lease: Lease, stager: Stager[Any]) -> None:
    """Some faults show only on comparing, so a chunk is finished before the first are chosen."""
    source, items, growth = stager.source, stager.read(), Growth(Batch, stager.table)
    while source.skip_invalid or len(source.faults) < MOST_FAULTS:
        if not (chunk := _next_chunk(stager, items, pacing.scale(stager.summary.added))):
            growth.analyse()
            return
        source.skip_invalid = True
        rows = stager.new_rows(chunk)
        with writing():
            lease.advance(len(chunk))
            stager.write(chunk, rows)
        source.skip_invalid = stager.request.skip_invalid
        write_back()
        growth.add(len(rows))


def _next_chunk(stager: Stager[Any], items: Iterator[Any], scale: float) -> list[Any]:
    chunk, characters = [], 0
    with suppress(InvalidLinesError):
        for item in islice(items, int(scale * stager.most_rows)):
            chunk.append(item)
            characters += stager.characters(item)
            if characters >= scale * MOST_CHARACTERS:
                break
    return chunk


def _touched_by(batch: Batch) -> QuerySet[Document]:
    if batch.run:
        return judging.documents_to_judge(batch.run)
    documents = batch.project.documents.all()
    table = Answer if batch.kind == Batch.Kind.ANNOTATIONS else Reference
    return documents.filter(Exists(table.objects.filter(batch=batch, document=OuterRef("pk"))))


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
