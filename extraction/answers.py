"""What a person says of each field of a document."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from dataclasses import field as attribute
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from extraction.contract.contract import Contract
from extraction.contract.fields import Field, Kind
from extraction.contract.validation import Violation
from extraction.defaults import member_with_defaults
from extraction.equality import equal, is_absent, is_empty, is_one_value, main_name
from extraction.jsontext import Json
from extraction.subfields import Part, has_value, parts_by_path, without


class State(StrEnum):
    VALUE = "value"
    ABSENT = "absent"
    AMBIGUOUS = "ambiguous"
    UNLISTED = "unlisted"


# Python 3.11 is slow to find an enum's member, and these are asked for in every field.
_VALUE, _ABSENT, _MARKS = State.VALUE, State.ABSENT, (State.AMBIGUOUS, State.UNLISTED)


BOX_SCALE = 10_000


class Box(NamedTuple):
    """A part of a page, measured from its top left. The page is `BOX_SCALE` wide and high."""

    page: int
    left: int
    top: int
    right: int
    bottom: int


@dataclass(slots=True, unsafe_hash=True)
class Span:
    """Evidence: code points of the document's text, for the part of a field at `location`.

    Like an entry, it is never changed, and not frozen.
    """

    start: int
    end: int
    location: tuple[str | int, ...] = ()
    # Drawn by hand where no word was read. The span then covers no text.
    box: Box | None = None

    def within(self, step: str | int) -> "Span":
        """As evidence for the object or list that has its part at that step."""
        return Span(self.start, self.end, (step, *self.location), self.box)


@dataclass(slots=True, unsafe_hash=True)
class Entry:
    """Never changed once made. It is not frozen, which would triple the time to make one."""

    state: State
    value: Json = None
    # Why it is ambiguous, or the text that the contract has no place for.
    note: str = ""
    evidence: tuple[Span, ...] = ()
    # Sub-fields that nobody was asked about. The value has no key for them.
    unlabelled: tuple[Part, ...] = ()
    # The evidence of each member or item, once `evidence_at` has sorted it.
    _by_part: dict[str | int, list[Span]] | None = attribute(
        default=None, init=False, repr=False, compare=False
    )

    @classmethod
    def of(cls, value: Json, evidence: tuple[Span, ...] = ()) -> "Entry":
        if is_absent(value):
            return cls(_ABSENT, None, "", evidence)
        return cls(_VALUE, value, "", evidence)

    @property
    def is_marked(self) -> bool:
        return self.state in _MARKS

    def with_unlabelled(self, parts: Collection[Part]) -> "Entry":
        if not (parts or self.unlabelled):
            return self
        return replace(self, value=without(parts, self.value), unlabelled=tuple(sorted(parts)))


# By field name. A field with no entry was not asked, which is not the same as absent.
Entries = dict[str, Entry]


@dataclass(slots=True)
class WholeAnswer:
    """A valid value for each of the contract's fields, in order. It is lighter than its entries."""

    contract: Contract
    values: tuple[Json, ...]


Said = Entries | WholeAnswer


def entries_in(said: Said) -> Entries:
    if isinstance(said, WholeAnswer):
        given = zip(said.contract.fields, said.values, strict=True)
        return {field.name: Entry.of(value) for field, value in given}
    return said


def part_of(entry: Entry, step: str | int) -> Entry:
    """One member or item of an entry, with the evidence that belongs to it."""
    value: Json = entry.value[step] if isinstance(step, int) else entry.value.get(step)
    if is_absent(value):
        return Entry(State.ABSENT)
    return Entry(_VALUE, value, "", evidence_at(entry, step))


def evidence_at(entry: Entry, step: str | int) -> tuple[Span, ...]:
    if not entry.evidence:
        return ()
    if entry._by_part is None:
        by_part: dict[str | int, list[Span]] = {}
        for span in entry.evidence:
            if at := span.location:
                by_part.setdefault(at[0], []).append(Span(span.start, span.end, at[1:], span.box))
        entry._by_part = by_part
    return tuple(entry._by_part.get(step, ()))


def as_answer(contract: Contract, entries: Mapping[str, Entry]) -> dict[str, Json]:
    """The entries as one JSON object, without marked fields."""
    answer: dict[str, Json] = {}
    for name, entry in entries.items():
        if entry.state is _VALUE:
            answer[name] = entry.value
        elif entry.state is _ABSENT:
            answer |= absence(contract.root.child(name))
    if contract.root.shape.is_union:
        # The members of the other branches are absent, and this branch may not allow their keys.
        members = contract.root.members_for(answer)
        return {n: value for n, value in answer.items() if value is not None or n in members}
    return answer


def absence(field: Field) -> dict[str, Json]:
    """The key and value, if any, that stand for this field when it is absent."""
    if field.nullable:
        return {field.name: None}
    # To leave the key out would be to choose the default.
    if field.required or (field.default and field.nothing is not None):
        return {field.name: field.nothing}
    return {}


