"""Keep a job's endless short transactions from crowding out people, who are waiting."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A request that has run for longer is slow anyway, and must not stall a job as well.
_PATIENCE_SECONDS = 0.5

_changed = threading.Condition()
# When each request that is being answered began, by its thread.
_requests: dict[int, float] = {}


@contextmanager
def answering() -> Iterator[None]:
    with _changed:
        _requests[threading.get_ident()] = time.monotonic()
    try:
        yield
    finally:
        with _changed:
            del _requests[threading.get_ident()]
            _changed.notify_all()


def give_way() -> None:
    """Wait for this process's requests, unless this is one.

    A request lets go of Python's interpreter for each query and row, and a busy thread would then
    keep it for milliseconds each time.
    """
    if threading.get_ident() in _requests:
        return
    began = time.monotonic()
    with _changed:
        while _requests:
            left = min(began, max(_requests.values())) + _PATIENCE_SECONDS - time.monotonic()
            if left <= 0:
                return
            _changed.wait(left)
