"""Write documents, annotations or gold as JSON Lines or a table, or a release as its archive."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, TypeVar

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from annotate.domain import access
from annotate.domain.agreement.figures import agreement
from annotate.domain.blindness import openings
from annotate.domain.derived.pending import finish_pending
from annotate.domain.documents.page_words import Effort
from annotate.domain.documents.splits import TEST
from annotate.domain.exports import lines, release_archives, releases, snapshot
from annotate.domain.exports.answer_lines import AnnotationLines
from annotate.domain.verdicts.waiting import Waiting, in_card
from annotate.jobs import queue
from annotate.jobs.leases import Lease, heartbeat
from annotate.models import Answer, Document, Job, Membership, Project, Release
from extraction.errors import InputError
from extraction.files.tables.layout import tabulated
from extraction.files.writers import (
    check_sheet_rows,
    write_csv,
    write_json_lines,
    write_text_lines,
    write_xlsx,
)
from extraction.jsontext import loads_own

_RELEASE = "release"

_Line = TypeVar("_Line", str, lines.Line)
# Writes a job's file, and returns its result.
_Writer = Callable[[Lease, BinaryIO], dict[str, int]]


class Kind(StrEnum):
    GOLD = "gold"
    ANNOTATIONS = "annotations"
    DOCUMENTS = "documents"


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"


def request(
    manager: Membership,
    kind: Kind,
    *,
    give_up_blindness: bool = False,
    include_held_out: bool = False,
    file_format: Format = Format.JSONL,
    pseudonyms: bool = False,
) -> Job:
    arguments = {
        "kind": kind,
        "give_up_blindness": give_up_blindness,
        "include_held_out": include_held_out,
        "format": Format(file_format),
        "pseudonyms": pseudonyms,
    }
    return queue.enqueue(manager.project, manager, Job.Kind.EXPORT, arguments)


def request_release(
    manager: Membership,
    release: Release,
    *,
    give_up_blindness: bool,
    include_held_out: bool = False,
) -> Job:
    if answerable_in(release, manager).exists() and not give_up_blindness:
        raise InputError(
            _("It holds documents that you could still answer. Agree not to be offered them.")
        )
    if held_out_in(release).exists() and not include_held_out:
        raise InputError(_("It holds held-out documents. Agree that they count as seen."))
    arguments = {"kind": _RELEASE, "name": release.name}
    return queue.enqueue(manager.project, manager, Job.Kind.EXPORT, arguments)


def answerable_in(release: Release, member: Membership) -> QuerySet[Document]:
    """A new version can reopen a document whose earlier gold a release holds."""
    return access.answerable(member).filter(pk__in=release.rows.values("document"))


def held_out_in(release: Release) -> QuerySet[Document]:
    return release.project.documents.filter(split=TEST, pk__in=release.rows.values("document"))


def write_in_job(lease: Lease, writer: _Writer | None = None) -> None:
    """`writer` is for an export of another feature's."""
    job, kind = lease.job, lease.job.arguments["kind"]
    writer = writer or (_write_release if kind == _RELEASE else _write_lines)
    path = file_of(job)
    path.parent.mkdir(exist_ok=True)
    discard_files(job)
    try:
        with path.open("wb") as file, heartbeat(lease):
            result = writer(lease, file)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    lease.update(result=result)
    # Each export is a full copy of private text, so only a person's latest of a kind is kept.
    for older in job.project.jobs.filter(kind=job.kind, requester=job.requester, pk__lt=job.pk):
        if older.arguments["kind"] == kind and older.is_finished:
            discard_files(older)


def documents_in(project: Project, kind: Kind) -> QuerySet[Document]:
    if kind is Kind.ANNOTATIONS:
        return project.documents.filter(Exists(Answer.objects.filter(document=OuterRef("pk"))))
    if kind is Kind.GOLD:
        return project.documents.filter(stage=Document.Stage.GOLD)
    return project.documents.all()


def still_answerable(member: Membership) -> QuerySet[Document]:
    """The documents that exporting every annotation would close to this person."""
    return documents_in(member.project, Kind.ANNOTATIONS).filter(access.is_answerable_by(member))


def file_of(job: Job) -> Path:
    return _file(job, job.attempt)


def open_file(job: Job) -> BinaryIO | None:
    """None unless it is a finished export that no later one has replaced."""
    if job.kind != Job.Kind.EXPORT or job.state != Job.State.DONE:
        return None
    try:
        return file_of(job).open("rb")
    except FileNotFoundError:
        return None


