"""What kind of disagreement each disputed unit of a document is."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import combinations

from extraction.agreement.rows import Row, Unit
from extraction.agreement.spellings import Spellings
from extraction.agreement.tally import disagree
from extraction.answers import State
from extraction.contract.fields import Field
from extraction.equality import equal
from extraction.jsontext import Json
from extraction.verdicts.mentions import Mentions

# Looking for respelt items is quadratic in the items left without a partner.
_MAX_UNPAIRED_ITEMS = 50


class PatternKind(StrEnum):
    SEVERAL_VALUES = "several_values"
    PRESENCE = "presence"
    SPELLING = "spelling"
    UNLISTED = "unlisted"
    CONFUSED = "confused"
    ONE_PERSON = "one_person"
    OTHER = "other"


def unequal_values(field: Field, unit: Unit) -> list[tuple[Json, Json]]:
    return [pair for pair in combinations(_given(unit).values(), 2) if not equal(field, *pair)]


class DisputeClassifier:
    def __init__(self, row: Row) -> None:
        self.field = row.field
        self.spellings = Spellings(row.field)
        parent_list = row.nearest_list
        # Units of a list within a list come from several lists, and must not be mixed.
        self._pairs_only_equals = (
            parent_list is not None
            and parent_list.item is row.field
            and not parent_list.is_ordered
            and sum(step.item is not None for step in row.steps) == 1
        )

    def disputes(self, units: Sequence[Unit], text: str) -> list[tuple[PatternKind, Unit]]:
        disputed = [unit for unit in units if disagree(self.field, list(unit.values()))]
        document = Mentions(text, self.field.conventions)
        if self._pairs_only_equals and len(disputed) <= _MAX_UNPAIRED_ITEMS:
            disputed = self._merge_unpaired(disputed, document)
        return [(self._kind(unit, document), unit) for unit in disputed]

    def _kind(self, unit: Unit, document: Mentions) -> PatternKind:
        states = {entry.state for entry in unit.values()}
        if State.AMBIGUOUS in states:
            return PatternKind.SEVERAL_VALUES
        if State.UNLISTED in states:
            return PatternKind.UNLISTED
        if State.ABSENT in states:
            return PatternKind.PRESENCE
        if self.field.is_choice:
            return PatternKind.CONFUSED
        pairs = unequal_values(self.field, unit)
        different = [pair for pair in pairs if not self.spellings.are_one_value(*pair, document)]
        if not different:
            return PatternKind.SPELLING
        if any(all(document.include(self.field, value) for value in pair) for pair in different):
            return PatternKind.SEVERAL_VALUES
        return PatternKind.OTHER

    def _merge_unpaired(self, unpaired: list[Unit], document: Mentions) -> list[Unit]:
        """Merge respelt or swapped items, which would otherwise look like two absences."""
        is_swap = self.field.is_choice and len(unpaired) == 2
        joined: list[Unit] = []
        for item in unpaired:
            theirs = _given(item)
            for unit in joined:
                ours = _given(unit)
                if not (ours and theirs and ours.keys().isdisjoint(theirs)):
                    continue
                one, other = next(iter(ours.values())), next(iter(theirs.values()))
                if is_swap or self.spellings.are_one_value(one, other, document):
                    unit.update((who, item[who]) for who in theirs)
                    break
            else:
                joined.append(dict(item))
        return joined


def _given(unit: Unit) -> dict[str, Json]:
    return {who: entry.value for who, entry in unit.items() if entry.state is State.VALUE}
