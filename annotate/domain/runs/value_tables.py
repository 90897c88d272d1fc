"""Outputs beside their reference, a line for each value: the wrong ones, then the others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from annotate.domain.runs import wrong_values
from annotate.domain.runs.inspection import FieldResult, Inspection, Row
from extraction.answers import Entry
from extraction.contract.fields import Field
from extraction.equality import is_absent, members_of
from extraction.jsontext import Json
from extraction.pairing import pair_unordered
from extraction.verdicts.causes import CAUSES, Cause
from extraction.verdicts.differences import single_values
from extraction.verdicts.fidelity import WrongValue
from extraction.verdicts.likeness import pair_alike

_MAX_LINES = 2000
# An answer with more values than that cannot be shown whole, so it gets only enough to judge by.
_MAX_LINES_OF_MORE = 250
# Up to these, an answer is read at a glance with a line for each field.
_MAX_FLAT_FIELDS = 20
_MAX_FLAT_ITEMS = 10

# A path, whether the reference has nothing there, and how many such values came before.
_Key = tuple[str, bool, int]


@dataclass(frozen=True)
class Cell:
    given: Entry
    wrong: WrongValue | None = None
    result: FieldResult | None = None
    # An overruling covers all of a field's values, and is told at the first.
    is_first: bool = False

    @property
    def cause(self) -> Cause | None:
        return CAUSES[self.wrong.cause] if self.wrong else None

    @property
    def is_wrong(self) -> bool:
        return bool(self.wrong) != bool(self.result and self.result.overruling)


@dataclass(frozen=True)
class Line:
    path: str
    expected: Entry | None
    # One for each output. None where it cannot be read.
    cells: list[Cell | None]

    @property
    def first_wrong(self) -> WrongValue | None:
        return next((cell.wrong for cell in self.cells if cell and cell.wrong), None)


class _Value(NamedTuple):
    """One of the reference's, with what each output gave. Few of a long table's become lines."""

    path: str
    expected: Entry | None
    given: list[Json]

    def line(self, sides: Sequence[Inspection]) -> Line:
        pairs = zip(sides, self.given, strict=True)
        cells = [Cell(Entry.of(value)) if _is_readable(side) else None for side, value in pairs]
        return Line(self.path, self.expected, cells)


@dataclass(frozen=True)
class Group:
    """A top-level field's values that have no fault."""

    lines: list[Line]
    left_out: int
    # The first output's, when it has the whole field right.
    result: FieldResult | None


@dataclass(frozen=True)
class ValueTable:
    wrong: list[Line]
    left_out: int
    groups: list[Group]

    @property
    def overrulable(self) -> list[FieldResult]:
        """The first output's results, in the order in which they are shown."""
        cells = (line.cells[0] for line in self.wrong)
        shown = [*(cell.result for cell in cells if cell), *(g.result for g in self.groups)]
        return list(dict.fromkeys(filter(None, shown)))

    @property
    def others(self) -> int:
        return sum(len(group.lines) + group.left_out for group in self.groups)


def value_table(*sides: Inspection, field: str = "") -> ValueTable | None:
    """None for answers that are small and flat. `field` is the one that is being looked into."""
    entries = (e for side in sides for row in side.rows for e in (row.expected, row.given) if e)
    if all(len(side.rows) <= _MAX_FLAT_FIELDS for side in sides) and all(map(_is_flat, entries)):
        return None
    rows = {row.field.name: row for side in sides for row in side.rows}
    by_field = {name: _values_of(row, sides) for name, row in rows.items()}
    every = {value.path: value for values in by_field.values() for value in values}
    wrong = _wrong_lines(sides, every)
    faulty = {line.path for key, line in wrong.items() if _is_about_the_reference(key, every)}
    results = {r.path: r for r in sides[0].results if not (r.cause or r.overruling)}
    most = _MAX_LINES if len(every) <= _MAX_LINES else _MAX_LINES_OF_MORE
    groups, room = [], most
    for name, values in by_field.items():
        right = [value for value in values if value.path not in faulty]
        if right:
            shown = [value.line(sides) for value in right[: max(room, _MAX_FLAT_ITEMS)]]
            groups.append(Group(shown, len(right) - len(shown), results.get(name)))
            room -= len(shown)
    linked = _linked(sides[0], field)
    listed = [line for n, (key, line) in enumerate(wrong.items()) if n < most or key in linked]
    return ValueTable(listed, len(wrong) - len(listed), groups)


def _linked(side: Inspection, field: str) -> set[_Key]:
    """The values that a list of the field's wrong values links to, however late they come."""
    shown = wrong_values.within(side.verdict, side.assessment, field)[: wrong_values.MAX_SHOWN]
    return {(value.path, is_absent(value.expected), 0) for value in shown}


