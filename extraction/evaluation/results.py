"""What `evaluate` and `compare` return."""

from copy import deepcopy
from dataclasses import dataclass

from extraction.jsontext import Json
from extraction.reports.outline import Outline
from extraction.verdicts.comparison import PairedReport
from extraction.verdicts.report import RunReport


@dataclass(frozen=True, repr=False, eq=False)
class _Result:
    title: str
    outline: Outline
    _figures: dict[str, Json]
    # What was assumed, converted or left out while the inputs were read.
    notices: list[str]

    def to_dict(self) -> dict[str, Json]:
        """What the command prints with `--json`."""
        return deepcopy(self._figures)


@dataclass(frozen=True, repr=False, eq=False)
class Report(_Result):
    """One run's figures. `to_dict`, `wrong_values` and `notices` are public."""

    run: RunReport


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(_Result):
    """What a second run fixed and broke. `to_dict` and `notices` are public."""

    paired: PairedReport
