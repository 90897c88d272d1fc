"""Add up the values of many documents, in the sums that an interval needs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from operator import add
from typing import TypeVar

from extraction.contract.fields import Field
from extraction.contract.paths import parents_of
from extraction.statistics import ClusteredRate
from extraction.verdicts.clusters import Cluster
from extraction.verdicts.scores import Scores
from extraction.verdicts.value_counts import added

# Documents wait to be summed because many have the same counts. This bounds their memory.
_MAX_WAITING_COUNTS = 50_000

# A `ValueCount`, or its plain numbers, which are quicker to make.
_Count = tuple[int, int, int]
_Counts = tuple[tuple[str, _Count], ...]
# The arguments of `ClusteredRate.of_sums`: for precision, then for recall, then for F1.
_Sums = tuple[int, ...]
_NO_SUMS: _Sums = (0,) * 18

_Key = TypeVar("_Key")


@dataclass
class _SumsByPath:
    total: _Sums = _NO_SUMS
    own: dict[str, _Sums] = field(default_factory=dict)
    # What a parent's parts add to its own sums.
    parts: dict[str, _Sums] = field(default_factory=dict)

    def plus(self, other: "_SumsByPath") -> "_SumsByPath":
        return _SumsByPath(
            _plus(self.total, other.total),
            _plus_by_path(self.own, other.own.items()),
            _plus_by_path(self.parts, other.parts.items()),
        )


class ValueTally:
    """The order in which documents come makes no difference, and a negative count takes one out."""

    def __init__(self, root: Field) -> None:
        self.root = root
        self._summed = _SumsByPath()
        self._waiting: Counter[_Counts] = Counter()
        self._related: dict[Cluster, dict[str, _Count]] = {}
        # See `relate_totals`: each cluster's total, and those of the documents in them.
        self._joined: dict[Cluster, _Count] = {}
        self._apart: Counter[_Count] = Counter()

    def __getstate__(self) -> dict[str, object]:
        """It goes to another process only to `update` a tally there, which has the contract."""
        return {name: value for name, value in vars(self).items() if name != "root"}

    def __deepcopy__(self, _memo: object) -> "ValueTally":
        copy = ValueTally(self.root)
        copy.update(self)
        return copy

    def add(self, counts: Mapping[str, _Count], times: int = 1, cluster: Cluster = None) -> None:
        if not counts:
            return
        vars(self).pop("_scores", None)
        if cluster is None:
            self._waiting[tuple(counts.items())] += times
            if len(self._waiting) * len(counts) > _MAX_WAITING_COUNTS:
                self._summed = self._summed.plus(_sums_of(self.root, self._waiting.items()))
                self._waiting.clear()
        else:
            add_counts(self._related.setdefault(cluster, {}), counts.items(), times)

    def relate_totals(self, documents: Sequence[tuple[Cluster, Sequence[int]]], times: int) -> None:
        """Join documents that were added on their own, as far as `total` goes."""
        vars(self).pop("_scores", None)
        add_counts(self._joined, documents, times)
        for count, amount in Counter([(x, y, z) for _cluster, (x, y, z) in documents]).items():
            self._apart[count] += amount * times

    def update(self, other: "ValueTally") -> None:
        vars(self).pop("_scores", None)
        waiting = _sums_of(self.root, other._waiting.items())
        self._summed = self._summed.plus(other._summed).plus(waiting)
        for cluster, counts in other._related.items():
            self.add(counts, cluster=cluster)
        add_counts(self._joined, other._joined.items(), 1)
        self._apart.update(other._apart)

    def sums(self) -> Iterator[tuple[str, str, _Sums]]:
        """Each with its kind and its path. It leaves out what was added with a cluster."""
        sums = self._summed.plus(_sums_of(self.root, self._waiting.items()))
        yield "total", "", sums.total
        for kind in "own", "parts":
            yield from ((kind, path, terms) for path, terms in getattr(sums, kind).items())

    def add_sum(self, kind: str, path: str, terms: _Sums) -> None:
        """One of another tally's `sums`."""
        vars(self).pop("_scores", None)
        if kind == "total":
            self._summed.total = _plus(self._summed.total, terms)
        else:
            by_path = getattr(self._summed, kind)
            by_path[path] = _plus(by_path.get(path, _NO_SUMS), terms)

    @property
    def total(self) -> Scores:
        return self._scores[0]

    @property
    def fields(self) -> dict[str, Scores]:
        """Each value is under one path."""
        return self._scores[1]

    @property
    def parents(self) -> dict[str, Scores]:
        """Each object and list, with every value inside it."""
        return self._scores[2]

    @cached_property
    def _scores(self) -> tuple[Scores, dict[str, Scores], dict[str, Scores]]:
        clusters = ((tuple(counts.items()), 1) for counts in self._related.values())
        sums = self._summed.plus(_sums_of(self.root, self._waiting.items())).plus(
            _sums_of(self.root, clusters)
        )
        parents = ((p, _plus(parts, sums.own.get(p, _NO_SUMS))) for p, parts in sums.parts.items())
        joined = Counter(self._joined.values())
        joined.subtract(self._apart)
        return (
            _scores_of(_plus(sums.total, _total_of(joined))),
            {path: _scores_of(own) for path, own in sums.own.items()},
            {path: _scores_of(whole) for path, whole in parents},
        )


