"""A run's figures, automatic and reviewed."""

from dataclasses import dataclass, replace

from django.db.models import Q
from django.utils.translation import gettext as _

from annotate.db.transactions import one_moment
from annotate.domain import counts
from annotate.domain.agreement.figures import agreement
from annotate.domain.documents import splits, variants
from annotate.domain.model_runs import figures
from annotate.domain.runs import order_tests, review_figures
from annotate.domain.runs.review_figures import ReviewFigures
from annotate.domain.verdicts import groups, related, runs, sums
from annotate.domain.verdicts.waiting import Waiting
from annotate.models import Document, Run
from extraction.jsontext import Json
from extraction.language import N_
from extraction.reports import advice, run_report
from extraction.reports.outline import Outline
from extraction.reports.samples import Samples
from extraction.statistics import ClusterSums
from extraction.verdicts.report import RunReport

SCRIPTED_WARNING = N_("This run is scripted: no model answered, so it measures no model.")
SYNTAX_WARNING = N_("Syntax was not tested: the outputs came as fields, not as the model's text.")


@dataclass(frozen=True)
class ReviewedReport:
    run: Run
    automatic: RunReport
    review: ReviewFigures
    outside_scope: int
    held_out: int
    drawn: int
    samples: Samples | None = None

    @property
    def outline(self) -> Outline:
        caveats = [*run_caveats(self.run), *self._scope_caveats(), *advice.drawn(self.drawn)]
        outline = run_report.outline(
            self.automatic, self.run.version.contract, caveats, self.samples
        )
        if self.held_out and not self.automatic.end_to_end.of:
            return replace(outline, headline=_("Every document of this run is held out"))
        return outline

    def _scope_caveats(self) -> list[str]:
        found = []
        if self.run.scope != Run.Scope.ALL:
            sentence = _("This run is scored on %(scope)s. Documents outside that: %(count)d.")
            scope = self.run.get_scope_display()
            found.append(sentence % {"scope": scope, "count": self.outside_scope})
        if self.held_out:
            sentence = _("Held-out documents, which are scored apart: %(count)d.")
            found.append(sentence % {"count": self.held_out})
        if self.run.release and self.automatic.end_to_end.bounds:
            found.append(
                _(
                    "It stays provisional against this release. Once the disputes are settled, "
                    "make another release and score the run against that."
                )
            )
        if self.run.release and (
            since := runs.shown_counts(self.run).filter(present_split=splits.TEST).total()
        ):
            sentence = _(
                "Documents held out since the release, which are still in these figures: "
                "%(count)d. Pin the run to a newer release to leave them out."
            )
            found.append(sentence % {"count": since})
        return found

    def to_dict(self) -> dict[str, Json]:
        return self.automatic.to_dict() | {
            "scope": self.run.scope,
            "split": Document.Split.DEV.value,
            "held_out": self.held_out,
            "drawn": self.drawn,
            "model": self.run.model_name or None,
            "scripted": self.run.is_scripted,
            "syntax_tested": self.run.has_raw_text,
            "contract_version": self.run.version.number,
            "release": self.run.release.name if self.run.release else None,
            "reviewed": self.review.to_dict(),
        }


def run_caveats(run: Run) -> list[str]:
    """What holds for every figure of the run, on either split."""
    found = []
    if run.is_scripted:
        found.append(_(SCRIPTED_WARNING))
    if not run.has_raw_text:
        found.append(_(SYNTAX_WARNING))
    if run.release:
        sentence = _("It is pinned to the release %(name)s, and ignores later changes to the gold.")
        found.append(sentence % {"name": run.release.name})
        if erased := run.release.card.get("erased"):
            found.append(_("Documents erased from that release: %(documents)d.") % erased)
        if undone := run.release.every_row.filter(document=None).count():
            sentence = _("Documents of that release that an undone import took along: %(count)d.")
            found.append(sentence % {"count": undone})
    elif run.version != run.project.version:
        sentence = _(
            "Its outputs were made for version %(number)d of the contract, and are judged by "
            "that version. Fields that were removed or asked again since are not scored."
        )
        found.append(sentence % {"number": run.version.number})
    return found


def task_status(run: Run) -> str | None:
    if run.release:
        frozen: str | None = run.release.card["agreement"]["status"]
        return frozen
    return agreement(run.project, run.version).status


@one_moment()
def report(run: Run) -> ReviewedReport:
    automatic = sums.add_to(RunReport(run.version.contract.root, run.repair, task_status(run)), run)
    reviewed = _relate(automatic, run)
    automatic.waiting = Waiting(run.project).of(run)
    in_scope = runs.count_documents(run, Q())
    held_out = runs.count_documents(run, splits.is_held_out(run))
    drawn = runs.count_drawn(run)
    automatic.left_out = in_scope - held_out - drawn - automatic.end_to_end.of
    # A run that Cotejo made says more, in its loop's figures.
    if not hasattr(run, "plan") and (unasked := runs.not_asked(run)) is not None:
        automatic.not_asked = runs.shown(run).filter(pk__in=unasked).count()
    automatic.unreferenced = _count_unreferenced(run)
    outside_scope = counts.of_documents(run.project).total() - in_scope
    review = review_figures.measure(run, runs.shown_counts(run), reviewed, automatic.waiting)
    return ReviewedReport(run, automatic, review, outside_scope, held_out, drawn)


def _relate(report: RunReport, run: Run) -> ClusterSums:
    """Returns the clusters' sums for the rate after review."""
    stored = sums.of_groups(run)
    reviewed = ClusterSums(*stored.pop(groups.REVIEWED, ()))
    report.add_sums(stored)
    for _run, total, times in related.by_text(run.project, [run]):
        total.add_to(report, times)
        reviewed = reviewed.with_cluster(total.reviewed, total.size, times)
    return reviewed


def _count_unreferenced(run: Run) -> int:
    """Outputs that are not judged, not a variant's, and not set aside by the run's scope."""
    everything = Run.objects.values_list("output_count", flat=True).get(pk=run.pk)
    judged = counts.of_verdicts(run).filter(has_output=True).total()
    apart = runs.outputs(run).filter(key__in=variants.of_project(run.project).values("key")).count()
    if run.scope in Document.Split.values:
        outside = runs.references(run, run.project.documents.exclude(runs.is_in_scope(run)))
        apart += runs.outputs(run).filter(key__in=outside.values("document__key")).count()
    return everything - judged - apart


def without_clusters(run: Run, *figures: str) -> RunReport:
    """From the running sums alone, so its intervals are not to be shown."""
    return sums.add_to(RunReport(run.version.contract.root), run, *figures)


@dataclass(frozen=True)
class FullReport:
    rates: ReviewedReport
    order: order_tests.OrderReport
    # None for a run whose outputs were uploaded.
    loop: figures.LoopReport | None

    def to_dict(self) -> dict[str, Json]:
        more = {"order": self.order.to_dict(), "loop": self.loop and self.loop.to_dict()}
        return self.rates.to_dict() | more


def full_report(run: Run) -> FullReport:
    return FullReport(report(run), order_tests.order_report(run), figures.report_for(run))
