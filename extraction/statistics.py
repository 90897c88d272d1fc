"""Rates that keep their counts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import erfc, exp, inf, lgamma, log, sqrt
from operator import add
from statistics import NormalDist
from typing import NamedTuple

from extraction.jsontext import Json

SIGNIFICANCE = 0.05

_Z = NormalDist().inv_cdf(0.975)
# Student's t at 97.5%, from one degree of freedom up to where the expansion is as good.
_T = (12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912, 2.364624, 2.306004, 2.262157)


def wilson(share: float, n: float) -> tuple[float, float]:
    """The 95% Wilson score interval of a share seen in `n` trials."""
    centre = share + _Z**2 / (2 * n)
    spread = _Z * sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2))
    scale = 1 + _Z**2 / n
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def student_t(degrees: int) -> float:
    """The 97.5% quantile, by the Cornish-Fisher expansion."""
    if degrees <= len(_T):
        return _T[degrees - 1]
    terms = (
        _Z,
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
        (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
    )
    return sum(term / float(degrees) ** power for power, term in enumerate(terms))


def effective_trials(share: float, variance: float, clusters: int) -> float:
    """How many independent trials would know a share as well as these clusters do."""
    if not variance:
        return inf
    return share * (1 - share) / variance * (_Z / student_t(clusters - 1)) ** 2


def binomial_at_most(seen: int, n: int, rate: float) -> float:
    """The lower tail. At or above the mean, where it shows nothing, this is 1."""
    if seen >= n * rate:
        return 1.0
    if rate >= 1:
        return 0.0
    ways = lgamma(n + 1) - lgamma(seen + 1) - lgamma(n - seen + 1)
    term, tail = exp(ways + seen * log(rate) + (n - seen) * log(1 - rate)), 0.0
    while term > tail * 1e-12:
        tail += term
        term *= seen / (n - seen + 1) * (1 - rate) / rate
        seen -= 1
    return tail


def binomial_two_sided(seen: int, n: int, rate: float) -> float:
    tails = binomial_at_most(seen, n, rate), binomial_at_most(n - seen, n, 1 - rate)
    return min(1.0, 2 * min(tails))


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value: how often fair coins would split at least this unevenly."""
    fewer, n = min(only_first, only_second), only_first + only_second
    if n - 2 * fewer <= 1:
        return 1.0
    # In logarithms, and down from the largest term, so that a million documents cost little.
    term = exp(lgamma(n + 1) - lgamma(fewer + 1) - lgamma(n - fewer + 1) - n * log(2))
    tail = 0.0
    while term > tail * 1e-17:
        tail += term
        term *= fewer / (n - fewer + 1)
        fewer -= 1
    return min(1.0, 2 * tail)


