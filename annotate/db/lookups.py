"""`IN` for a list of any length. Django's takes a parameter for each value, and those run out."""

import json
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Expression, F, Lookup, Q
from django.db.models.sql.compiler import SQLCompiler


def one_of(expression: F | Expression, values: Iterable[int] | Iterable[str]) -> Q:
    return Q(_OneOf(expression, tuple(values)))


def as_array(numbers: Iterable[int]) -> str:
    """As PostgreSQL reads it. psycopg would look at each number several times."""
    return f"{{{','.join(map(str, numbers))}}}"


class _OneOf(Lookup):  # type: ignore[type-arg]
    prepare_rhs = False

    def as_sql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> tuple[str, Any]:
        if not self.rhs:
            raise EmptyResultSet
        sql, parameters = self.process_lhs(compiler, connection)
        if connection.vendor == "sqlite":
            listed = json.dumps(self.rhs)
            return f"{sql} IN (SELECT value FROM json_each(%s))", (*parameters, listed)
        if isinstance(self.rhs[0], int):
            # `ANY` can walk the whole list for each row.
            return f"{sql} IN (SELECT unnest(%s::bigint[]))", (*parameters, as_array(self.rhs))
        return f"{sql} = ANY(%s)", (*parameters, list(self.rhs))
