"""Agreement on one field, from counts, so that open vocabulary costs linear time."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations

from extraction.answers import Entry, State, entries_agree
from extraction.contract.fields import Field
from extraction.equality import equal, normalised
from extraction.statistics import Rate


def disagree(field: Field, entries: list[Entry]) -> bool:
    return not all(entries_agree(field, *pair) for pair in combinations(entries, 2))


class FieldTally:
    def __init__(self, field: Field) -> None:
        self.field = field
        self.documents = 0
        self.documents_with_value = 0
        self.marked = 0
        self.disputed_presence = 0
        self.disputed_value = 0
        self.units = 0
        self.units_with_value = 0
        self.disputed_units = 0
        self._answers = 0
        self._answers_with_value = 0
        # Unequal pairs, by the number of answers on the unit, which sets their weight.
        self._unequal_pairs: Counter[int] = Counter()
        # Marked answers equal no other, so they are in no count of values.
        self._values: dict[str, Counter[Hashable]] = {}

    def add(self, *units: Mapping[str, Entry]) -> None:
        """Count one document: a single unit, or one for each item of a list."""
        if len(units[0]) < 2:
            return
        with_value, disputed = self.units_with_value, self.disputed_units
        about_presence = [self._add_unit(unit) for unit in units]
        self.documents += 1
        self.documents_with_value += self.units_with_value > with_value
        self.marked += any(entry.is_marked for entry in units[0].values())
        if any(about_presence):
            self.disputed_presence += 1
        elif self.disputed_units > disputed:
            self.disputed_value += 1

    def _add_unit(self, by_annotator: Mapping[str, Entry]) -> bool:
        """Returns whether the unit is a dispute in which someone found nothing."""
        entries = list(by_annotator.values())
        absences = sum(entry.state is State.ABSENT for entry in entries)
        unequal = sum(not entries_agree(self.field, *pair) for pair in combinations(entries, 2))
        self.units += 1
        self.disputed_units += unequal > 0
        self._answers += len(entries)
        self._unequal_pairs[len(entries)] += unequal
        if absences < len(entries):
            self.units_with_value += 1
            self._answers_with_value += len(entries)
        for annotator, entry in by_annotator.items():
            values = self._values.setdefault(annotator, Counter())
            if not entry.is_marked:
                values[normalised(self.field, entry.value)] += 1
        return bool(unequal and absences)

    @property
    def observed_disagreement(self) -> float:
        """Krippendorff's Do."""
        return self._disagreement_among(self._answers)

    @property
    def value_disagreement(self) -> float:
        """Do on the units where anyone gave a value, so that shared absences hide nothing."""
        return self._disagreement_among(self._answers_with_value)

    def expected_disagreement(self) -> float:
        """Krippendorff's De."""
        pooled: Counter[Hashable] = Counter()
        for values in self._values.values():
            pooled.update(values)
        pairs = self._answers * (self._answers - 1)
        equal_pairs = sum(count * (count - 1) for count in pooled.values())
        return (pairs - equal_pairs) / pairs if pairs else 0.0

    def kappa(self) -> float | None:
        """Cohen's kappa, which needs the same two people on every document."""
        if len(self._values) != 2:
            return None
        first, second = self._values.values()
        by_chance = sum(count * second[value] for value, count in first.items()) / self.units**2
        return None if by_chance == 1 else 1 - self.observed_disagreement / (1 - by_chance)

    def _disagreement_among(self, answers: int) -> float:
        weighted = sum(Fraction(2 * pairs, size - 1) for size, pairs in self._unequal_pairs.items())
        return float(weighted / answers) if answers else 0.0


class ListTally:
    """A list taken whole, and its items taken whole."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.whole = Rate()
        # Over every two annotators, the items that the other gave too. Its share is F1.
        self.matched = Rate()

    def add(
        self, lists: Sequence[Mapping[str, Entry]], items: Sequence[Mapping[str, Entry]]
    ) -> None:
        """Count one document, which has several lists when they lie within another list."""
        is_disputed = any(disagree(self.field, list(unit.values())) for unit in lists)
        self.whole = self.whole.plus(not is_disputed)
        for item in items:
            unmarked = (entry for entry in item.values() if not entry.is_marked)
            for one, other in combinations(unmarked, 2):
                given = (one.state is State.VALUE) + (other.state is State.VALUE)
                is_match = equal(self.field.element, one.value, other.value)
                self.matched = self.matched.plus(is_match, given)