def _is_flat(entry: Entry) -> bool:
    items = entry.value if isinstance(entry.value, list) else [entry.value]
    return len(items) <= _MAX_FLAT_ITEMS and not any(isinstance(i, dict | list) for i in items)


def _is_about_the_reference(key: _Key, every: dict[str, _Value]) -> bool:
    """An item too many has the output's row number, which a right row can have too."""
    path, is_extra, _count = key
    known = every.get(path)
    return not (is_extra and known and known.expected and not is_absent(known.expected.value))


def _wrong_lines(sides: Sequence[Inspection], every: dict[str, _Value]) -> dict[_Key, Line]:
    """In the reference's order. What it lacks follows the wrong value before it."""
    places = {path: place for place, path in enumerate(every)}
    lines: dict[_Key, Line] = {}
    order: dict[_Key, int] = {}
    for column, side in enumerate(sides):
        place = 0
        for key, expected, cell in _wrong_cells(side, every, column):
            path, known = key[0], _is_about_the_reference(key, every) and every.get(key[0])
            place = max(place, places[path]) if known else place
            if key not in lines:
                given = known.given if known else [None] * len(sides)
                lines[key] = _Value(path, expected, given).line(sides)
                order[key] = place
            lines[key].cells[column] = cell
    return {key: lines[key] for key in sorted(lines, key=order.__getitem__)}


def _wrong_cells(
    side: Inspection, every: dict[str, _Value], column: int
) -> Iterator[tuple[_Key, Entry | None, Cell]]:
    for result in side.results:
        if result.overruling and not result.cause:
            known, whole = every.get(result.path), Entry.of("…")
            given = Entry.of(known.given[column]) if known and _is_readable(side) else whole
            cell = Cell(given, None, result, is_first=True)
            yield (result.path, False, 0), known.expected if known else whole, cell
    results = {result.path: result for result in side.results}
    result_at = {
        (one.path, is_absent(one.expected)): results.get(path)
        for path, wrong in side.assessment.wrong.items()
        for difference in wrong.differences
        for one in single_values(difference)
    }
    seen: Counter[tuple[str, bool]] = Counter()
    told = set()
    for value in side.assessment.wrong_values if _is_readable(side) else ():
        place = value.path, is_absent(value.expected)
        own_result = result_at.get(place)
        cell = Cell(Entry.of(value.got), value, own_result, own_result not in told)
        yield (*place, seen[place]), Entry.of(value.expected), cell
        seen[place] += 1
        told.add(own_result)


def _is_readable(side: Inspection) -> bool:
    return side.assessment.answer is not None


def _values_of(row: Row, sides: Sequence[Inspection]) -> list[_Value]:
    name, expected = row.field.name, row.expected
    given = [next((r.given for r in s.rows if r.field.name == name), None) for s in sides]
    wholes = [entry.value if entry else None for entry in given]
    if expected is None or expected.is_marked or not isinstance(expected.value, dict | list):
        return [_Value(row.field.path, expected, wholes)]
    return _values(sides, row.field, row.field.path, expected.value, wholes)


def _values(
    sides: Sequence[Inspection], field: Field, path: str, expected: Json, given: list[Json]
) -> list[_Value]:
    if not (expected and isinstance(expected, (dict, list))):
        return [_Value(path, Entry.of(expected), given)]
    found = []
    if isinstance(expected, dict):
        objects = [value if isinstance(value, dict) else {} for value in given]
        for member in members_of(field, expected):
            if not is_absent(ours := expected.get(member.name)):
                inner = path + member.path.removeprefix(field.path)
                found += _values(sides, member, inner, ours, [o.get(member.name) for o in objects])
        return found
    paired = [
        _paired(field, expected, value if isinstance(value, list) else [], side.partners.get(path))
        for side, value in zip(sides, given, strict=True)
    ]
    for row, item in enumerate(expected):
        theirs = [items.get(row) for items in paired]
        found += _values(sides, field.at(row), f"{path}[{row}]", item, theirs)
    return found


def _paired(
    field: Field, expected: list[Json], given: list[Json], as_judged: dict[int, int] | None
) -> dict[int, Json]:
    """The output's item for each row of the reference."""
    if as_judged:
        return {row: given[j] for row, j in as_judged.items()}
    if field.positions or (field.is_ordered and len(expected) == len(given)):
        return dict(enumerate(given))
    pairs = pair_unordered(field.element, expected, given)
    missing, taken = {i: v for i, v in enumerate(expected) if i not in pairs}, set(pairs.values())
    spare = dict(islice(((j, v) for j, v in enumerate(given) if j not in taken), _MAX_LINES))
    if missing and spare:
        pairs |= pair_alike(field.element, missing, spare)
    return {row: given[j] for row, j in pairs.items()}
