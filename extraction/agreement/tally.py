"""Agreement on one field. It uses counts, so many distinct values still take linear time."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, repeat
from sys import intern

from extraction.agreement import clusters
from extraction.agreement.chance import counted_as, equal_pair_counts
from extraction.agreement.rows import item_of
from extraction.answers import Entry, State, agree_as_they_are, same_plain_value
from extraction.contract.fields import Field
from extraction.jsontext import Json
from extraction.statistics import Rate

# Unequal pairs are counted by the number of answers on the unit, which sets their weight.
_UNEQUAL_AMONG = "unequal among "
_ANSWERS_BY = "by "

# Each annotator, followed by the details of their value: see `counted_as`.
_Givers = tuple[str, ...]


def disagree(field: Field, entries: list[Entry]) -> bool:
    """The entries already have their defaults: see `as_gold`."""
    return not all(_agree(field, *pair) for pair in combinations(entries, 2))


def _agree(field: Field, one: Entry, other: Entry) -> bool:
    """On the sub-fields that both labelled."""
    parts = {*one.unlabelled, *other.unlabelled}
    return agree_as_they_are(field, one.with_unlabelled(parts), other.with_unlabelled(parts))


@lru_cache(maxsize=4096)
def givers_of(annotators: tuple[str, ...], details: str) -> _Givers:
    return tuple(intern(f"{annotator}{details}") for annotator in annotators)


@lru_cache(maxsize=4096)
def _once_each(givers: _Givers) -> dict[str, int]:
    """Shared, so never changed."""
    return dict.fromkeys(givers, 1)


class FieldTally:
    def __init__(self, field: Field) -> None:
        self.field = field
        # Summed over documents. The counts of equal pairs cannot be, so they come from the values.
        self._counts: Counter[str] = Counter()
        # Documents that are not in those counts yet, by who gave their one value.
        self._unanimous: dict[tuple[str, ...], int] = {}
        # See `counted_as`. Marked answers equal no other, so they are in no count of values.
        # Most values come in only one unit. Those share one tuple of who gave them.
        self._values: dict[Hashable, _Givers | dict[str, int]] = {}

    @property
    def counts(self) -> Counter[str]:
        while self._unanimous:
            annotators, times = self._unanimous.popitem()
            self._count_unit(annotators, absences=0, unequal=0, times=times)
            self._count_document(has_value=True, times=times)
        return self._counts

    def add_unanimous(self, annotators: tuple[str, ...], value: Json) -> None:
        """What `add` does for a document on which they all gave this value, but faster."""
        self._unanimous[annotators] = self._unanimous.get(annotators, 0) + 1
        self._count_value(annotators, value)

    def add_all_unanimous(self, annotators: tuple[str, ...], values: Sequence[Json]) -> None:
        """The same for many documents. A value that they repeat is read once."""
        if not values:
            return
        self._unanimous[annotators] = self._unanimous.get(annotators, 0) + len(values)
        # With their types, because Python takes 1 and true for the same.
        typed = Counter(zip(map(type, values), values, strict=True))
        for (_type, value), times in typed.items():
            self._count_value(annotators, value, times)

    def add(self, *units: Mapping[str, Entry]) -> bool:
        """Count one document, as one unit or one for each item, and say if it is disputed."""
        counts = self._counts
        with_value, disputed = counts["units_with_value"], counts["disputed_units"]
        about_presence = [self._add_unit(unit) for unit in units]
        self._count_document(has_value=counts["units_with_value"] > with_value)
        counts["marked"] += any(entry.is_marked for entry in units[0].values())
        if any(about_presence):
            counts["disputed_presence"] += 1
        elif counts["disputed_units"] > disputed:
            counts["disputed_value"] += 1
        return counts["disputed_units"] > disputed

    def _add_unit(self, by_annotator: Mapping[str, Entry]) -> bool:
        """Returns whether the unit is a dispute in which someone found nothing."""
        if (value := same_plain_value(by_annotator.values())) is not None:
            self._count_unit(by_annotator, absences=0, unequal=0)
            self._count_value(tuple(by_annotator), value)
            return False
        entries = list(by_annotator.values())
        absences = sum(entry.state is State.ABSENT for entry in entries)
        unequal = sum(not agree_as_they_are(self.field, *pair) for pair in combinations(entries, 2))
        self._count_unit(by_annotator, absences, unequal)
        for annotator, entry in by_annotator.items():
            if not entry.is_marked:
                self._count_value((annotator,), entry.value)
        return bool(unequal and absences)

    def _count_document(self, *, has_value: bool, times: int = 1) -> None:
        self._counts["documents"] += times
        self._counts["documents_with_value"] += has_value * times

    def _count_unit(
        self, annotators: Collection[str], absences: int, unequal: int, times: int = 1
    ) -> None:
        counts, answers = self._counts, len(annotators)
        counts["units"] += times
        counts["answers"] += answers * times
        if unequal:
            counts["disputed_units"] += times
            counts[f"{_UNEQUAL_AMONG}{answers}"] += unequal * times
        if absences < answers:
            counts["units_with_value"] += times
            counts["answers_with_value"] += answers * times
        for annotator in annotators:
            counts[f"{_ANSWERS_BY}{annotator}"] += times

    def _count_value(self, annotators: tuple[str, ...], value: Json, times: int = 1) -> None:
        key, details = counted_as(self.field, value)
        givers, given = givers_of(annotators, details), self._values.get(key, ())
        if not given and times == 1:
            self._values[key] = givers
            return
        if isinstance(given, tuple):
            given = self._values[key] = dict.fromkeys(given, 1)
        for giver in givers:
            given[giver] = given.get(giver, 0) + times

    def given(self) -> Iterator[tuple[Hashable, dict[str, int]]]:
        """Each value, and how often each annotator gave it."""
        for key, given in self._values.items():
            yield key, _once_each(given) if isinstance(given, tuple) else given

    def count_pairs(self) -> None:
        """Call once, after the last document. Most values were given alike: once by each person."""
        values = self._values.values()
        once = Counter(each for each in values if isinstance(each, tuple))
        alike = Counter(tuple(each.items()) for each in values if isinstance(each, dict))
        alike.update({tuple(zip(givers, repeat(1))): times for givers, times in once.items()})
        for given, times in alike.items():
            self._counts.update({name: n * times for name, n in equal_pair_counts(given).items()})

    @property
    def observed_disagreement(self) -> float:
        """Krippendorff's Do."""
        return self._disagreement_among(self.counts["answers"])

    @property
    def value_disagreement(self) -> float:
        """Observed disagreement where anyone gave a value, so shared absences do not dilute it."""
        return self._disagreement_among(self.counts["answers_with_value"])

    @property
    def expected_disagreement(self) -> float:
        """Krippendorff's De."""
        pairs = self.counts["answers"] * (self.counts["answers"] - 1)
        return (pairs - self.counts["equal_pairs"]) / pairs if pairs else 0.0

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa, which needs the same two people on every document."""
        if len(self._counted_by(_ANSWERS_BY)) != 2:
            return None
        by_chance = self.counts["pairs_across"] // 2 / self.counts["units"] ** 2
        return None if by_chance == 1 else 1 - self.observed_disagreement / (1 - by_chance)

    def _disagreement_among(self, answers: int) -> float:
        by_size = self._counted_by(_UNEQUAL_AMONG).items()
        weighted = sum(Fraction(2 * pairs, int(size) - 1) for size, pairs in by_size)
        return float(weighted / answers) if answers else 0.0

    def _counted_by(self, prefix: str) -> dict[str, int]:
        return {n.removeprefix(prefix): c for n, c in self.counts.items() if n.startswith(prefix)}


class ListTally:
    """A list or a map taken whole, and its items taken whole."""

    def __init__(self, field: Field) -> None:
        self.field, self.item = field, item_of(field) or field.element
        self.counts: Counter[str] = Counter()

    def add(
        self, lists: Sequence[Mapping[str, Entry]], items: Sequence[Mapping[str, Entry]]
    ) -> bool:
        """As `FieldTally.add`. A document has several lists when they lie within another list."""
        is_disputed = any(disagree(self.field, list(unit.values())) for unit in lists)
        self.counts.update(documents=1, agreed=int(not is_disputed))
        for item in items:
            unmarked = (entry for entry in item.values() if not entry.is_marked)
            for one, other in combinations(unmarked, 2):
                given = (one.state is State.VALUE) + (other.state is State.VALUE)
                self.counts.update(items=given, matched=given * _agree(self.item, one, other))
        return is_disputed

    @property
    def whole(self) -> Rate:
        return clusters.agreed(self.counts)

    @property
    def matched(self) -> Rate:
        """Over every two annotators, the items that the other gave too. Its share is F1."""
        return Rate(self.counts["matched"], self.counts["items"])
