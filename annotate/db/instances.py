"""Model instances by the thousand. Their constructor takes longer than storing their rows."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import DateTimeField, Model, QuerySet
from django.db.models.base import ModelState

from annotate.db.bulk import is_plain

_Row = TypeVar("_Row", bound=Model)


def unsaved(table: type[_Row], **values: Any) -> _Row:
    """What `table(**values)` gives, but no signal is sent."""
    fixed, made, relations = _layout(table)
    columns, related = fixed.copy(), {}
    for name in relations.keys() & values.keys():
        other = related[name] = values.pop(name)
        values[relations[name]] = other and other.pk
    columns |= values
    if len(columns) > len(fixed):
        raise TypeError(f"{table.__name__} has no column {', '.join(values.keys() - fixed)}")
    for name, make in made.items():
        if name not in values:
            columns[name] = make()
    instance = _holding(table, columns)
    instance._state.fields_cache = related
    return instance


def defaults(table: type[Model]) -> dict[str, Any]:
    """By column."""
    return {field.attname: field.get_default() for field in table._meta.concrete_fields}


def read(query: QuerySet[_Row]) -> list[_Row]:
    """What `list(query)` gives, if it fetches nothing related, and adds only plain values."""
    try:
        sql, parameters = query.query.sql_with_params()
    except EmptyResultSet:
        return []
    with connections["default"].cursor() as cursor:
        cursor.execute(sql, parameters)
        return fetched(query.model, [column[0] for column in cursor.description], cursor.fetchall())


def fetched(table: type[_Row], columns: list[str], rows: Sequence[tuple[Any, ...]]) -> list[_Row]:
    """From rows as the database's driver gives them."""
    if not rows:
        return []
    database = connections["default"]
    fields = {field.column: field for field in table._meta.concrete_fields}
    names = [fields[column].attname if column in fields else column for column in columns]
    found = [dict(zip(names, row, strict=True)) for row in rows]
    for field in (fields[c] for c in columns if c in fields and not is_plain(fields[c])):
        name, column = field.attname, field.get_col(table._meta.db_table)
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database):
            if isinstance(field, DateTimeField):
                # Rows that were made together share a time, which is slow to convert.
                times = {time: convert(time, column, database) for time in {v[name] for v in found}}
                for values in found:
                    values[name] = times[values[name]]
            else:
                for values in found:
                    values[name] = convert(values[name], column, database)
    instances, alias = [_holding(table, values) for values in found], database.alias
    for instance in instances:
        instance._state.adding, instance._state.db = False, alias
    return instances


def _holding(table: type[_Row], values: dict[str, Any]) -> _Row:
    """Made as `pickle` makes it."""
    instance = table.__new__(table)
    values["_state"] = ModelState()
    instance.__dict__ = values
    return instance


@cache
def _layout(
    table: type[Model],
) -> tuple[dict[str, Any], dict[str, Callable[[], Any]], dict[str, str]]:
    """Each column's default, those that are made anew each time, and each relation's column."""
    fields = table._meta.concrete_fields
    return (
        defaults(table),
        {f.attname: f.default for f in fields if f.has_default() and callable(f.default)},
        {field.name: field.attname for field in fields if field.is_relation},
    )
