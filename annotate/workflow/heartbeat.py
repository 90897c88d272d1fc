"""Keep a job's lease through a step that has no progress to report, such as opening a workbook."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, connection

from annotate.workflow import jobs

_PERIOD = jobs.LEASE / 4


@contextmanager
def beating(lease: jobs.Lease) -> Iterator[None]:
    """Only for steps that are bounded by a file's size: a worker that hung in one would keep it."""
    over, quiet = threading.Event(), jobs.Lease(lease.job)

    def beat() -> None:
        # The job itself finds a lost lease at its next report.
        with suppress(jobs.LeaseLostError):
            while not over.wait(_PERIOD.total_seconds()):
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
