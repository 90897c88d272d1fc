"""Each run's figures, for the pages that list runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import QuerySet

from annotate.domain.runs import reports
from annotate.domain.verdicts import related, runs, sums
from annotate.domain.verdicts.waiting import Waiting
from annotate.models import Plan, Project, Run
from extraction.reports.phrases import interval_heading
from extraction.statistics import Rate
from extraction.verdicts.document_tally import DocumentTally
from extraction.verdicts.report import RunReport

_MAX_HEADLINES = 5
# Intervals need the verdicts on repeated texts. With more, a page comes first without them.
_MAX_VERDICTS_READ = 2000

_Figures = TypeVar("_Figures")


@dataclass(frozen=True)
class RunList(Generic[_Figures]):
    # Newest first, each with its figures once it is judged.
    rows: list[tuple[Run, _Figures | None]]
    # The end-to-end rates of those, whose intervals are the only ones that a list may show.
    rates: list[Rate]
    has_intervals: bool

    @property
    def is_provisional(self) -> bool:
        return any(rate.bounds for rate in self.rates)

    @property
    def interval_heading(self) -> str:
        return interval_heading(*self.rates)


def headlines(project: Project, *, with_intervals: bool = False) -> RunList[Rate]:
    """The end-to-end rates of the latest runs."""
    latest = _newest_first(project).select_related("release", "plan__job")[:_MAX_HEADLINES]
    waiting = Waiting(project)
    tallies = {run: sums.documents_of(run) for run in latest if _has_figures(run)}
    waits = {run: waiting.of(run) for run in tallies}
    settled = {run: tally for run, tally in tallies.items() if not waits[run]}
    has_intervals = _relate(project, settled, with_intervals)
    rates = {run: tally.rate("end_to_end").pending(waits[run]) for run, tally in tallies.items()}
    return RunList([(run, rates.get(run)) for run in latest], list(rates.values()), has_intervals)


def summaries(project: Project, *, with_intervals: bool = False) -> RunList[RunReport]:
    listed = _newest_first(project).select_related("version", "release", "plan__job")
    waiting = Waiting(project)
    found = {r: reports.without_clusters(r, "values.total") for r in listed if _has_figures(r)}
    for run, report in found.items():
        report.waiting = waiting.of(run)
    settled = {run: report.documents for run, report in found.items() if not report.waiting}
    has_intervals = _relate(project, settled, with_intervals)
    rates = [report.end_to_end for report in found.values()]
    return RunList([(run, found.get(run)) for run in listed], rates, has_intervals)


def _has_figures(run: Run) -> bool:
    """Beside the others, a stopped run would seem to lose on documents that it was never asked."""
    plan = getattr(run, "plan", None)
    is_stopped = not (plan and plan.state == Plan.State.DONE) and runs.is_unfinished(run)
    vars(run)["is_stopped"] = is_stopped
    return not (is_stopped or runs.is_being_judged(run))


def _newest_first(project: Project) -> QuerySet[Run]:
    return runs.without_tries(project).order_by("-pk")


def _relate(project: Project, tallies: Mapping[Run, DocumentTally], at_any_cost: bool) -> bool:
    """Whether it was done. A provisional run is not among these, since it shows bounds."""
    if not tallies:
        return True
    if not at_any_cost and related.has_more_copies(project, _MAX_VERDICTS_READ // len(tallies)):
        return False
    for run, tally in tallies.items():
        for (_figure, family), terms in sums.of_groups(run, "documents.end_to_end").items():
            tally.add_sum("end_to_end", family, terms)
    for run, total, times in related.by_text(project, tallies, with_values=False):
        tallies[run].relate(total.outcomes.items(), times)
    return True
