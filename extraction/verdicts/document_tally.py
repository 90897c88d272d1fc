"""Add up whole documents, by how far each got and by the cluster that it is in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from extraction.statistics import ClusterSums, Rate
from extraction.verdicts.clusters import Cluster


class Outcome(NamedTuple):
    # How many of the three verdicts the document passed.
    reached: int
    family: str = ""

    # A few outcomes make up all, and shared ones are quicker to make and to pickle.
    @classmethod
    @lru_cache(maxsize=1024)
    def of(
        cls, syntax: bool, schema: bool | None, fidelity: bool | None, family: str = ""
    ) -> "Outcome":
        return cls((syntax, schema, fidelity).count(True), family)

    @property
    def conforms(self) -> bool:
        return self.reached >= 2

    @property
    def passes(self) -> bool:
        return self.reached == 3


# Documents: each outcome, and how many have it.
Outcomes = Iterable[tuple[Outcome, int]]
# A rate's name and, if it is of one family, that family's.
_Figure = tuple[str, str]


class DocumentTally:
    def __init__(self) -> None:
        self._all: Counter[Outcome] = Counter()
        self._related: Counter[tuple[Cluster, Outcome]] = Counter()
        self._joined: dict[_Figure, ClusterSums] = defaultdict(ClusterSums)

    def add(self, outcome: Outcome, count: int = 1, cluster: Cluster = None) -> None:
        vars(self).pop("_rates", None)
        self._all[outcome] += count
        if cluster is not None:
            self._related[cluster, outcome] += count

    def relate(self, members: Outcomes, times: int) -> None:
        """Join documents that were added on their own, in `times` clusters that are all alike."""
        vars(self).pop("_rates", None)
        _join(self._joined, members, times)

    def sums(self) -> Iterator[tuple[str, str, ClusterSums]]:
        """Of the clusters that `relate` made, each with its rate's name and its family."""
        return ((*figure, terms) for figure, terms in self._joined.items())

    def add_sum(self, name: str, family: str, terms: Iterable[int]) -> None:
        """One of another tally's `sums`."""
        vars(self).pop("_rates", None)
        self._joined[name, family] = self._joined[name, family].plus(terms)

    def update(self, other: "DocumentTally") -> None:
        vars(self).pop("_rates", None)
        self._all.update(other._all)
        self._related.update(other._related)
        for entry in other.sums():
            self.add_sum(*entry)

    def rate(self, name: str) -> Rate:
        """One of `DOCUMENT_RATES`."""
        return self._rates.get((name, ""), Rate())

    @property
    def families(self) -> dict[str, Rate]:
        return {family: rate for (_name, family), rate in self._rates.items() if family}

    @cached_property
    def _rates(self) -> dict[_Figure, Rate]:
        members: dict[Cluster, list[tuple[Outcome, int]]] = defaultdict(list)
        for (cluster, outcome), count in self._related.items():
            members[cluster].append((outcome, count))
        clusters = defaultdict(ClusterSums, self._joined)
        for alike, times in Counter(map(tuple, members.values())).items():
            _join(clusters, alike, times)
        totals = _counted(self._all.items())
        return {figure: Rate(*pair).among(clusters[figure]) for figure, pair in totals.items()}


def _join(clusters: dict[_Figure, ClusterSums], members: Outcomes, times: int) -> None:
    for figure, pair in _counted(members).items():
        clusters[figure] = clusters[figure].with_cluster(*pair, times)


def _counted(documents: Outcomes) -> dict[_Figure, tuple[int, int]]:
    """For each figure, how many of these passed, and of how many."""
    found: dict[_Figure, tuple[int, int]] = {}
    for outcome, count in documents:
        for figure, has_passed in _results(outcome):
            passed, of = found.get(figure, (0, 0))
            found[figure] = passed + has_passed * count, of + count
    return found


def _results(outcome: Outcome) -> Iterator[tuple[_Figure, bool]]:
    for earlier, name in enumerate(("syntax", "schema", "fidelity")[: outcome.reached + 1]):
        yield (name, ""), outcome.reached > earlier
    for family in {"", outcome.family}:
        yield ("end_to_end", family), outcome.passes
