"""Walk a large table in short transactions."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

# Small enough that a write to SQLite never keeps an annotator waiting for long.
CHUNK_SIZE = 100


def id_chunks(rows: QuerySet[Any]) -> Iterator[list[int]]:
    """The rows' ids in order, a chunk at a time, with no cursor held open in between."""
    last = 0
    ids = rows.order_by("pk").values_list("pk", flat=True)
    while chunk := list(ids.filter(pk__gt=last)[:CHUNK_SIZE]):
        yield chunk
        last = chunk[-1]
