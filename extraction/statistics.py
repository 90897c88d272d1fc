"""Rates that keep their counts."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from extraction.jsontext import Json

_Z = NormalDist().inv_cdf(0.975)


def wilson(share: float, n: float) -> tuple[float, float]:
    """The 95% Wilson score interval of a share seen in `n` trials."""
    centre = share + _Z**2 / (2 * n)
    spread = _Z * sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2))
    scale = 1 + _Z**2 / n
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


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
