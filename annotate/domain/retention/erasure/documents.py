"""Erase documents everywhere. It is the one exception to append-only, and it is recorded."""

from collections.abc import Mapping, Sequence
from functools import partial

from django.db import transaction
from django.utils.translation import gettext as _

from annotate.db import file_locks, statistics
from annotate.db.transactions import vacuum, write_transaction
from annotate.domain.documents import duplicates
from annotate.domain.history import events
from annotate.domain.locks import for_update, lock_project
from annotate.domain.projects import archive
from annotate.domain.retention.erasure import files, releases, tables
from annotate.models import Document, Event, Membership, Project, Seat
from extraction.errors import InputError, shorten

# They go in one transaction, which holds up SQLite's other writers.
MAX_DOCUMENTS = 2000


def documents_named(project: Project, keys: Sequence[str]) -> list[Document]:
    _refuse_too_many(len(set(keys)))
    # An argument can hold bytes that are not text, and no id does.
    storable = [key for key in keys if key.encode(errors="replace").decode() == key]
    found = {document.key: document for document in project.documents.filter(key__in=storable)}
    for key in keys:
        if key not in found:
            message = _("There is no document “%(id)s”, so nothing was erased.")
            raise InputError(message % {"id": shorten(key)})
    return list(found.values())


def erasure_warnings(documents: Sequence[Document]) -> list[str]:
    """What to know before confirming."""
    found = []
    if touched := releases.holding(documents):
        sentence = _("These releases will be without it, and will say so: %(names)s.")
        found.append(sentence % {"names": ", ".join(release.name for release in touched)})
    if files.upgrade_backups(documents):
        found.append(
            _(
                "The backup that the server saved before an upgrade holds it too, and will be "
                "deleted. It is a backup of every project, so tell an administrator first."
            )
        )
    return found + _what_stays(documents)


def erase_documents(
    project: Project,
    manager: Membership | None,
    documents: Sequence[Document],
    *,
    hides_ids: bool = False,
) -> list[str]:
    """`manager` is None on the command line. Returns a sentence on each copy that is left."""
    _refuse_too_many(len(documents))
    notices: list[str] = []
    with file_locks.between_backups(), write_transaction():
        lock_project(project)
        chosen = project.documents.filter(pk__in=[document.pk for document in documents])
        locked = list(for_update(chosen.defer("text", "metadata")))
        if not locked:
            return notices
        # A job may hold the text in memory. One that starts from here on waits for the locks.
        archive.require_idle(project)
        doomed = files.that_may_hold(project, locked)
        for document in locked:
            touched = [release.name for release in releases.holding([document])]
            name = "" if hides_ids else document.key
            events.record(project, manager, Event.Kind.ERASURE, name, releases=touched)
        releases.take_out(locked)
        tables.scrub(project, locked)
        tables.delete(project, locked)
        # Before the commit: if the process dies here, the document is still there to erase again.
        files.remove(project, doomed)
        transaction.on_commit(statistics.resample)
        transaction.on_commit(partial(_overwrite_old_pages, notices))
    return notices + _what_stays(locked)


def _overwrite_old_pages(notices: list[str]) -> None:
    if not vacuum():
        notices.append(
            _(
                "SQLite's file could not be rewritten, so its unused pages may still hold the "
                "text. The next erasure tries again, or an administrator can run VACUUM."
            )
        )


def _what_stays(documents: Sequence[Document]) -> list[str]:
    found = []
    same = {duplicate.key for document in documents for duplicate in duplicates.first_of(document)}
    if others := sorted(same - {document.key for document in documents}):
        sentence = _("Other documents have identical text, and stay: %(ids)s.")
        found.append(sentence % {"ids": ", ".join(others)})
    return found


def _refuse_too_many(count: int) -> None:
    if count > MAX_DOCUMENTS:
        message = _("At most %(limit)d documents can be erased at a time.")
        raise InputError(message % {"limit": MAX_DOCUMENTS})


def was_erased(project: Project, route_arguments: Mapping[str, int]) -> bool:
    """An erasure keeps no row of its document, so a wrong number in an address looks the same."""
    if "seat_id" in route_arguments:
        seats = Seat.objects.filter(member__project=project)
        is_there = seats.filter(pk=route_arguments["seat_id"]).exists()
    elif "document_id" in route_arguments:
        is_there = project.documents.filter(pk=route_arguments["document_id"]).exists()
    else:
        return False
    return not is_there and project.events.filter(kind=Event.Kind.ERASURE).exists()
