"""Write many rows. The ORM takes longer to build its SQL than the database to run it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice, repeat
from operator import itemgetter
from typing import Any, TypeAlias

from django.db import connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model

from annotate.db.lookups import as_array

Column: TypeAlias = "models.Field[Any, Any]"

# Few enough that a chunk of the longest documents fits in memory.
_CHUNK = 200
_NUMBER_OF_FLAG = {False: 0, True: 1}
_PLAIN = (
    *(models.IntegerField, models.FloatField, models.BooleanField),
    *(models.CharField, models.TextField),
)


def insert(table: type[Model], rows: Iterable[Mapping[str, Any]], **shared: Any) -> int:
    """Returns the number of rows, and no ids.

    Each row has the same keys, such as `document_id`; `vars` of an unsaved model is such a row.
    A column that is neither there nor in `shared` takes its default, which is made once.
    """
    if not (rows := list(rows)):
        return 0
    database = connections["default"]
    columns: dict[Column, Iterable[Any]] = {}
    for field in _without_id(table):
        name = field.attname
        if name in shared or name not in rows[0]:
            value = shared.pop(name) if name in shared else field.get_default()
            if value is not None or not field.null:
                columns[field] = [*_stored(field, [value], database)] * len(rows)
            continue
        values = list(map(itemgetter(name), rows))
        # A column that is left out is null, and SQLite's driver is slow to take a None.
        if not field.null or values.count(None) < len(values):
            columns[field] = _stored(field, values, database)
    if database.vendor == "sqlite":
        # It is as slow to take a flag, which it then stores as a number.
        flags = (f for f in columns if isinstance(f, models.BooleanField))
        columns |= {field: map(_NUMBER_OF_FLAG.get, columns[field]) for field in flags}
    if shared:
        raise TypeError(f"{table.__name__} has no column {', '.join(shared)}")
    return insert_stored(table, list(columns), zip(*columns.values(), strict=True))


def insert_stored(
    table: type[Model], fields: Sequence[Column], rows: Iterable[Sequence[Any]]
) -> int:
    """The same, for values that are already as the database's driver takes them."""
    database, rows, count = connections["default"], iter(rows), 0
    into = _into(table, fields)
    with database.cursor() as cursor, database.wrap_database_errors:
        if database.vendor == "postgresql":
            with cursor.copy(f"COPY {into} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
                    count += 1
            return count
        placeholders = ", ".join(["%s"] * len(fields))
        while chunk := list(islice(rows, _CHUNK)):
            cursor.executemany(f"INSERT INTO {into} VALUES ({placeholders})", chunk)
            count += len(chunk)
    return count


def create(instances: Sequence[Model]) -> None:
    """Insert unsaved rows of one table, and give each its id."""
    if not instances:
        return
    database, table = connections["default"], type(instances[0])
    fields = _without_id(table)
    into, returning = _into(table, fields), f"RETURNING {_listed([table._meta.pk])}"
    with database.cursor() as cursor:
        for start in range(0, len(instances), _CHUNK):
            chunk = instances[start : start + _CHUNK]
            source, parameters = _as_table(fields, chunk)
            cursor.execute(f"INSERT INTO {into} {source} {returning}", parameters)
            # Ids rise with the rows, in whatever order they are returned.
            for instance, (pk,) in zip(chunk, sorted(cursor.fetchall()), strict=True):
                instance.pk, instance._state.adding, instance._state.db = pk, False, database.alias


def update(instances: Sequence[Model], names: Sequence[str]) -> None:
    """Save these columns of rows of one table."""
    if not instances:
        return
    database, table = connections["default"], instances[0]._meta
    fields = [field for field in table.concrete_fields if field.attname in names]
    name, pk = database.ops.quote_name(table.db_table), _listed([table.pk])
    columns = [_listed([field]) for field in fields]
    with database.cursor() as cursor:
        if database.vendor == "postgresql" and len(instances) > 1:
            source, parameters = _as_table([*fields, table.pk], instances)
            cursor.execute(
                f"UPDATE {name} SET {', '.join(f'{column} = new.{column}' for column in columns)} "
                f"FROM ({source}) AS new WHERE {name}.{pk} = new.{pk} "
                # Or the planner may take them for many, and read the whole table.
                f"AND {name}.{pk} = ANY(%s::bigint[])",
                [*parameters, as_array(instance.pk for instance in instances)],
            )
        else:
            cursor.executemany(
                f"UPDATE {name} SET {', '.join(f'{c} = %s' for c in columns)} WHERE {pk} = %s",
                list(stored_rows([*fields, table.pk], list(map(vars, instances)))),
            )


def _as_table(fields: Sequence[Column], instances: Sequence[Model]) -> tuple[str, list[Any]]:
    """A query that gives these columns of the instances, and its parameters."""
    database = connections["default"]
    rows = stored_rows(fields, list(map(vars, instances)))
    if database.vendor != "postgresql":
        row = f"({', '.join(['%s'] * len(fields))})"
        return f"VALUES {', '.join([row] * len(instances))}", list(chain.from_iterable(rows))
    # One parameter, since psycopg would quote each value in Python.
    names = [field.column for field in fields]
    records = [dict(zip(names, row, strict=True)) for row in rows]
    table = database.ops.quote_name(instances[0]._meta.db_table)
    return (
        f"SELECT {_listed(fields)} FROM json_populate_recordset(NULL::{table}, %s)",
        [json.dumps(records, ensure_ascii=False, default=datetime.isoformat)],
    )


def stored_rows(
    fields: Sequence[Column], rows: Sequence[Mapping[str, Any]]
) -> Iterable[tuple[Any, ...]]:
    database = connections["default"]
    columns = (_stored(field, [row[field.attname] for row in rows], database) for field in fields)
    return zip(*columns, strict=True)


def is_plain(field: Column) -> bool:
    """JSON and both database drivers take its values as they are."""
    return isinstance(getattr(field, "target_field", field), _PLAIN)


def _without_id(table: type[Model]) -> list[Column]:
    return [field for field in table._meta.concrete_fields if field is not table._meta.auto_field]


def _into(table: type[Model], fields: Sequence[Column]) -> str:
    return f"{connections['default'].ops.quote_name(table._meta.db_table)} ({_listed(fields)})"


def _listed(fields: Sequence[Column]) -> str:
    quote = connections["default"].ops.quote_name
    return ", ".join(quote(str(field.column)) for field in fields)


def _stored(field: Column, values: list[Any], database: BaseDatabaseWrapper) -> Iterable[Any]:
    if isinstance(field, models.CharField) and set(map(type, values)) != {str}:
        # psycopg would write a member of an enum by its name.
        return (value if value is None else str(value) for value in values)
    if is_plain(field):
        return values
    # Rows often hold the very same time, or the very same JSON.
    distinct = dict(zip(map(id, values), values, strict=True))
    if field.get_internal_type() == "TextField":
        # Such as JSON: once it is text, no driver needs to adapt it.
        stored = map(field.get_prep_value, distinct.values())
    else:
        stored = map(field.get_db_prep_save, distinct.values(), repeat(database))
    return map(dict(zip(distinct, stored, strict=True)).get, map(id, values))
