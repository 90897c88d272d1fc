"""Keep a job's endless short transactions from crowding out people, who are waiting.

A request writes more than once, and would wait for one of the job's transactions each time. In the
job's own process, it would also wait for Python's interpreter after each query.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from django.conf import settings
from django.core.files import locks
from django.db import connection

from annotate.workflow.home_locks import opened

# A request that has run for longer is slow anyway, and must not stall a job as well.
_PATIENCE_SECONDS = 0.5
# A turn is a courtesy, which a process that was suspended while it waited does not get.
_MOST_TRIES = 1000
_SECONDS_BETWEEN_TRIES = 0.001

_thread = threading.local()


@contextmanager
def answering() -> Iterator[None]:
    """Requests share a lock on one file, whose date says when the latest began."""
    with ExitStack() as stack:
        _thread.is_answering = True
        stack.callback(delattr, _thread, "is_answering")
        # Here and below: on a full disk, reading and deleting must still work.
        with suppress(OSError):
            file = stack.enter_context(opened("requests"))
            os.utime(file.name)
            _wait_for(file, locks.LOCK_SH, tries=3)
        yield


def give_way() -> None:
    """Wait for the requests in hand, unless this is one."""
    is_apart = settings.REDIS_URL and connection.vendor != "sqlite"
    if is_apart or hasattr(_thread, "is_answering"):
        return
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with suppress(OSError), opened("requests") as file:
        while not locks.lock(file, locks.LOCK_EX | locks.LOCK_NB):
            age = time.time() - os.fstat(file.fileno()).st_mtime
            if age > _PATIENCE_SECONDS or time.monotonic() > deadline:
                return
            time.sleep(2 * _SECONDS_BETWEEN_TRIES)


def keep_to_one_core() -> None:
    """PostgreSQL would spread a job's long query over the cores that requests need."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET max_parallel_workers_per_gather = 0")


@contextmanager
def next_to_write() -> Iterator[None]:
    """Held while waiting for SQLite, so that the process that is writing cannot go again first."""
    with ExitStack() as stack:
        with suppress(OSError):
            _wait_for(stack.enter_context(opened("write")), locks.LOCK_EX, _MOST_TRIES)
        yield


def _wait_for(file: IO[str], kind: int, tries: int) -> None:
    for _try in range(tries):
        if locks.lock(file, kind | locks.LOCK_NB):
            return
        time.sleep(_SECONDS_BETWEEN_TRIES)