def unlabelled(contract: Contract, entries: Mapping[str, Entry]) -> list[str]:
    """The paths of the fields and sub-fields that nobody was asked about."""
    paths = []
    for field in contract.fields:
        if field.name not in entries:
            paths.append(field.name)
        elif parts := entries[field.name].unlabelled:
            paths += (path for path, part in parts_by_path(field).items() if part in parts)
    return paths


def inherit_unlabelled(chosen: Entry, given: Iterable[Entry]) -> Entry:
    """A sub-field that none of `given` labelled stays so, unless `chosen` has a value for it."""
    left = [entry.unlabelled for entry in given]
    parts = set(left[0]).intersection(*left) if left else ()
    return chosen.with_unlabelled([p for p in parts if not has_value(chosen.value, p)])


def violations(contract: Contract, entries: Mapping[str, Entry]) -> list[Violation]:
    """How the entries break the contract. Marked and unasked fields are not validated."""
    if not (found := contract.validator.violations(as_answer(contract, entries))):
        return []
    judged = {name: entry for name, entry in entries.items() if not entry.is_marked}
    whole = not unlabelled(contract, judged)
    return [
        violation
        for violation in found
        if (violation.location[0] in judged if violation.location else whole)
        and _is_asked(contract.root, violation.location)
        and not _is_left_unlabelled(judged, violation.location)
    ]


def _is_left_unlabelled(entries: Mapping[str, Entry], location: Sequence[str | int]) -> bool:
    names = tuple(step for step in location if isinstance(step, str))
    return bool(names) and names[1:] in entries[names[0]].unlabelled


def _is_asked(field: Field, location: Sequence[str | int]) -> bool:
    """Nobody annotates an unscored field, however deep it lies."""
    for step in location:
        field = field.at(step) if isinstance(step, int) else field.child(step)
        if not field.scored:
            return False
    return True


def as_gold(field: Field, entry: Entry) -> Entry:
    """What an output would be judged against if this were the gold: with its defaults."""
    if entry.is_marked:
        return entry
    holder = absence(field) if entry.value is None else {field.name: entry.value}
    value = member_with_defaults(field, holder)
    if value is entry.value or (entry.state is _ABSENT and is_empty(field, value)):
        return entry
    return replace(entry, state=_VALUE, value=value)


def entries_agree(field: Field, first: Entry, second: Entry) -> bool:
    return agree_as_they_are(field, as_gold(field, first), as_gold(field, second))


def agree_as_they_are(field: Field, first: Entry, second: Entry) -> bool:
    """A marked answer equals no other, not even the same mark."""
    return not (first.is_marked or second.is_marked) and equal(field, first.value, second.value)


def same_plain_value(entries: Iterable[Entry | None]) -> Json:
    """The text, number or flag that all give, or None. Most fields have one: they need no rule."""
    value = None
    for entry in entries:
        if entry is None or entry.state is not _VALUE or entry.unlabelled:
            return None
        if value is None:
            value = entry.value
        elif type(value) is not type(entry.value) or value != entry.value:
            return None
    return None if isinstance(value, (dict, list)) else value


def consensus(field: Field, entries: Sequence[Entry], document: str) -> Entry | None:
    """The gold entry when everyone agrees, given earliest first; else None."""
    if not entries:
        return None
    is_plain = same_plain_value(entries) is not None
    chosen = entries[0] if is_plain else _chosen_among(field, entries, document)
    if chosen is None:
        return None
    evidence = next((e.evidence for e in (chosen, *entries) if _has_evidence_for(e, chosen)), ())
    value = _with_main_names(field, chosen.value)
    return Entry(chosen.state, value, chosen.note, evidence, chosen.unlabelled)


def _chosen_among(field: Field, entries: Sequence[Entry], document: str) -> Entry | None:
    if any(entry.is_marked for entry in entries):
        return None
    values = [as_gold(field, entry).value for entry in entries]
    if not all(is_one_value(field, *pair) for pair in combinations(values, 2)):
        return None
    as_written = (e for e in entries if isinstance(e.value, str) and e.value in document)
    return inherit_unlabelled(next(as_written, entries[0]), entries)


def _has_evidence_for(entry: Entry, chosen: Entry) -> bool:
    """Evidence for list rows holds only where the rows are in the same order."""
    if not entry.evidence:
        return False
    return not isinstance(chosen.value, dict | list) or entry.value == chosen.value


def _with_main_names(field: Field, value: Json) -> Json:
    if isinstance(value, dict):
        return {name: _with_main_names(field.child(name), item) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_main_names(field.at(index), item) for index, item in enumerate(value)]
    if not isinstance(value, str):
        return value
    main = main_name(field, value)
    return main if field.kind is not Kind.ENUM or main in field.options else value
