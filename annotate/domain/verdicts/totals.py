"""Verdicts that count as one cluster, added up as far as intervals need them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from extraction.verdicts.document_tally import Outcome
from extraction.verdicts.report import RunReport
from extraction.verdicts.value_tally import add_counts

# The columns of a verdict that its total comes from. Without the counts, it has no values.
RESULTS = "syntax", "schema", "fidelity", "family", "reviewed_fidelity"
COUNTS = "value_counts", "row_counts"

_ByPath = Mapping[str, Sequence[int]]


class Total(NamedTuple):
    outcomes: Mapping[Outcome, int] = {}
    # The documents that are right after review.
    reviewed: int = 0
    values: _ByPath = {}
    rows: _ByPath = {}

    @classmethod
    def of(cls, verdict: Mapping[str, Any]) -> "Total":
        *results, is_right = (verdict[column] for column in RESULTS)
        counts = (verdict.get(column, {}) for column in COUNTS)
        return cls({Outcome.of(*results): 1}, int(bool(is_right)), *counts)

    @property
    def size(self) -> int:
        return sum(self.outcomes.values())

    def add_to(self, report: RunReport, times: int) -> None:
        """As a cluster of documents that the report has counted. A negative number takes it out."""
        report.documents.relate(self.outcomes.items(), times)
        for tally, counts in (report.values, self.values), (report.rows, self.rows):
            tally.add({path: (x, y, z) for path, (x, y, z) in counts.items()}, times)

    def to_json(self) -> list[Any]:
        return [[[*outcome, n] for outcome, n in self.outcomes.items()], *self[1:]]

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Total":
        outcomes, *rest = stored
        return cls({Outcome(reached, family): n for reached, family, n in outcomes}, *rest)


def added(parts: Iterable[tuple[Total, int]]) -> Total:
    """Each so many times. What comes to nothing is left out, as it may be an erased document's."""
    outcomes: dict[Outcome, int] = {}
    values: dict[str, tuple[int, int, int]] = {}
    rows: dict[str, tuple[int, int, int]] = {}
    reviewed = 0
    for part, times in parts:
        reviewed += part.reviewed * times
        for outcome, n in part.outcomes.items():
            outcomes[outcome] = outcomes.get(outcome, 0) + n * times
        add_counts(values, part.values.items(), times)
        add_counts(rows, part.rows.items(), times)
    by_path = ({path: n for path, n in sums.items() if any(n)} for sums in (values, rows))
    return Total({outcome: n for outcome, n in outcomes.items() if n}, reviewed, *by_path)
