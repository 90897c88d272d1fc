"""The right to work on a job, which lapses unless its worker reports progress."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import DatabaseError, connection
from django.utils import timezone

from annotate.db.transactions import write_transaction
from annotate.models import Job

# A worker that reports no progress for this long is taken for dead.
LEASE = timedelta(seconds=60)

_SECONDS_BETWEEN_REPORTS = 0.5

_HEARTBEAT_PERIOD = LEASE / 4


# Takes the name of a phase, how much of it is done, and its total.
Watcher = Callable[[str, int, int], None]


class LeaseLostError(Exception):
    """Another worker has taken the job over."""


class Lease:
    """The right to work on a job. Reports of progress renew it."""

    def __init__(self, job: Job, watcher: Watcher | None = None) -> None:
        self.job = job
        self._watcher = watcher
        self._written_at = -math.inf

    def begin(self, phase: Job.Phase, total: int) -> None:
        self.update(phase=phase, total=total, done=0)

    def advance(self, count: int) -> None:
        done = min(self.job.done + count, self.job.total)
        is_soon = time.monotonic() - self._written_at < _SECONDS_BETWEEN_REPORTS
        # On its own, a report costs a commit. In a transaction, it guards the other writes.
        if is_soon and done < self.job.total and not connection.in_atomic_block:
            self._note(done=done)
        else:
            self.update(done=done)

    def hand_back(self) -> None:
        """For the next worker that is free."""
        self.update(state=Job.State.QUEUED, lease_ends_at=timezone.now())

    def update(self, **columns: Any) -> None:
        """Inside a transaction, a lost lease also undoes that transaction's other writes."""
        job = self.job
        with write_transaction():
            own = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)
            if not own.update(**{"lease_ends_at": from_now(LEASE)} | columns):
                raise LeaseLostError
        self._written_at = time.monotonic()
        self._note(**columns)

    def _note(self, **columns: Any) -> None:
        vars(self.job).update(columns)
        if self._watcher:
            self._watcher(self.job.get_phase_display(), self.job.done, self.job.total)


@contextmanager
def heartbeat(lease: Lease) -> Iterator[None]:
    """Keep the lease through a step with no progress to report, such as opening a workbook.

    Only for steps that are bounded by a file's size: a worker that hung in one would keep it.
    """
    over, quiet = threading.Event(), Lease(lease.job)

    def beat() -> None:
        # The job itself finds a lost lease at its next report.
        with suppress(LeaseLostError):
            while not over.wait(_HEARTBEAT_PERIOD.total_seconds()):
                try:
                    with suppress(DatabaseError):
                        quiet.update()
                finally:
                    connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def from_now(delay: timedelta) -> datetime:
    return timezone.now() + delay
