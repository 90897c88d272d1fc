"""A candidate as a reviewer is shown it: without the parts that every candidate has."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import reduce
from itertools import takewhile
from operator import and_
from typing import NamedTuple

from django import template

from annotate.forms.annotation.controls import Control
from extraction.answers import Entry
from extraction.contract.fields import Field
from extraction.equality import is_identical, normalised
from extraction.jsontext import Json, dumps

register = template.Library()

# A value without what it shares, and how many parts that is.
_Own = tuple[Json, int]


class Choice(NamedTuple):
    # How many gave it.
    support: int
    # None if all that it has is shared.
    entry: Entry | None
    # How many rows and members are not shown.
    shared: int


@register.filter
def choices(control: Control) -> list[Choice]:
    values = [candidate.value for candidate in control.candidates]
    parts = _apart(control.field, values)
    are_told_apart = len({dumps([*part]) for part in parts}) == len(parts)
    return [
        Choice(support, Entry.of(own) if own else None, shared)
        if shared and are_told_apart
        else Choice(support, candidate, 0)
        for (candidate, support), (own, shared) in zip(control.choices, parts, strict=True)
    ]


def _apart(field: Field, values: list[Json]) -> list[_Own]:
    """Only values of one shape can share parts."""
    found: dict[int, _Own] = {}
    for shape, without_shared in (list, _own_rows), (dict, _own_members):
        alike = {at: each for at, each in enumerate(values) if isinstance(each, shape) and each}
        if len(alike) > 1:
            found.update(zip(alike, without_shared(field, [*alike.values()]), strict=True))
    return [found.get(at, (value, 0)) for at, value in enumerate(values)]


def _own_members(field: Field, objects: list[Json]) -> Iterator[_Own]:
    parts = {}
    for name in {name for each in objects for name in each}:
        child, versions = field.child(name), [each.get(name) for each in objects]
        is_shared = len({normalised(child, version) for version in versions}) == 1
        parts[name] = [(None, 1)] * len(objects) if is_shared else _apart(child, versions)
    for at, value in enumerate(objects):
        own = {name: parts[name][at] for name in value}
        shown = {name: rest for name, (rest, hidden) in own.items() if rest or not hidden}
        yield shown, sum(hidden for _rest, hidden in own.values())


def _own_rows(field: Field, lists: list[Json]) -> Iterator[_Own]:
    # Most rows are the same in the same place, which then stands for them.
    places = enumerate(zip(*lists, strict=False))
    same = {at for at, (row, *others) in places if all(is_identical(row, o) for o in others)}
    keys: list[list[Hashable]] = [
        [at if at in same else normalised(field.at(at), row) for at, row in enumerate(rows)]
        for rows in lists
    ]
    if field.is_ordered:
        alike = takewhile(lambda versions: len(set(versions)) == 1, zip(*keys, strict=False))
        start = len([*alike])
        yield from ((rows[start:], start) for rows in lists)
        return
    shared = reduce(and_, map(Counter, keys))
    for rows, its_keys in zip(lists, keys, strict=True):
        common, own = shared.copy(), []
        for row, its_key in zip(rows, its_keys, strict=True):
            common[its_key] -= 1
            if common[its_key] < 0:
                own.append(row)
        yield own, len(rows) - len(own)
