"""Two runs on the same documents: what the second fixed, and what it broke."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from extraction.contract.fields import Field
from extraction.jsontext import Json
from extraction.statistics import SIGNIFICANCE, Rate, holm, paired_test, rounded
from extraction.verdicts.assessment import Assessment
from extraction.verdicts.clusters import Cluster
from extraction.verdicts.document_tally import Outcome
from extraction.verdicts.gist import Gist
from extraction.verdicts.paired_values import PairedValues
from extraction.verdicts.report import RunReport

_PAIRS_AT_ONCE = 2000

# A document: what each run made of it, its family and its cluster.
Assessed = tuple[Assessment, Assessment, str, Cluster]
Gists = tuple[Gist, Gist, str, Cluster]


class Change(StrEnum):
    """In which of the two runs a document is right."""

    BOTH = "both"
    ONLY_A = "only_a"
    ONLY_B = "only_b"
    NEITHER = "neither"

    @classmethod
    def of(cls, in_a: bool, in_b: bool) -> "Change":
        return (cls.BOTH if in_b else cls.ONLY_A) if in_a else (cls.ONLY_B if in_b else cls.NEITHER)


@dataclass(eq=False)
class Paired:
    both: int = 0
    only_a: int = 0
    only_b: int = 0
    neither: int = 0
    # Documents that have their answers but no gold yet.
    waiting: int = 0
    # What each cluster of related documents gains.
    _related: dict[Cluster, int] = field(default_factory=dict)
    # By gain, the documents that are in those clusters.
    _joined: Counter[int] = field(default_factory=Counter)

    def add(self, in_a: bool, in_b: bool, clusters: Sequence[Cluster], count: int = 1) -> None:
        """A document for each of `clusters`, `count` times."""
        vars(self).pop("_gains", None)
        name = Change.of(in_a, in_b)
        setattr(self, name, getattr(self, name) + len(clusters) * count)
        if in_a != in_b and (related := [each for each in clusters if each is not None]):
            gains, gain = self._related, (in_b - in_a) * count
            self._joined[in_b - in_a] += len(related) * count
            for cluster in related:
                gains[cluster] = gains.get(cluster, 0) + gain

    @property
    def total(self) -> int:
        return self.both + self.only_a + self.only_b + self.neither

    @property
    def a(self) -> Rate:
        return Rate(self.both + self.only_a, self.total)

    @property
    def b(self) -> Rate:
        return Rate(self.both + self.only_b, self.total)

    @property
    def gain(self) -> int:
        return self.only_b - self.only_a

    @property
    def p_value(self) -> float:
        """On the documents that have gold."""
        return paired_test(self._gains)

    @property
    def p_at_worst(self) -> float:
        """If each document that waits were wrong in the leading run alone."""
        if abs(self.gain) <= self.waiting:
            return 1.0
        against = Counter({-1 if self.gain > 0 else 1: self.waiting})
        return max(paired_test(self._gains + against), self.p_value)

    @property
    def is_significant(self) -> bool:
        return self.p_at_worst < SIGNIFICANCE

    @property
    def is_clustered(self) -> bool:
        """Whether related documents make this other than McNemar's test."""
        moved = Counter({gain: times for gain, times in self._gains.items() if gain})
        return moved != Counter({1: self.only_b, -1: self.only_a})

    @cached_property
    def _gains(self) -> Counter[int]:
        """How many clusters have each gain. An unrelated document is a cluster of its own."""
        gains = Counter({1: self.only_b, -1: self.only_a})
        gains.subtract(self._joined)
        gains.update(self._related.values())
        return gains

    def to_dict(self) -> dict[str, Json]:
        counts = {change.value: getattr(self, change) for change in Change}
        return counts | {"p_value": _rounded_p(self.p_value)}


class Part(NamedTuple):
    """A field or a family. It is one of many, so only its adjusted p-value makes a call."""

    paired: Paired
    p_adjusted: float

    @property
    def gain(self) -> int:
        return self.paired.gain

    @property
    def is_significant(self) -> bool:
        return self.p_adjusted < SIGNIFICANCE

    def to_dict(self) -> dict[str, Json]:
        return self.paired.to_dict() | {"p_adjusted": _rounded_p(self.p_adjusted)}


