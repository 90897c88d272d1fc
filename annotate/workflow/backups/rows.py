"""A table's rows as JSON arrays, one to a line, that read the same from either database."""

import base64
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.db import connection, models
from django.db.models import ExpressionWrapper, F, Model

from annotate.models.columns import JsonText

# Few enough that a chunk of the longest documents fits in memory.
_CHUNK = 200
# JSON and both database drivers take these as they are.
_PLAIN = (
    *(models.IntegerField, models.FloatField, models.BooleanField),
    *(models.CharField, models.TextField, JsonText),
)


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
    quote, count = connection.ops.quote_name, 0
    into = f"{quote(table._meta.db_table)} ({', '.join(map(quote, columns(table)))})"
    rows = _decoded(table, lines)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {into} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
                    count += 1
            return count
        marks = ", ".join(["%s"] * len(_fields(table)))
        while chunk := list(islice(rows, _CHUNK)):
            cursor.executemany(f"INSERT INTO {into} VALUES ({marks})", chunk)
            count += len(chunk)
    return count


def _fields(table: type[Model]) -> "list[models.Field[Any, Any]]":
    return sorted(table._meta.concrete_fields, key=lambda field: field.attname)


def _decoded(table: type[Model], lines: Iterable[bytes]) -> Iterator[list[Any]]:
    special = [
        (position, field)
        for position, field in enumerate(_fields(table))
        if not isinstance(getattr(field, "target_field", field), _PLAIN)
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
