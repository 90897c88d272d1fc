"""What a person says of each field of a document."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import combinations

from extraction.contract.contract import Contract
from extraction.contract.fields import Field, Kind
from extraction.contract.validation import Violation
from extraction.equality import equal, is_absent, main_name, normalised
from extraction.jsontext import Json


class State(StrEnum):
    VALUE = "value"
    ABSENT = "absent"
    AMBIGUOUS = "ambiguous"
    UNLISTED = "unlisted"


@dataclass(frozen=True)
class Span:
    """Evidence: code points of the document's text, for the part of a field at `location`."""

    start: int
    end: int
    location: tuple[str | int, ...] = ()


@dataclass(frozen=True)
class Entry:
    state: State
    value: Json = None
    # Why it is ambiguous, or the text that the contract has no place for.
    note: str = ""
    evidence: tuple[Span, ...] = ()

    @classmethod
    def of(cls, value: Json) -> "Entry":
        return cls(State.ABSENT) if is_absent(value) else cls(State.VALUE, value)

    @property
    def is_marked(self) -> bool:
        return self.state in (State.AMBIGUOUS, State.UNLISTED)


# By field name. A field with no entry was not asked, which is not the same as absent.
Entries = dict[str, Entry]


def as_answer(contract: Contract, entries: Mapping[str, Entry]) -> dict[str, Json]:
    """The JSON object that the entries spell, without marked fields."""
    answer: dict[str, Json] = {}
    for name, entry in entries.items():
        if entry.state is State.VALUE:
            answer[name] = entry.value
        elif entry.state is State.ABSENT:
            answer |= absence(contract.root.child(name))
    return answer


def absence(field: Field) -> dict[str, Json]:
    """How an object says that this field of it is absent."""
    if field.nullable:
        return {field.name: None}
    if not field.required:
        return {}
    return {field.name: [] if field.kind is Kind.LIST else None}


def unlabelled(contract: Contract, entries: Collection[str]) -> list[str]:
    return [field.name for field in contract.fields if field.name not in entries]


def violations(contract: Contract, entries: Mapping[str, Entry]) -> list[Violation]:
    """How the entries break the contract. Marked and unasked fields are not validated."""
    judged = {name for name, entry in entries.items() if not entry.is_marked}
    whole = not unlabelled(contract, judged)
    return [
        violation
        for violation in contract.validator.violations(as_answer(contract, entries))
        if (violation.location[0] in judged if violation.location else whole)
        and _is_asked(contract.root, violation.location)
    ]


def _is_asked(field: Field, location: Sequence[str | int]) -> bool:
    """Nobody annotates an unscored field, however deep it lies."""
    for step in location:
        field = field.element if isinstance(step, int) else field.child(step)
        if not field.scored:
            return False
    return True


def entries_agree(field: Field, first: Entry, second: Entry) -> bool:
    """A marked answer equals no other, not even the same mark."""
    return not (first.is_marked or second.is_marked) and equal(field, first.value, second.value)


def consensus(field: Field, entries: Sequence[Entry], document: str) -> Entry | None:
    """The gold entry when everyone agrees, given earliest first; else None."""
    if not entries or any(entry.is_marked for entry in entries):
        return None
    # Equal only by a threshold or a tolerance leaves open which value is the true one.
    if len({normalised(field, entry.value) for entry in entries}) > 1:
        return None
    if not all(entries_agree(field, *pair) for pair in combinations(entries, 2)):
        return None
    as_written = (e for e in entries if isinstance(e.value, str) and e.value in document)
    chosen = next(as_written, entries[0])
    return replace(
        chosen,
        value=_with_main_names(field, chosen.value),
        evidence=next((e.evidence for e in (chosen, *entries) if _shares(e, chosen)), ()),
    )


def _shares(entry: Entry, chosen: Entry) -> bool:
    """Evidence for list rows holds only where the rows are in the same order."""
    same_layout = not isinstance(chosen.value, dict | list) or entry.value == chosen.value
    return bool(entry.evidence) and same_layout


def _with_main_names(field: Field, value: Json) -> Json:
    if isinstance(value, dict):
        return {name: _with_main_names(field.child(name), item) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_main_names(field.element, item) for item in value]
    if not isinstance(value, str):
        return value
    main = main_name(field, value)
    return main if field.kind is not Kind.ENUM or main in field.options else value