@dataclass
class PairedReport:
    # Each run's own. The intervals of single fields do not allow for clusters, and are not shown.
    a: RunReport
    b: RunReport
    end_to_end: Paired = field(default_factory=Paired)
    values: PairedValues = field(default_factory=PairedValues)
    # Whether the output met the contract.
    form: Paired = field(default_factory=Paired)
    # End to end, with differences of punctuation or format forgiven.
    loosely: Paired = field(default_factory=Paired)
    fields: dict[str, Paired] = field(default_factory=dict)
    families: dict[str, Paired] = field(default_factory=dict)
    # Fields go by the second run's names. These are the first run's, if it has another contract.
    names_in_a: Mapping[str, str] = field(default_factory=dict)
    # Left out, because one of the runs stopped before it came to them.
    not_asked: int = 0
    # The same comparison after review, if a person has overruled anything in it.
    reviewed: "PairedReport | None" = None

    @classmethod
    def over(cls, fields: Iterable[Field], a: RunReport, b: RunReport) -> "PairedReport":
        waiting = max(a.waiting, b.waiting)
        return cls(
            a,
            b,
            end_to_end=Paired(waiting=waiting),
            values=PairedValues(waiting=waiting),
            form=Paired(waiting=waiting),
            fields={field.name: Paired(waiting=waiting) for field in fields},
        )

    @property
    def waiting(self) -> int:
        return self.end_to_end.waiting

    @property
    def readings(self) -> list["PairedReport"]:
        """A run is called better only where all of these show it."""
        return [self, self.reviewed] if self.reviewed else [self]

    def name_in_a(self, name: str) -> str:
        return self.names_in_a.get(name, name)

    def add(self, pairs: Iterable[Assessed], count: int = 1) -> None:
        """A negative `count` takes them out."""
        roots = self.a.values.root, self.b.values.root
        of_a, of_b = map(RunReport, roots)

        def gists() -> Iterator[Gists]:
            for a, b, family, cluster in pairs:
                of_a.add(a, count=count)
                of_b.add(b, count=count)
                yield Gist.of(roots[0], a), Gist.of(roots[1], b), family, cluster

        self.add_gists(gists(), count)
        self.a.add_sums(of_a.sums())
        self.b.add_sums(of_b.sums())

    def add_gists(self, pairs: Iterable[Gists], count: int = 1) -> None:
        """All but each run's `sums`, which a gist cannot give."""
        rest = iter(pairs)
        while chunk := list(islice(rest, _PAIRS_AT_ONCE)):
            self._add_wholes(chunk, count)
            self._add_fields(chunk, count)
            values = [(a.values, b.values, cluster) for a, b, _family, cluster in chunk]
            self.values.add_many(values, count)
            self.a.values.relate_totals([(c, a) for a, _b, c in values if c is not None], count)
            self.b.values.relate_totals([(c, b) for _a, b, c in values if c is not None], count)

    def _add_wholes(self, pairs: Sequence[Gists], count: int) -> None:
        alike: dict[tuple[int, int, bool, bool, str], list[Cluster]] = defaultdict(list)
        for a, b, family, cluster in pairs:
            alike[a.reached, b.reached, a.passes_loosely, b.passes_loosely, family].append(cluster)
        for (reached_a, reached_b, loosely_a, loosely_b, family), clusters in alike.items():
            one, other = Outcome(reached_a, family), Outcome(reached_b, family)
            for cluster, documents in Counter(clusters).items():
                self.a.documents.add(one, documents * count, cluster)
                self.b.documents.add(other, documents * count, cluster)
            self.loosely.add(loosely_a, loosely_b, clusters, count)
            self.end_to_end.add(one.passes, other.passes, clusters, count)
            self.form.add(one.conforms, other.conforms, clusters, count)
            if family:
                paired = self.families.setdefault(family, Paired(waiting=self.waiting))
                paired.add(one.passes, other.passes, clusters, count)

    def _add_fields(self, pairs: Sequence[Gists], count: int) -> None:
        """At a cost that grows with the faults alone."""
        names, in_b = set(self.fields), {self.name_in_a(name): name for name in self.fields}
        untested = Counter[str]()
        fixed, broken, wrong = ({name: list[Cluster]() for name in names} for _ in range(3))
        for a, b, _family, cluster in pairs:
            tested = names
            if a.unlabelled or b.unlabelled:
                tested = names.difference(map(in_b.get, a.unlabelled), b.unlabelled)
                untested.update(names - tested)
            of_a = tested if a.faulty is None else tested.intersection(map(in_b.get, a.faulty))
            of_b = tested if b.faulty is None else tested.intersection(b.faulty)
            for name in of_a:
                (wrong if name in of_b else fixed)[name].append(cluster)
            for name in of_b - of_a:
                broken[name].append(cluster)
        for name, paired in self.fields.items():
            paired.add(False, True, fixed[name], count)
            paired.add(True, False, broken[name], count)
            paired.add(False, False, wrong[name], count)
            others = untested[name] + len(fixed[name]) + len(broken[name]) + len(wrong[name])
            paired.both += (len(pairs) - others) * count

    def parts(self) -> tuple[dict[str, Part], dict[str, Part]]:
        """The fields and the families. A field that no reference labels is not a test."""
        tests = [*self.fields.values(), *self.families.values()]
        adjusted = iter(holm([paired.p_at_worst for paired in tests if paired.total]))
        parts = (Part(paired, next(adjusted) if paired.total else 1.0) for paired in tests)
        return {n: next(parts) for n in self.fields}, {n: next(parts) for n in self.families}

    def to_dict(self) -> dict[str, Json]:
        fields, families = self.parts()
        return self.end_to_end.to_dict() | {
            "documents": self.end_to_end.total,
            "a": self.a.totals.to_dict(),
            "b": self.b.totals.to_dict(),
            "values": self.values.to_dict(),
            "provisional": self._provisional() if self.waiting else None,
            "not_asked": self.not_asked,
            "reviewed": self.reviewed and self.reviewed.to_dict(),
            "winner": {
                "end_to_end": winner(each.end_to_end for each in self.readings),
                "values": winner(each.values for each in self.readings),
            },
            "form": self.form.to_dict(),
            "fields": {name: part.to_dict() for name, part in fields.items()},
            "families": {name: part.to_dict() for name, part in families.items()},
        }

    def _provisional(self) -> dict[str, Json]:
        paired, waiting = self.end_to_end, self.waiting
        ends = paired.gain - waiting, paired.gain + waiting
        return {
            "waiting": waiting,
            "bounds": [rounded(end / (paired.total + waiting)) for end in ends],
            "p_value": _rounded_p(paired.p_at_worst),
            "values_p_value": self.values.p_at_worst,
        }


def winner(tests: Iterable[Paired | PairedValues | Part]) -> str | None:
    """The run, "a" or "b", that every one of the tests shows to be better."""
    calls = {("b" if test.gain > 0 else "a") if test.is_significant else None for test in tests}
    return calls.pop() if len(calls) == 1 else None


def _rounded_p(p: float) -> float:
    return round(p, 6) if p >= 0.001 else float(f"{p:.3g}")
