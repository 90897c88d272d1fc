"""Whether two runs differ in F1 by more than chance: a permutation test over clusters."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from math import ceil
from operator import mul
from random import Random

from extraction.jsontext import Json
from extraction.statistics import SIGNIFICANCE, Rate, rounded
from extraction.verdicts.clusters import Cluster
from extraction.verdicts.value_counts import ValueCount

_SHUFFLES = 499

# What the second run adds to F1's numerator and to its denominator.
_Change = tuple[int, int]
# Each run's `ValueCount`, or its plain numbers, and the cluster.
_Document = tuple[Sequence[int], Sequence[int], Cluster]


@dataclass
class PairedValues:
    # Each run's F1.
    a: Rate = field(default_factory=Rate)
    b: Rate = field(default_factory=Rate)
    # Documents that have their answers but no gold yet.
    waiting: int = 0
    _documents: int = 0
    _unrelated: Counter[_Change] = field(default_factory=Counter)
    _related: dict[Cluster, _Change] = field(default_factory=dict)

    def add_many(self, documents: Iterable[_Document], times: int = 1) -> None:
        x_a = m_a = x_b = m_b = 0
        unrelated, related = self._unrelated, self._related
        for (right_a, given_a, expected_a), (right_b, given_b, expected_b), cluster in documents:
            x_a, m_a = x_a + right_a, m_a + given_a + expected_a
            x_b, m_b = x_b + right_b, m_b + given_b + expected_b
            self._documents += times
            x, m = 2 * (right_b - right_a), given_b + expected_b - given_a - expected_a
            if cluster is None:
                unrelated[x, m] += times
            else:
                so_far = related.get(cluster, (0, 0))
                related[cluster] = so_far[0] + x * times, so_far[1] + m * times
        self.a += Rate(2 * x_a * times, m_a * times)
        self.b += Rate(2 * x_b * times, m_b * times)

    @property
    def gain(self) -> Fraction:
        return self._gain(self.b.passed - self.a.passed, self.b.of - self.a.of)

    @property
    def p_value(self) -> float:
        """The same in whatever order the documents came, and whichever run is the first."""
        sizes: Counter[_Change] = Counter()
        for (x, m), count in (self._unrelated + Counter(self._related.values())).items():
            # A swap turns a change round, so its sign makes no difference to the draw.
            sizes[max((x, m), (-x, -m))] += count
        del sizes[0, 0]
        observed, draws = abs(self.gain), _shuffled(tuple(sorted(sizes.items())))
        as_large = sum(abs(self._gain(*draw)) >= observed for draw in draws)
        return (as_large + 1) / (_SHUFFLES + 1)

    @property
    def p_at_worst(self) -> float:
        """If each document that waits, of the mean size, were wrong in the leading run alone."""
        if not (self.waiting and self.gain):
            return self.p_value
        size = ceil((self.a.of + self.b.of) / (4 * self._documents))
        wrong, right = ValueCount(0, size, size), ValueCount(size, size, size)
        worst = replace(self, _unrelated=self._unrelated.copy())
        a, b = (right, wrong) if self.gain > 0 else (wrong, right)
        worst.add_many([(a, b, None)], self.waiting)
        return max(worst.p_value, self.p_value) if worst.gain * self.gain > 0 else 1.0

    @property
    def is_significant(self) -> bool:
        return self.p_at_worst < SIGNIFICANCE

    def to_dict(self) -> dict[str, Json]:
        return {"a": rounded(self.a.share), "b": rounded(self.b.share), "p_value": self.p_value}

    def _gain(self, numerator: int, denominator: int) -> Fraction:
        """The difference in F1, if the runs shared their counts out with these differences."""
        x, m = self.a.passed + self.b.passed, self.a.of + self.b.of
        second = Fraction(x + numerator, m + denominator or 1)
        return second - Fraction(x - numerator, m - denominator or 1)


# A report asks for its p-value many times.
@lru_cache(maxsize=8)
def _shuffled(changes: tuple[tuple[_Change, int], ...]) -> list[_Change]:
    """For each shuffle, what the changes add up to once a coin has turned each round or not."""
    xs, ms = ([change[n] for change, _count in changes] for n in (0, 1))
    counts, toss, draws = [count for _change, count in changes], Random(0).getrandbits, []
    for _shuffle in range(_SHUFFLES):
        nets = [count - 2 * toss(count).bit_count() for count in counts]
        draws.append((sum(map(mul, nets, xs)), sum(map(mul, nets, ms))))
    return draws
