"""Agreement on one field, from counts, so that open vocabulary costs linear time."""

from collections import Counter
from collections.abc import Hashable, Mapping
from fractions import Fraction
from itertools import combinations

from extraction.answers import Entry, State, entries_agree
from extraction.contract.fields import Field
from extraction.equality import normalised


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
        self._answers = 0
        self._answers_with_value = 0
        # Unequal pairs, by the number of answers on the document, which sets their weight.
        self._unequal_pairs: Counter[int] = Counter()
        # Marked answers equal no other, so they are in no count of values.
        self._values: dict[str, Counter[Hashable]] = {}

    def add(self, by_annotator: Mapping[str, Entry]) -> None:
        entries = list(by_annotator.values())
        if len(entries) < 2:
            return
        absences = sum(entry.state is State.ABSENT for entry in entries)
        unequal = sum(not entries_agree(self.field, *pair) for pair in combinations(entries, 2))
        self.documents += 1
        self._answers += len(entries)
        self._unequal_pairs[len(entries)] += unequal
        self.marked += any(entry.is_marked for entry in entries)
        if absences < len(entries):
            self.documents_with_value += 1
            self._answers_with_value += len(entries)
        if unequal and absences:
            self.disputed_presence += 1
        elif unequal:
            self.disputed_value += 1
        for annotator, entry in by_annotator.items():
            values = self._values.setdefault(annotator, Counter())
            if not entry.is_marked:
                values[normalised(self.field, entry.value)] += 1

    @property
    def observed_disagreement(self) -> float:
        """Krippendorff's Do."""
        return self._disagreement_among(self._answers)

    @property
    def value_disagreement(self) -> float:
        """Do on the documents where anyone gave a value, so that shared absences hide nothing."""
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
        by_chance = sum(count * second[value] for value, count in first.items()) / self.documents**2
        return None if by_chance == 1 else 1 - self.observed_disagreement / (1 - by_chance)

    def _disagreement_among(self, answers: int) -> float:
        weighted = sum(Fraction(2 * pairs, size - 1) for size, pairs in self._unequal_pairs.items())
        return float(weighted / answers) if answers else 0.0