def paired_test(gains: Mapping[int, int]) -> float:
    """The two-sided p-value, given how many clusters have each gain: fixed less broken."""
    moved = {gain: times for gain, times in gains.items() if gain and times}
    if len(set(map(abs, moved))) <= 1:
        # Each cluster is then one toss of a coin, as each unrelated document is.
        won = sum(times for gain, times in moved.items() if gain > 0)
        return mcnemar(won, sum(moved.values()) - won)
    total = sum(gain * times for gain, times in moved.items())
    squares = sum(gain**2 * times for gain, times in moved.items())
    # The normal curve alone would let four clusters show what no four tosses can.
    return max(erfc(abs(total) / sqrt(2 * squares)), 0.5 ** (sum(moved.values()) - 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Raised so that, of all these tests together, a false call is as rare as it is in one."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def rounded(figure: float | None) -> float | None:
    # Adding zero turns -0.0 into 0.0.
    return None if figure is None else round(figure, 4) + 0.0


class ClusterSums(NamedTuple):
    """Over the clusters of two or more, each with `x` right of `m`."""

    clusters: int = 0
    x: int = 0
    m: int = 0
    xx: int = 0
    xm: int = 0
    mm: int = 0

    def plus(self, terms: Iterable[int]) -> "ClusterSums":
        return ClusterSums(*map(add, self, terms))

    def with_cluster(self, x: int, m: int, times: int = 1) -> "ClusterSums":
        """A negative number of times takes it out."""
        return self.plus(n * times for n in (1, x, m, x * x, x * m, m * m)) if m > 1 else self


@dataclass(frozen=True, eq=False)
class Rate:
    """Two rates are equal if their counts are, whatever is known of their intervals."""

    passed: int = 0
    of: int = 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rate) and (self.passed, self.of) == (other.passed, other.of)

    def __hash__(self) -> int:
        return hash((self.passed, self.of))

    @property
    def share(self) -> float | None:
        return self.passed / self.of if self.of else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson(self.passed / self.of, self.of) if self.of else None

    @property
    def bounds(self) -> tuple[float, float] | None:
        """Only a provisional rate has them."""
        return None

    def among(self, sums: ClusterSums) -> "Rate":
        """Given that some come in clusters."""
        if not sums.clusters:
            return self
        passed, alone = self.passed - sums.x, self.of - sums.m
        return ClusteredRate.of_sums(*sums.plus((alone, passed, alone, passed, passed, alone)))

    def pending(self, waiting: int, settled: int | None = None) -> "Rate":
        """Given that documents wait beside the `settled` ones, which by default are its `of`."""
        if not (waiting and self.of):
            return self
        unknown = waiting / (waiting + (self.of if settled is None else settled))
        ends = self.interval and _widened(*self.interval, unknown)
        return ProvisionalRate(self.passed, self.of, ends, unknown)

    @property
    def failed(self) -> int:
        return self.of - self.passed

    def plus(self, passed: bool | None, count: int = 1) -> "Rate":
        """Count more results. `None` is a verdict that was never reached."""
        return self if passed is None else Rate(self.passed + passed * count, self.of + count)

    def __add__(self, other: "Rate") -> "Rate":
        return Rate(self.passed + other.passed, self.of + other.of)

    def to_dict(self) -> dict[str, Json]:
        interval = [rounded(end) for end in self.interval] if self.interval else None
        return {"passed": self.passed, "of": self.of, "interval": interval}


@dataclass(frozen=True, eq=False)
class ClusteredRate(Rate):
    """A rate of things that come in clusters, and so fail together, as a document's values do."""

    ends: tuple[float, float] | None = None

    @classmethod
    def of_sums(cls, clusters: int, x: int, m: int, xx: int, xm: int, mm: int) -> "ClusteredRate":
        """Each cluster has `x` right of `m`. These are the sums of those and of their products."""
        if clusters < 2:
            return cls(x, m, (0.0, 1.0) if m else None)
        share, variance = cls.estimate(clusters, x, m, xx, xm, mm)
        spread = student_t(clusters - 1) * sqrt(variance)
        return cls(x, m, (max(0.0, share - spread), min(1.0, share + spread)))

    @staticmethod
    def estimate(clusters: int, x: int, m: int, xx: int, xm: int, mm: int) -> tuple[float, float]:
        """The share that the interval is centred on, and its variance."""
        # Two more clusters, one all right and one all wrong, keep a rare fault from going unseen.
        size = mm / m
        total = m + 2 * size
        share = (x + size) / total
        squares = xx - 2 * share * xm + share**2 * mm + size**2 * (share**2 + (1 - share) ** 2)
        return share, (clusters + 2) / (clusters + 1) * squares / total**2

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.ends


@dataclass(frozen=True, eq=False)
class ProvisionalRate(Rate):
    """A rate that leaves out documents with no gold yet. Its interval allows for those too."""

    ends: tuple[float, float] | None = None
    # The share of the whole that waits.
    unknown: float = 0

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.ends

    @property
    def bounds(self) -> tuple[float, float]:
        """The rate if all that waits failed, and if it all passed."""
        return _widened(self.passed / self.of, self.passed / self.of, self.unknown)


def _widened(low: float, high: float, unknown: float) -> tuple[float, float]:
    return low * (1 - unknown), high * (1 - unknown) + unknown
