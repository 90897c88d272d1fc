"""What people made of a run's verdicts: its failures and its passes apart."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

from django.utils.translation import gettext as _

from annotate.domain.verdicts import runs, verdict_filters
from annotate.models import Review, Run, VerdictCount
from extraction.jsontext import Json
from extraction.reports.outline import Row, Table, Text
from extraction.reports.phrases import counts, percent
from extraction.statistics import ClusterSums, Rate
from extraction.verdicts.review_estimate import MIN_SAMPLE, Estimate, Reviewed, estimate


class _Side(NamedTuple):
    label: str
    # The filter that lists it.
    result: str
    reviewed: Reviewed


@dataclass(frozen=True)
class ReviewFigures:
    passes: Reviewed
    # Only those of fidelity, since nothing else can be overruled.
    failures: Reviewed
    # A verdict with a field overruled, in this run or another, is not counted as confirmed.
    kinds: Counter[str]
    # With the overruled fields turned round. It is a count: people choose what they read.
    end_to_end: Rate

    @property
    def fidelity(self) -> Rate:
        return Rate(self.end_to_end.passed, self.passes.of + self.failures.of)

    @property
    def estimate(self) -> Estimate | None:
        if not self.kinds or self.end_to_end.bounds:
            return None
        return estimate(self.end_to_end, self.passes, self.failures)

    @property
    def sentences(self) -> list[str]:
        if not self.kinds:
            return []
        sentence = _("After review, %(counts)s are right.")
        return [f"{sentence % {'counts': counts(self.end_to_end)}} {self._advice}"]

    @property
    def _advice(self) -> str:
        if found := self.estimate:
            if self.passes.is_whole and self.failures.is_whole:
                sentence = _(
                    "Every verdict that can be overruled was read, so on documents like these "
                    "expect %(low)s to %(high)s."
                )
            else:
                sentence = _(
                    "Going by the random samples, reading every verdict would give about "
                    "%(share)s, and on documents like these expect %(low)s to %(high)s."
                )
            figures = map(percent, (found.share, *found.interval))
            return sentence % dict(zip(("share", "low", "high"), figures, strict=True))
        if self.end_to_end.bounds:
            return _("Do not quote that: it leaves out the documents that wait for gold.")
        if self.failures.is_sampled:
            return _("Do not quote that until a random sample of the passes has been read too.")
        if self.passes.is_sampled:
            return _("Do not quote that until a random sample of the failures has been read too.")
        return _("Do not quote that until random samples of passes and failures have been read.")

    @property
    def table(self) -> Table:
        sides = (
            _Side(_("Judged wrong"), "unfaithful", self.failures),
            _Side(_("Judged right"), "right", self.passes),
        )
        headings = ["", _("Read by a person"), _("Result reversed"), _("Read at random")]
        return Table(
            _("After review"), headings, [_row(side) for side in sides if side.reviewed.of]
        )

    @property
    def samples_to_read(self) -> list[Text]:
        """Each opens the next verdicts of a side's random order."""
        offers = (
            (_("Review random failures"), "unfaithful", self.failures),
            (_("Review random passes"), "right", self.passes),
        )
        found = []
        for label, result, side in offers:
            size = (side.sample.of // MIN_SAMPLE + 1) * MIN_SAMPLE
            if not side.is_whole and size <= verdict_filters.MAX_SAMPLE_SIZE:
                filters = {"result": result, "sample": str(size), "review": "unreviewed"}
                found.append(Text(label, filters))
        return found

    def to_dict(self) -> dict[str, Json]:
        found, passes = self.estimate, self.passes
        is_whole = bool(found) and passes.is_whole and self.failures.is_whole
        end_to_end = self.end_to_end.to_dict()
        upheld = Rate(passes.reviewed - passes.reversed, passes.reviewed)
        return {
            "confirmed": self.kinds[Review.Kind.CONFIRMED],
            "overruled": self.kinds[Review.Kind.OVERRULED],
            "fidelity": _count_alone(self.fidelity),
            "end_to_end": end_to_end if is_whole else _count_alone(self.end_to_end),
            "audited_passes": _count_alone(upheld),
            "failures": self.failures.to_dict(),
            "passes": passes.to_dict(),
            "estimate": found and found.to_dict(),
        }


def measure(
    run: Run, groups: Iterable[VerdictCount], clusters: ClusterSums, waiting: int
) -> ReviewFigures:
    """`clusters` are those of the related documents, by how many are right after review."""
    sides: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    kinds: Counter[str] = Counter()
    right = Rate()
    for alike in groups:
        right = right.plus(bool(alike.reviewed_fidelity), alike.amount)
        if alike.is_overruled or alike.is_reviewed:
            kind = Review.Kind.OVERRULED if alike.is_overruled else Review.Kind.CONFIRMED
            kinds[kind] += alike.amount
        if alike.fidelity is not None:
            side = sides[alike.fidelity]
            side["of"] += alike.amount
            side["reviewed"] += alike.amount * alike.is_reviewed
            if alike.reviewed_fidelity != alike.fidelity:
                side["reversed" if alike.is_reviewed else "carried"] += alike.amount
    passes, failures = (
        _with_sample(run, result, Reviewed(n["of"], n["reviewed"], n["reversed"], n["carried"]))
        for result, n in sides.items()
    )
    return ReviewFigures(passes, failures, kinds, right.among(clusters).pending(waiting))


def _with_sample(run: Run, result: bool, side: Reviewed) -> Reviewed:
    """The sample is the random order up to the first verdict that nobody has read."""
    if side.is_whole:
        return replace(side, sample=Rate(side.reversed, side.of))
    if side.reviewed < MIN_SAMPLE:
        return side
    in_order = verdict_filters.in_random_order(runs.verdicts(run).filter(fidelity=result))
    first = in_order.values_list("is_reviewed", "reviewed_fidelity")[: side.reviewed]
    drawn = [after for _is_read, after in takewhile(lambda row: row[0], first)]
    return replace(side, sample=Rate(len(drawn) - drawn.count(result), len(drawn)))


def _row(side: _Side) -> Row:
    found, listed = side.reviewed, {"result": side.result}
    if found.is_whole:
        sample = _("all")
    else:
        sample = str(found.sample.of) if found.is_sampled else _("too few")
    cells = [
        Text(counts(Rate(found.reviewed, found.of)), listed | {"review": "reviewed"}, "number"),
        Text(str(found.reversed), listed | {"review": "reversed"}, "number"),
        Text(sample, style="number"),
    ]
    return Row(side.label, cells)


def _count_alone(rate: Rate) -> dict[str, Json]:
    return {"passed": rate.passed, "of": rate.of, "interval": None}
