"""Walk a large table in short transactions."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from django.db.models import QuerySet

# Small enough that a write to SQLite never keeps an annotator waiting for long.
CHUNK_SIZE = 100
_PACED_SECONDS = 0.25
_MAX_GROWTH = 4

_Item = TypeVar("_Item")


def id_chunks(rows: QuerySet[Any], scale: int = 1) -> Iterator[list[int]]:
    """The rows' ids in order, a chunk at a time, with no cursor held open in between."""
    last = 0
    ids = rows.order_by("pk").values_list("pk", flat=True)
    while chunk := list(ids.filter(pk__gt=last)[: scale * CHUNK_SIZE]):
        yield chunk
        last = chunk[-1]


def paced(items: Iterable[_Item], size: int, scale: int = 1) -> Iterator[list[_Item]]:
    """For work whose cost is not known. After the first, chunks take a moment each.

    None is longer than `scale` usual chunks.
    """
    rest = iter(items)
    while chunk := list(islice(rest, max(1, min(size, scale * CHUNK_SIZE)))):
        # Not the clock, or a job that waits for requests would shrink its chunks to nothing.
        began = time.thread_time()
        yield chunk
        taken = max(time.thread_time() - began, _PACED_SECONDS / _MAX_GROWTH)
        size = int(len(chunk) * _PACED_SECONDS / taken)
