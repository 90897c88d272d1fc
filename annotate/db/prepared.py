"""Queries whose SQL is written once. Writing it takes ten times as long as a lookup by index.

For the few that every submitted answer, or every chunk of a job, runs. Elsewhere, use the ORM.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, Generic, TypeVar

from django.db import connections
from django.db.models import Model, QuerySet

from annotate.db import instances

_Row = TypeVar("_Row", bound=Model)
# No row has such an id, so these can stand for ids in the query, and be found again in its SQL.
_STAND_INS = 2**62
# psycopg parses a query with more parameters anew each time, which takes longer than running it.
_MANY_PARAMETERS = 50


class Prepared(Generic[_Row]):
    """Wraps a function that makes a query from ids, by position, and other things, by keyword.

    The SQL is written again for each new set of keywords. Nothing related is fetched.
    """

    def __init__(self, make: Callable[..., QuerySet[_Row, Any]]) -> None:
        self._make = make
        self._written = lru_cache(maxsize=1024)(self._write)

    def all(self, *ids: int, **others: Hashable) -> list[_Row]:
        return instances.fetched(*self._fetched(ids, others))

    def first(self, *ids: int, **others: Hashable) -> _Row | None:
        return next(iter(self.all(*ids, **others)), None)

    def number(self, *ids: int, **others: Hashable) -> int | None:
        """For a query whose first value is a whole number."""
        row = self.row(*ids, **others)
        return row[0] if row else None

    def row(self, *ids: int, **others: Hashable) -> tuple[int | None, ...] | None:
        """The first, of a query whose values are whole numbers."""
        return next(iter(self.tuples(*ids, **others)), None)

    def tuples(self, *ids: int, **others: Hashable) -> list[tuple[Any, ...]]:
        """As the driver gives them: JSON is still text, and SQLite's times have no zone."""
        _table, _columns, rows = self._fetched(ids, others)
        return rows

    def _fetched(
        self, ids: tuple[int, ...], others: dict[str, Hashable]
    ) -> tuple[type[_Row], list[str], list[tuple[Any, ...]]]:
        table, sql, parameters = self._written(len(ids), **others)
        with connections["default"].cursor() as cursor:
            if parameters is None:
                cursor.execute(sql.format(*ids))
            else:
                real = dict(enumerate(ids, _STAND_INS))
                cursor.execute(sql, [real.get(value, value) for value in parameters])
            return table, [column[0] for column in cursor.description], cursor.fetchall()

    def _write(
        self, count: int, **others: Hashable
    ) -> tuple[type[_Row], str, tuple[Any, ...] | None]:
        stand_ins = range(_STAND_INS, _STAND_INS + count)
        rows = self._make(*stand_ins, **others)
        sql, parameters = rows.query.sql_with_params()
        if not set(stand_ins) <= set(parameters):
            raise ValueError("Only ids may be given by position, and each must reach the SQL.")
        if len(parameters) > _MANY_PARAMETERS and connections["default"].vendor == "postgresql":
            return rows.model, _as_format(sql, parameters, stand_ins), None
        return rows.model, sql, parameters


def _as_format(sql: str, parameters: tuple[Any, ...], stand_ins: range) -> str:
    """For `str.format`, which takes the ids, and nothing but whole numbers."""
    operations: Any = connections["default"].ops
    places = {stand_in: f"{{{number}:d}}" for number, stand_in in enumerate(stand_ins)}
    doubled = str.maketrans({"{": "{{", "}": "}}"})
    return sql.translate(doubled) % tuple(
        places.get(value) or operations.compose_sql("%s", [value]).translate(doubled)
        for value in parameters
    )
