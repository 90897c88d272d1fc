"""Tell a full disk, a lost database or a busy reader, which pass, from a mistake in the program."""

import errno
import sqlite3
from collections.abc import Iterator
from enum import Enum

from django.db import InterfaceError, OperationalError

from extraction.language import N_, _
from extraction.originals import errors

RETRY_AFTER_SECONDS = 5

_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
_POSTGRESQL_DISK_FULL = "53100"
# A broken connection, a deadlock, a lack of resources, and a server that is stopping.
_POSTGRESQL_PASSING = "08", "40", "53", "57"


class Outage(Enum):
    DISK = N_("The server’s disk is full, or cannot be written to.")
    DATABASE = N_("The database stopped answering.")
    READER_BUSY = errors.BUSY
    READER_NOT_STARTED = errors.NOT_STARTED

    @property
    def message(self) -> str:
        return _(self.value)


def behind(error: BaseException | None) -> Outage | None:
    """Cleaning up after an outage tends to raise something else, so every cause is looked at."""
    found = set(map(_outage_of, causes(error)))
    return next((outage for outage in Outage if outage in found), None)


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, then what led to it."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _outage_of(error: BaseException) -> Outage | None:
    if isinstance(error, errors.BusyError):
        return Outage.READER_BUSY
    if isinstance(error, errors.NotStartedError):
        return Outage.READER_NOT_STARTED
    if isinstance(error, OSError):
        return Outage.DISK if error.errno in _NO_ROOM else None
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    if isinstance(error.__cause__, sqlite3.Error):
        code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return Outage.DISK
        return Outage.DATABASE if code == sqlite3.SQLITE_BUSY else None
    state = getattr(error.__cause__, "sqlstate", None)
    if state == _POSTGRESQL_DISK_FULL:
        return Outage.DISK
    return Outage.DATABASE if state is None or state.startswith(_POSTGRESQL_PASSING) else None
