"""Every write goes through here."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext

from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet, prefetch_related_objects
from django.http import Http404

from annotate.models import Document, Project
from annotate.models.prepared import Prepared
from annotate.reports import records
from annotate.reports.records import Record
from annotate.workflow import turns
from annotate.workflow.settling import settle

# SQLite makes a waiting writer sleep and poll, so a busy job could starve annotators.
_sqlite_writer = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    is_outermost = not connection.in_atomic_block
    if is_outermost:
        turns.give_way()
    with ExitStack() as stack:
        is_sqlite = connection.vendor == "sqlite"
        if is_sqlite:
            stack.enter_context(_sqlite_writer)
        with turns.next_to_write() if is_sqlite and is_outermost else nullcontext():
            stack.enter_context(transaction.atomic())
        yield


def for_update(documents: QuerySet[Document], *, skip_locked: bool = False) -> QuerySet[Document]:
    """Always in one order, so that two writers cannot wait for each other."""
    return documents.select_for_update(skip_locked=skip_locked, of=["self"], no_key=True).order_by(
        "pk"
    )


def lock_documents(project: Project, ids: Iterable[int]) -> list[Document]:
    ids = list(ids)
    documents = _locked.all(project.pk, *ids) if ids else []
    for document in documents:
        document.project = project
    return documents


@Prepared
def _locked(project_id: int, *ids: int) -> QuerySet[Document]:
    return for_update(Document.objects.filter(project=project_id, pk__in=ids))


@contextmanager
def editing_many(
    project: Project, ids: Iterable[int], *, with_gold: bool = False
) -> Iterator[list[Record]]:
    """Without the lock, two last answers that arrive together would each miss the other."""
    with writing():
        locked = records.load(project, lock_documents(project, ids))
        # A new version holds at once, though the job that applies it may not have come this far.
        if behind := [r for r in locked if r.document.version_id != r.version.pk]:
            settle(project, *behind)
        if with_gold:
            prefetch_related_objects([record.document for record in locked], "gold")
        yield locked


@contextmanager
def editing(project: Project, document_id: int) -> Iterator[Record]:
    with editing_many(project, [document_id]) as locked:
        if not locked:
            # It was erased while this request waited for it.
            raise Http404
        yield locked[0]


def up_to_date(project: Project, document: Document) -> Record:
    """For reading. It takes the lock only if a new version has yet to reach the document."""
    record = records.load_one(project, document)
    if document.version_id == record.version.pk:
        return record
    with editing(project, document.pk) as locked:
        return locked


def write_back() -> None:
    """Copy SQLite's log to its file now. Left to a later commit, this would hold up the writers."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")


def compact() -> bool:
    """SQLite leaves deleted text in its unused pages and its log. False if some may remain."""
    if connection.vendor != "sqlite":
        return True
    try:
        with _sqlite_writer, connection.cursor() as cursor:
            cursor.execute("VACUUM")
            is_busy, _pages, _moved = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except DatabaseError:
        return False
    return not is_busy


def lock_project(project: Project) -> None:
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
