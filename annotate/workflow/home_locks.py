"""Locks on files in COTEJO_HOME, which every process shares. One ends with its process."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import locks
from django.utils.translation import gettext as _

from extraction.errors import InputError

# Waiting for a turn is a courtesy, which a process that was suspended in its own does not get.
_MOST_TRIES, _SECONDS_BETWEEN_TRIES = 1000, 0.001


@cache
def use_installation() -> IO[str]:
    """For as long as this process lives. It waits for a restore, and then keeps one away."""
    file = _opened("in-use")
    locks.lock(file, locks.LOCK_SH)
    return file


@contextmanager
def alone() -> Iterator[None]:
    with _opened("in-use") as file:
        if not locks.lock(file, locks.LOCK_EX | locks.LOCK_NB):
            raise InputError(_("This installation is in use. Stop its servers and workers first."))
        yield


@contextmanager
def backing_up() -> Iterator[None]:
    with _opened("backup") as file:
        locks.lock(file, locks.LOCK_EX)
        yield


@contextmanager
def between_backups() -> Iterator[None]:
    """A backup would otherwise get a document's rows, and then miss its file."""
    with _opened("backup") as file:
        if not locks.lock(file, locks.LOCK_SH | locks.LOCK_NB):
            raise InputError(_("A backup is being made. Try again when that is over."))
        yield


@contextmanager
def next_to_write() -> Iterator[None]:
    """Held while waiting for SQLite, so that the process that is writing cannot go again first."""
    with ExitStack() as stack:
        # On a full disk, deleting must still work.
        with suppress(OSError):
            file = stack.enter_context(_opened("write"))
            for _try in range(_MOST_TRIES):
                if locks.lock(file, locks.LOCK_EX | locks.LOCK_NB):
                    break
                time.sleep(_SECONDS_BETWEEN_TRIES)
        yield


def _opened(name: str) -> IO[str]:
    return Path(settings.HOME, f"{name}.lock").open("a")
