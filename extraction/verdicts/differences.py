"""The smallest parts in which an output differs from its reference."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from dataclasses import field as attribute
from itertools import islice, zip_longest

from extraction.contract.fields import Field
from extraction.equality import equal, is_absent, is_identical, members_of, normalised
from extraction.jsontext import Json
from extraction.pairing import pair_unordered
from extraction.verdicts.likeness import pair_alike
from extraction.verdicts.neighbours import Neighbours

# An output can hold a million. The rest are counted, but not listed.
MAX_SPARE_ITEMS = 10_000


@dataclass(slots=True)
class Difference:
    field: Field
    expected: Json
    given: Json
    # The field's path with its rows: the reference's, or the output's for an item too many.
    path: str = ""
    neighbours: Neighbours | None = None
    # The field's place among its siblings at each level, which sorts into contract order.
    place: tuple[int, ...] = ()
    is_missing_item: bool = False
    # These two also hold for every part of such an item.
    is_spare_item: bool = False
    is_repeated: bool = False
    is_order_alone: bool = False
    # Its position among all the differences of the output.
    number: int = 0
    # The path, with its rows, of the outermost list in which this is within an item too many.
    spare_in: str = ""
    # One for the whole output: by the path of a list that differs, its row for each reference row.
    partners: dict[str, dict[int, int]] = attribute(default_factory=dict)

    @property
    def field_path(self) -> str:
        """A list has one path, whether the fault is in an item or in their order."""
        return self.field.element.path if self.is_order_alone else self.field.path

    def of_member(self, member: Field, index: int, expected: Json, given: Json) -> "Difference":
        path = self.path + member.path.removeprefix(self.field.path)
        return self._part(member, expected, given, path, (*self.place, index))

    def of_items(self, row: int, expected: Json, given: Json) -> "Difference":
        return self._part(self.field.at(row), expected, given, f"{self.path}[{row}]", self.place)

    def _part(
        self, field: Field, expected: Json, given: Json, path: str, place: tuple[int, ...]
    ) -> "Difference":
        flags = self.is_missing_item, self.is_spare_item, self.is_repeated
        return Difference(
            *(field, expected, given, path, self.neighbours, place, *flags),
            spare_in=self.spare_in,
            partners=self.partners,
        )


def differences(whole: Difference) -> list[Difference]:
    """In contract order, row by row. None when the two values are equal."""
    field, expected, given = whole.field, whole.expected, whole.given
    found: list[Difference] = []
    if isinstance(given, dict) and isinstance(expected, dict):
        return _member_differences(whole, expected, given)
    if equal(field, expected, given):
        return []
    if isinstance(given, dict) and is_absent(expected):
        found = _member_differences(whole, {}, given)
    elif isinstance(given, list | None) and isinstance(expected, list | None):
        compare = _tuple_differences if field.positions else _list_differences
        found = compare(whole, expected or [], given or [])
    return found or [whole]


def single_values(difference: Difference) -> list[Difference]:
    """An object or list that was left out, or given as something else, as each value in it."""
    expected, given = difference.expected, difference.given
    if difference.is_order_alone:
        return [difference]
    parts = []
    if isinstance(expected, dict):
        for index, member in enumerate(members_of(difference.field, expected)):
            parts.append(difference.of_member(member, index, expected.get(member.name), None))
    elif isinstance(expected, list):
        parts = [difference.of_items(row, item, None) for row, item in enumerate(expected)]
    found = [one for part in parts if not is_absent(part.expected) for one in single_values(part)]
    instead = [] if is_absent(given) else [replace(difference, expected=None)]
    return [*instead, *found] if found else [difference]


def _member_differences(
    whole: Difference, expected: dict[str, Json], given: dict[str, Json]
) -> list[Difference]:
    found: list[Difference] = []
    neighbours = None
    for index, member in enumerate(members_of(whole.field, expected, given)):
        ours, theirs = expected.get(member.name), given.get(member.name)
        if not is_identical(ours, theirs):
            if neighbours is None:
                neighbours = Neighbours(whole.neighbours, whole.field, expected)
            part = whole.of_member(member, index, ours, theirs)
            part.neighbours = neighbours
            found += differences(part)
    return found


def _tuple_differences(
    whole: Difference, expected: list[Json], given: list[Json]
) -> list[Difference]:
    pairs = islice(zip_longest(expected, given), len(expected) + MAX_SPARE_ITEMS)
    return [
        found for row, pair in enumerate(pairs) for found in differences(whole.of_items(row, *pair))
    ]


def _list_differences(
    whole: Difference, expected: list[Json], given: list[Json]
) -> list[Difference]:
    item = whole.field.element
    # Even in an ordered list, so that one dropped item does not make all the later ones wrong.
    pairs = pair_unordered(item, expected, given)
    if whole.field.is_ordered and len(expected) == len(given):
        if sum(equal(item, expected[i], given[j]) for i, j in pairs.items()) == len(given):
            return [replace(whole, is_order_alone=True)]
        pairs = {i: i for i in range(len(given))}
    missing = {i: value for i, value in enumerate(expected) if i not in pairs}
    taken = set(pairs.values())
    unpaired = ((j, value) for j, value in enumerate(given) if j not in taken)
    spare = dict(islice(unpaired, len(missing) + MAX_SPARE_ITEMS))
    if missing and spare:
        pairs |= pair_alike(item, missing, spare)
    if pairs:
        whole.partners[whole.path] = pairs
    found: list[Difference] = []
    for i, value in enumerate(expected):
        if i in pairs:
            spare.pop(pairs[i], None)
            found += differences(whole.of_items(i, value, given[pairs[i]]))
        else:
            found.append(replace(whole.of_items(i, value, None), is_missing_item=True))
    if spare:
        found += _spare_items(whole, spare, [given[j] for j in pairs.values()])
    return found


def _spare_items(
    whole: Difference, spare: dict[int, Json], paired: list[Json]
) -> Iterator[Difference]:
    item = whole.field.element
    seen = {normalised(item, value) for value in paired}
    for row, value in spare.items():
        extra, form = whole.of_items(row, None, value), normalised(item, value)
        extra.is_spare_item, extra.spare_in = True, whole.spare_in or whole.path
        extra.is_repeated |= form in seen
        seen.add(form)
        yield from differences(extra) or [extra]
