"""Count the whole rows of lists of objects or tuples. A row is right when nothing in it differs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from extraction.contract.fields import Field, Kind
from extraction.jsontext import Json
from extraction.verdicts.fidelity import WrongField
from extraction.verdicts.value_counts import ValueCount

_ROW_END = re.compile(r"(?<=[0-9]\])")
_STEP_START = re.compile(r"(?=[.\[])|$")


def count_rows(
    root: Field, reference: dict[str, Json], output: dict[str, Json], wrong: Iterable[WrongField]
) -> dict[str, ValueCount]:
    """By the path of the list."""
    if not _members_with_rows(root):
        return {}
    rows = list(_rows(root, reference, ""))
    expected = Counter(table for table, _path in rows)
    given = Counter(table for table, _path in _rows(root, output, ""))
    right = expected.copy()
    touched, lost = _places(wrong)
    for table, path in rows if touched or lost else ():
        holders = (path[: step.start()] for step in _STEP_START.finditer(path))
        right[table] -= path in touched or not lost.isdisjoint(holders)
    return {path: ValueCount(right[path], given[path], expected[path]) for path in expected | given}


def _places(wrong: Iterable[WrongField]) -> tuple[set[str], set[str]]:
    """In the reference: the rows that hold a difference, and the parts that differ as a whole."""
    touched: set[str] = set()
    lost: set[str] = set()
    for difference in (d for found in wrong for d in found.differences):
        path = difference.spare_in if difference.is_spare_item else difference.path
        touched.update(path[: end.start()] for end in _ROW_END.finditer(path))
        if not (difference.is_spare_item or difference.is_order_alone):
            lost.add(path)
    return touched, lost


def _rows(field: Field, value: Json, path: str) -> Iterator[tuple[str, str]]:
    """For each row at any depth, its list's path and its own."""
    if isinstance(value, dict):
        for member in _members_with_rows(field):
            inner = path + member.path.removeprefix(field.path)
            yield from _rows(member, value.get(member.name), inner)
    elif isinstance(value, list) and field.item:
        is_nested = _has_rows(field.item)
        for index, item in enumerate(value):
            if _is_row(field.item, item):
                yield field.path, f"{path}[{index}]"
            if is_nested:
                yield from _rows(field.item, item, f"{path}[{index}]")


def _is_row(item: Field, value: Json) -> bool:
    """Something else in the place of a row is a wrong row, unless the contract allows it."""
    if item.kind is Kind.OBJECT or (item.positions and not item.shape.is_union):
        return value is not None
    return isinstance(value, dict) or (isinstance(value, list) and bool(item.positions))


@lru_cache(maxsize=1024)
def _members_with_rows(field: Field) -> tuple[Field, ...]:
    return tuple(filter(_has_rows, field.scored_children))


@lru_cache(maxsize=1024)
def _has_rows(field: Field) -> bool:
    # An item of the kind JSON may be a tuple, or a union of objects.
    is_table = field.item is not None and field.item.kind in (Kind.OBJECT, Kind.JSON)
    return is_table or any(map(_has_rows, field.parts))