def _sums_of(root: Field, clusters: Iterable[tuple[_Counts, int]]) -> _SumsByPath:
    totals: Counter[_Count] = Counter()
    own: Counter[tuple[str, _Count]] = Counter()
    parts: Counter[tuple[str, _Count]] = Counter()
    by_times: dict[int, list[_Counts]] = defaultdict(list)
    for counts, times in clusters:
        by_times[times].append(counts)
        paths, each = zip(*counts, strict=True)
        totals[added(each)] += times
        for parent, plain, inner in _parents(root, paths):
            # An output can give a plain value where the reference has an object or a list.
            if plain is not None:
                parts[parent, each[plain]] -= times
            parts[parent, added([each[at] for at in inner])] += times
    for times, alike in by_times.items():
        for item, amount in Counter(chain.from_iterable(alike)).items():
            own[item] += amount * times
    by_own, by_parts = (
        _plus_by_path({}, ((path, _terms(count, times)) for (path, count), times in found.items()))
        for found in (own, parts)
    )
    return _SumsByPath(_total_of(totals), by_own, by_parts)


@lru_cache(maxsize=256)
def _parents(root: Field, paths: tuple[str, ...]) -> list[tuple[str, int | None, list[int]]]:
    """Each with its own place among the paths, and the places of that and of all inside it."""
    inside: dict[str, list[int]] = defaultdict(list)
    for at, path in enumerate(paths):
        for parent in parents_of(root, path):
            inside[parent].append(at)
    places = {path: at for at, path in enumerate(paths)}
    return [
        (parent, places.get(parent), [*inner, places[parent]] if parent in places else inner)
        for parent, inner in inside.items()
    ]


def _total_of(counts: Counter[_Count]) -> _Sums:
    terms = (_terms(count, times) for count, times in counts.items())
    return tuple(map(sum, zip(_NO_SUMS, *terms, strict=True)))


def add_counts(
    sums: dict[_Key, _Count], counts: Iterable[tuple[_Key, Sequence[int]]], times: int
) -> None:
    for key, (right, given, expected) in counts:
        x, y, z = sums.get(key, (0, 0, 0))
        sums[key] = x + right * times, y + given * times, z + expected * times


def _terms(count: _Count, times: int) -> _Sums:
    """A cluster that has nothing to count for a rate is not one of that rate's clusters."""
    right, given, expected = count
    pairs = (right, given), (right, expected), (2 * right, given + expected)
    return tuple(term * times for x, m in pairs for term in (m > 0, x, m, x * x, x * m, m * m))


def _plus(first: _Sums, second: _Sums) -> _Sums:
    return tuple(map(add, first, second))


def _plus_by_path(first: dict[str, _Sums], more: Iterable[tuple[str, _Sums]]) -> dict[str, _Sums]:
    found = dict(first)
    for path, sums in more:
        found[path] = _plus(found.get(path, _NO_SUMS), sums)
    return found


def _scores_of(sums: _Sums) -> Scores:
    return Scores(*(ClusteredRate.of_sums(*sums[start : start + 6]) for start in (0, 6, 12)))
