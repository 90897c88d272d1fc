"""A table's rows as JSON arrays, one to a line, that read the same from either database."""

import base64
import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.db import connection, models
from django.db.models import ExpressionWrapper, F, Model

from annotate.db.bulk import Column, insert_stored, is_plain
from annotate.models.columns import JsonText

# Few enough that a chunk of the longest documents fits in memory.
_CHUNK = 200


def columns(table: type[Model]) -> list[str]:
    return [str(field.column) for field in _fields(table)]


def read(table: type[Model]) -> Iterator[bytes]:
    # JSON stays the text that it was, so that no number or key order can change.
    selected = [
        ExpressionWrapper(F(f.attname), models.TextField())
        if isinstance(f, JsonText)
        else f.attname
        for f in _fields(table)
    ]
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_text).encode
    for row in table._base_manager.order_by("pk").values_list(*selected).iterator(_CHUNK):
        yield encode(row).encode() + b"\n"


def load(table: type[Model], lines: Iterable[bytes]) -> int:
    """Returns the number of rows."""
    return insert_stored(table, _fields(table), _decoded(table, lines))


def _fields(table: type[Model]) -> list[Column]:
    return sorted(table._meta.concrete_fields, key=lambda field: field.attname)


def _decoded(table: type[Model], lines: Iterable[bytes]) -> Iterator[list[Any]]:
    special = [
        (position, field)
        for position, field in enumerate(_fields(table))
        if not (is_plain(field) or isinstance(field, JsonText))
    ]
    for line in lines:
        row = json.loads(line)
        for position, field in special:
            if row[position] is not None:
                row[position] = field.get_db_prep_save(field.to_python(row[position]), connection)
        yield row


def _as_text(value: object) -> str:
    """In the form that the field's `to_python` reads."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)
