"""Python and PostgreSQL each idle while the other works. With two threads, both stay busy."""

import threading
from collections import deque
from collections.abc import Callable, Iterator

from django.db import connection

from annotate.db import priority

# Fewer are done before a second connection has paid for itself.
MIN_IDS = 1000


def share(
    ids: list[int],
    work: Callable[[Iterator[int]], Iterator[int]],
    report: Callable[[int], None],
    *,
    may_overlap: bool,
) -> None:
    """`work` commits the ids that it takes, in any order, and yields how many each time.

    It may run twice at once, on the same iterator. Only the caller's thread calls `report`.
    """
    rest, done, errors = iter(ids), deque[int](), list[Exception]()

    def work_beside() -> None:
        try:
            priority.disable_parallel_queries()
            done.extend(work(rest))
        except Exception as error:
            errors.append(error)
            deque(rest, maxlen=0)
        finally:
            connection.close()

    def done_beside() -> int:
        return sum(done.popleft() for _each in range(len(done)))

    # Another connection would not see a transaction's writes, and would wait for its locks.
    can_overlap = connection.vendor == "postgresql" and not connection.in_atomic_block
    thread = threading.Thread(target=work_beside, name="overlap", daemon=True)
    if is_shared := may_overlap and can_overlap and len(ids) >= MIN_IDS:
        thread.start()
    try:
        for count in work(rest):
            report(count + done_beside())
    finally:
        deque(rest, maxlen=0)
        if is_shared:
            thread.join()
    if errors:
        raise errors[0]
    if done:
        report(done_beside())
