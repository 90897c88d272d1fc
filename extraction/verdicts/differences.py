"""The smallest parts in which an output differs from its reference."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from extraction.contract.fields import Field
from extraction.equality import (
    equal,
    is_absent,
    is_identical,
    is_ordered,
    members_of,
    pair_unordered,
)
from extraction.jsontext import Json
from extraction.matching import pair_by_key
from extraction.values.text import loose_form


@dataclass(slots=True)
class Difference:
    field: Field
    expected: Json
    given: Json
    # The other values of the reference that this one could have been confused with.
    neighbours: tuple[tuple[Field, Json], ...] = ()
    # The field's place among its siblings at each level, which sorts into contract order.
    place: tuple[int, ...] = ()
    # `given` is then a spare item that is spelt much the same, if there is one.
    is_missing_item: bool = False
    is_spare_item: bool = False
    is_order_alone: bool = False

    def of_items(self, expected: Json, given: Json) -> "Difference":
        return Difference(self.field.element, expected, given, self.neighbours, self.place)


def differences(whole: Difference) -> list[Difference]:
    """None when the two values are equal."""
    field, expected, given = whole.field, whole.expected, whole.given
    found: list[Difference] = []
    if isinstance(given, dict) and isinstance(expected, dict):
        return _member_differences(whole, expected, given)
    if equal(field, expected, given):
        return []
    if isinstance(given, dict) and is_absent(expected):
        found = _member_differences(whole, {}, given)
    elif isinstance(given, list) and given and (isinstance(expected, list) or expected is None):
        found = _list_differences(whole, expected or [], given)
    return found or [whole]


def _member_differences(
    whole: Difference, expected: dict[str, Json], given: dict[str, Json]
) -> list[Difference]:
    found: list[Difference] = []
    neighbours = None
    for index, member in enumerate(members_of(whole.field, expected, given)):
        ours, theirs = expected.get(member.name), given.get(member.name)
        if not is_identical(ours, theirs):
            if neighbours is None:
                neighbours = (*whole.neighbours, *_values(whole.field, expected))
            found += differences(
                Difference(member, ours, theirs, neighbours, (*whole.place, index))
            )
    return found


def _list_differences(
    whole: Difference, expected: list[Json], given: list[Json]
) -> list[Difference]:
    item = whole.field.element
    # Even in an ordered list, so that one dropped item does not make all the later ones wrong.
    pairs = pair_unordered(item, expected, given)
    if is_ordered(whole.field) and len(expected) == len(given):
        if sum(equal(item, expected[i], given[j]) for i, j in pairs.items()) == len(given):
            return [replace(whole, is_order_alone=True)]
        pairs = {i: i for i in range(len(given))}
    found: list[Difference] = []
    for i, j in sorted(pairs.items()):
        found += differences(whole.of_items(expected[i], given[j]))
    missing = {i: value for i, value in enumerate(expected) if i not in pairs}
    taken = set(pairs.values())
    spare = {j: value for j, value in enumerate(given) if j not in taken}
    alike = pair_by_key(_spellings(missing), _spellings(spare)) if missing else {}
    for i, value in missing.items():
        respelt = spare.pop(alike[i]) if i in alike else None
        found.append(Difference(item, value, respelt, place=whole.place, is_missing_item=True))
    # One spare item is enough to name the fault, and an output can hold a million.
    if spare and len(alike) == len(missing):
        extra = whole.of_items(None, next(iter(spare.values())))
        found += differences(replace(extra, is_spare_item=True))
    return found


def _spellings(items: dict[int, Json]) -> dict[int, str]:
    return {index: loose_form(item) for index, item in items.items() if isinstance(item, str)}


def _values(field: Field, value: Json) -> Iterator[tuple[Field, Json]]:
    if isinstance(value, dict):
        for member in members_of(field, value):
            yield from _values(member, value.get(member.name))
    elif not (is_absent(value) or field.is_choice or isinstance(value, (bool, list))):
        yield field, value
