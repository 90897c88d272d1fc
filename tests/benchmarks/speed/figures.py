"""A figure, what it is compared with, and whether it meets its target."""

from dataclasses import dataclass, field
from statistics import median

_HEADINGS = "Work", "Cotejo", "Compared with", "Ratio", "Target", "Result"


@dataclass(frozen=True)
class Baseline:
    """A peer's figure, or Cotejo's own on less data. With no value, the name says why."""

    name: str
    value: float | None = None
    samples: list[float] = field(default_factory=list)

    @classmethod
    def median_of(cls, name, samples):
        return cls(name, median(samples), samples)


@dataclass(frozen=True)
class Better:
    """The ratio is the baseline over Cotejo's figure."""

    times: float
    word: str = "faster"

    def ratio(self, value, baseline):
        return baseline / value

    def is_met(self, _value, ratio):
        return None if ratio is None else ratio >= self.times

    def describe(self, _unit):
        return f"{self.times:g}× {self.word}"


@dataclass(frozen=True)
class GrowsAtMost:
    """The ratio is Cotejo's figure over the baseline."""

    times: float

    def ratio(self, value, baseline):
        return value / baseline

    def is_met(self, _value, ratio):
        return ratio <= self.times

    def describe(self, _unit):
        return f"at most {self.times:g}× as much"


@dataclass(frozen=True)
class Under:
    """A baseline is only for information, and the ratio is as for `Better`."""

    limit: float

    ratio = Better.ratio

    def is_met(self, value, _ratio):
        return value < self.limit

    def describe(self, unit):
        return "none" if self == NONE else f"under {self.limit:g} {unit}"


NONE = Under(1)


class NoTarget:
    ratio = Better.ratio

    def is_met(self, _value, _ratio):
        return None

    def describe(self, _unit):
        return "–"


@dataclass(frozen=True)
class Figure:
    work: str
    value: float
    unit: str
    target: Better | GrowsAtMost | Under | NoTarget
    baseline: Baseline | None = None
    samples: list[float] = field(default_factory=list)
    # What Cotejo was found to have done.
    counted: dict[str, int] = field(default_factory=dict)

    @property
    def ratio(self):
        if self.baseline is None or self.baseline.value is None:
            return None
        return self.target.ratio(self.value, self.baseline.value)

    @property
    def is_met(self):
        """None without a target, or if it depends on a peer that was left out."""
        return self.target.is_met(self.value, self.ratio)


def table(figures):
    rows = [_HEADINGS, ["---"] * len(_HEADINGS), *map(_cells, figures)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _cells(figure):
    compared = figure.baseline.name if figure.baseline else "–"
    if figure.ratio is not None:
        compared += f": {_amount(figure.baseline.value, figure.unit)}"
    return (
        figure.work,
        _amount(figure.value, figure.unit),
        compared,
        "–" if figure.ratio is None else f"{figure.ratio:.2f}×",
        figure.target.describe(figure.unit),
        {True: "met", False: "**missed**", None: "not compared"}[figure.is_met],
    )


def _amount(value, unit):
    decimals = 0 if value >= 100 or isinstance(value, int) else 1 if value >= 10 else 2
    return f"{value:,.{decimals}f} {unit}".strip()
