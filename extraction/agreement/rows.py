"""The rows of an agreement report, and the units that each row compares."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from extraction.answers import Entries, Entry, State, as_gold, evidence_at
from extraction.contract.contract import Contract
from extraction.contract.fields import Field, Kind
from extraction.jsontext import Json, dumps
from extraction.pairing import pair_items

# Each annotator's entry for one field of a document, or of one list item.
Unit = dict[str, Entry]


@dataclass(frozen=True)
class Row:
    # From a top-level field down to a field with no parts.
    steps: tuple[Field, ...]

    @property
    def field(self) -> Field:
        return self.steps[-1]

    @property
    def name(self) -> str:
        return self.steps[0].name

    @property
    def label(self) -> str:
        names = [self.steps[0].label]
        for whole, part in pairwise(self.steps):
            if part in whole.positions:
                names.append(part.title or str(whole.positions.index(part) + 1))
            elif part is not item_of(whole):
                names.append(part.label)
        return " › ".join(names)

    @property
    def nearest_list(self) -> Field | None:
        """Or map, whose values are its items."""
        return next((field for field in reversed(self.steps[:-1]) if item_of(field)), None)

    def units(self, answers: Mapping[str, Entries]) -> list[Unit]:
        units = _comparable([entries_for(self.steps[0], answers)])
        for whole, part in pairwise(self.steps):
            units = _units_of_part(whole, part, units)
        return units


def rows_of(contract: Contract) -> list[Row]:
    return [row for field in contract.fields for row in _rows_under((field,))]


def find_row(contract: Contract, path: str) -> Row | None:
    return next((row for row in rows_of(contract) if row.field.path == path), None)


def entries_for(field: Field, answers: Mapping[str, Entries]) -> Unit:
    """With their defaults, which cannot be told from absence once entries are taken apart."""
    name = field.name
    return {who: as_gold(field, said[name]) for who, said in answers.items() if name in said}


def units_by_part(steps: tuple[Field, ...], units: list[Unit]) -> dict[Field, list[Unit]]:
    """The units of the last field and of everything in it, pairing each list once."""
    found = {steps[-1]: units}
    for part in _parts_of(steps):
        found |= units_by_part((*steps, part), _units_of_part(steps[-1], part, units))
    return found


def item_of(field: Field) -> Field | None:
    """What each item of a list is, or each value of a map."""
    return field.item or (None if field.children or field.shape.members else field.shape.any_value)


def _parts_of(steps: tuple[Field, ...]) -> tuple[Field, ...]:
    field, shape = steps[-1], steps[-1].shape
    # Only the outermost union, map or tuple is taken apart, since a recursion has no end.
    if field.kind is not Kind.JSON or any(step.kind is Kind.JSON for step in steps[:-1]):
        return field.parts
    if shape.types == {"array"} and not shape.item:
        return tuple(part for part in shape.positions if part.scored)
    if shape.types != {"object"} or (shape.members and (shape.any_value or shape.has_free_keys)):
        return ()
    parts = shape.members.values() if shape.members else filter(None, [shape.any_value])
    return tuple(part for part in parts if part.scored)


def _rows_under(steps: tuple[Field, ...]) -> Iterator[Row]:
    if not (parts := _parts_of(steps)):
        yield Row(steps)
    for part in parts:
        yield from _rows_under((*steps, part))


def _units_of_part(whole: Field, part: Field, units: list[Unit]) -> list[Unit]:
    if part is whole.item:
        return [item for unit in units for item in _paired_items(whole, unit)]
    if part is whole.shape.any_value:
        return [item for unit in units for item in _values_by_key(unit)]
    step = whole.positions.index(part) if part in whole.positions else part.name
    return _comparable(
        {who: _member(e, step) for who, e in unit.items() if (step,) not in e.unlabelled}
        for unit in units
    )


def _comparable(units: Iterable[Unit]) -> list[Unit]:
    return [unit for unit in units if len(unit) > 1]


def _member(entry: Entry, step: str | int) -> Entry:
    value = entry.value
    if type(value) is dict and not (entry.unlabelled or entry.evidence):
        return Entry.of(value.get(step))
    if isinstance(step, int) and isinstance(value, list):
        value = dict(enumerate(value))
    member = _part(entry, step, value.get(step)) if isinstance(value, dict) else entry
    if not entry.unlabelled:
        return member
    return replace(member, unlabelled=tuple(p[1:] for p in entry.unlabelled if p[0] == step))


def _values_by_key(unit: Unit) -> list[Unit]:
    maps = [entry.value for entry in unit.values() if isinstance(entry.value, dict)]
    # With no key at all, any one gives the absence that everyone agrees on.
    keys = sorted(set().union(*maps)) or [""]
    return [{who: _member(entry, key) for who, entry in unit.items()} for key in keys]


def _paired_items(field: Field, unit: Unit) -> list[Unit]:
    lists = {
        who: entry.value if isinstance(entry.value, list) else [entry.value]
        for who, entry in unit.items()
        if entry.state is State.VALUE
    }
    if not lists:
        return [unit]
    without_item = {
        who: entry if entry.is_marked else Entry(State.ABSENT, unlabelled=entry.unlabelled)
        for who, entry in unit.items()
    }
    return [
        without_item | {who: _part(unit[who], i, lists[who][i]) for who, i in places.items()}
        for places in _align(field, lists)
    ]


def _align(field: Field, lists: Mapping[str, list[Json]]) -> list[dict[str, int]]:
    """For each item, its position in the list of each person who gave it."""
    items: list[Json] = []
    places: list[dict[str, int]] = []
    # Start from the longest list. Ties go by content, so annotators' names and order never matter.
    for who in sorted(lists, key=lambda who: (-len(lists[who]), dumps(lists[who]))):
        for known, theirs in pair_items(field, items, lists[who]):
            if theirs is None:
                continue
            if known is None:
                items.append(lists[who][theirs])
                places.append({who: theirs})
            else:
                places[known][who] = theirs
    return places


def _part(entry: Entry, step: str | int, value: Json) -> Entry:
    part = Entry.of(value, evidence_at(entry, step))
    return replace(part, unlabelled=entry.unlabelled) if entry.unlabelled else part
