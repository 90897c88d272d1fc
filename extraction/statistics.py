"""Rates that keep their counts."""

from dataclasses import dataclass
from math import exp, lgamma, log, sqrt
from statistics import NormalDist

from extraction.jsontext import Json

_Z = NormalDist().inv_cdf(0.975)


def wilson(share: float, n: float) -> tuple[float, float]:
    """The 95% Wilson score interval of a share seen in `n` trials."""
    centre = share + _Z**2 / (2 * n)
    spread = _Z * sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2))
    scale = 1 + _Z**2 / n
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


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


def rounded(figure: float | None) -> float | None:
    # Adding zero turns -0.0 into 0.0.
    return None if figure is None else round(figure, 4) + 0.0


@dataclass(frozen=True)
class Rate:
    passed: int = 0
    of: int = 0

    @property
    def share(self) -> float | None:
        return self.passed / self.of if self.of else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson(self.passed / self.of, self.of) if self.of else None

    @property
    def failed(self) -> int:
        return self.of - self.passed

    def plus(self, passed: bool | None, count: int = 1) -> "Rate":
        """Count more results. `None` is a verdict that was never reached."""
        return self if passed is None else Rate(self.passed + passed * count, self.of + count)

    def to_dict(self) -> dict[str, Json]:
        interval = [rounded(end) for end in self.interval] if self.interval else None
        return {"passed": self.passed, "of": self.of, "interval": interval}