def discard_files(job: Job) -> None:
    """A worker that was killed has left part of one."""
    for attempt in range(1, job.attempt + 1):
        _file(job, attempt).unlink(missing_ok=True)


def write(
    project: Project,
    kind: Kind,
    documents: QuerySet[Document],
    file: BinaryIO,
    reader: Membership | None,
    advance: Callable[[int], None],
    *,
    file_format: Format = Format.JSONL,
    pseudonyms: bool = False,
) -> int:
    """Returns the number of lines. `reader` is None on the command line.

    Any held-out document among them counts as seen from then on.
    """
    if file_format is Format.XLSX:
        check_sheet_rows(documents.count())
    has_answers = kind is not Kind.DOCUMENTS
    with TemporaryFile() as scratch:
        moment = snapshot.Snapshot(
            project, documents, scratch, with_answers=has_answers, with_gold=kind is Kind.GOLD
        )
        extent = openings.Extent.ANSWERS if has_answers else openings.Extent.TEXT

        def written(chunks: Iterable[tuple[list[Document], Iterable[_Line]]]) -> Iterator[_Line]:
            for chunk, its_lines in chunks:
                openings.note_held_out(reader, chunk, extent)
                yield from its_lines
                advance(len(chunk))

        found: Iterator[lines.Line]
        if kind is Kind.ANNOTATIONS:
            texts = written(_annotations(project, moment, reader, pseudonyms))
            if file_format is Format.JSONL:
                return write_text_lines(file, texts)
            found = map(loads_own, texts)
        elif kind is Kind.GOLD:
            found = written(_gold(project, moment, reader, pseudonyms))
        else:
            found = written((c, map(lines.document_line, c)) for c in moment.documents())
        if file_format is Format.JSONL:
            return write_json_lines(file, found if has_answers else map(lines.as_given, found))
        contract = project.contract
        first = ("id", "annotator") if kind is Kind.ANNOTATIONS else ("id", "text")
        with tabulated(found, contract, first, with_fields=has_answers) as (names, rows):
            writer = write_csv if file_format is Format.CSV else write_xlsx
            return writer(file, names, rows)


def _write_lines(lease: Lease, file: BinaryIO) -> dict[str, int]:
    job, kind = lease.job, Kind(lease.job.arguments["kind"])
    finish_pending(job.project, lease)
    documents = documents_in(job.project, kind)
    withheld = held_out = 0
    if job.requester and kind is Kind.ANNOTATIONS and not job.arguments["give_up_blindness"]:
        withheld = still_answerable(job.requester).count()
        documents = documents.exclude(access.is_answerable_by(job.requester))
    if not job.arguments.get("include_held_out"):
        held_out = documents.filter(split=TEST).count()
        documents = documents.exclude(split=TEST)
    lease.begin(Job.Phase.WRITING, documents.count())
    count = write(
        job.project,
        kind,
        documents,
        file,
        job.requester,
        lease.advance,
        file_format=Format(job.arguments["format"]),
        pseudonyms=job.arguments["pseudonyms"],
    )
    waiting = Waiting(job.project).total if kind is Kind.GOLD else 0
    return {"lines": count, "withheld": withheld, "held_out": held_out, "waiting": waiting}


def _write_release(lease: Lease, file: BinaryIO) -> dict[str, int]:
    release = releases.named(lease.job.project, lease.job.arguments["name"])
    lease.begin(Job.Phase.WRITING, release.card["documents"])
    release_archives.write(release, file, lease.job.requester, lease.advance)
    return {"lines": release.card["documents"], "waiting": in_card(release.card)}


def _file(job: Job, attempt: int) -> Path:
    return Path(settings.HOME) / "exports" / f"{job.pk}-{attempt}"


def _annotations(
    project: Project, moment: snapshot.Snapshot, reader: Membership | None, pseudonyms: bool
) -> Iterator[tuple[list[Document], Iterable[str]]]:
    lines_of = AnnotationLines(project, pseudonyms=pseudonyms, effort=Effort.SCAN).of_stored
    for chunk, answers in moment.answers(reader):
        yield chunk, chain.from_iterable(lines_of(d, moment.version, answers[d.id]) for d in chunk)


def _gold(
    project: Project, moment: snapshot.Snapshot, reader: Membership | None, pseudonyms: bool
) -> Iterator[tuple[list[Document], Iterable[lines.Line]]]:
    status = agreement(project).status
    lines_of = lines.GoldLines(project, status, pseudonyms=pseudonyms, effort=Effort.SCAN)
    for records in moment.records(reader):
        yield [record.document for record in records], chain.from_iterable(map(lines_of, records))
