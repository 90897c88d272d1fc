"""Whether two runs differ in F1 by more than chance: a permutation test over clusters."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from random import Random

from extraction.jsontext import Json
from extraction.statistics import SIGNIFICANCE, Rate, rounded
from extraction.verdicts.clusters import Cluster
from extraction.verdicts.value_counts import ValueCount

_SHUFFLES = 499

# What the second run adds to F1's numerator and to its denominator.
_Change = tuple[int, int]


@dataclass
class PairedValues:
    # Each run's F1.
    a: Rate = field(default_factory=Rate)
    b: Rate = field(default_factory=Rate)
    _unrelated: Counter[_Change] = field(default_factory=Counter)
    _related: dict[Cluster, _Change] = field(default_factory=dict)

    def add(self, a: ValueCount, b: ValueCount, times: int = 1, cluster: Cluster = None) -> None:
        first, second = a.f1, b.f1
        self.a += Rate(first.passed * times, first.of * times)
        self.b += Rate(second.passed * times, second.of * times)
        x, m = second.passed - first.passed, second.of - first.of
        if cluster is None:
            self._unrelated[x, m] += times
        else:
            before = self._related.get(cluster, (0, 0))
            self._related[cluster] = before[0] + x * times, before[1] + m * times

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
        changes, observed, random = sorted(sizes.items()), abs(self.gain), Random(0)
        as_large = 0
        for _shuffle in range(_SHUFFLES):
            numerator = denominator = 0
            for (x, m), count in changes:
                net = count - 2 * random.getrandbits(count).bit_count()
                numerator += net * x
                denominator += net * m
            as_large += abs(self._gain(numerator, denominator)) >= observed
        return (as_large + 1) / (_SHUFFLES + 1)

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANCE

    def to_dict(self) -> dict[str, Json]:
        return {"a": rounded(self.a.share), "b": rounded(self.b.share), "p_value": self.p_value}

    def _gain(self, numerator: int, denominator: int) -> Fraction:
        """The difference in F1, if the runs shared their counts out with these differences."""
        x, m = self.a.passed + self.b.passed, self.a.of + self.b.of
        second = Fraction(x + numerator, m + denominator or 1)
        return second - Fraction(x - numerator, m - denominator or 1)
