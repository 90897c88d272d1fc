"""A run's figures, automatic and reviewed, and the verdicts behind them."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext as _

from annotate.models import Document, Gold, Job, Output, Project, Review, Run, Variant, Verdict
from annotate.reports import splits, verdict_filters
from annotate.reports.agreement import agreement
from annotate.reports.assessments import STORED, added_up, assessment_of
from extraction.errors import InputError
from extraction.jsontext import Json
from extraction.judging.report import RunReport
from extraction.presenting import run as presenting
from extraction.presenting.outline import Outline
from extraction.statistics import Rate


@dataclass(frozen=True)
class ReviewedReport:
    run: Run
    automatic: RunReport
    # Fidelity, with the overruled fields turned round.
    reviewed_fidelity: Rate
    # A verdict with a field overruled, in this run or another, is not counted as confirmed.
    reviews: Counter[str]
    coverage: Rate
    # Of the automatic passes that someone has reviewed, those that stood.
    audited_passes: Rate
    outside_scope: int
    held_out: int

    @property
    def reviewed_end_to_end(self) -> Rate:
        return Rate(self.reviewed_fidelity.passed, self.automatic.end_to_end.of)

    @property
    def outline(self) -> Outline:
        caveats = [*run_caveats(self.run), *self._scope_caveats()]
        outline = presenting.outline(self.automatic, self.run.version.contract, caveats)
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
        if self.run.release and (
            since := shown(self.run).filter(document__split=splits.TEST).count()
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
            "model": self.run.model_name or None,
            "scripted": self.run.is_scripted,
            "contract_version": self.run.version.number,
            "release": self.run.release.name if self.run.release else None,
            "reviewed": {
                "confirmed": self.reviews[Review.Kind.CONFIRMED],
                "overruled": self.reviews[Review.Kind.OVERRULED],
                "fidelity": self.reviewed_fidelity.to_dict(),
                "end_to_end": self.reviewed_end_to_end.to_dict(),
                "audited_passes": self.audited_passes.to_dict(),
            },
        }


def run_caveats(run: Run) -> list[str]:
    """What holds for every figure of the run, on either split."""
    found = []
    if run.is_scripted:
        found.append(scripted_warning())
    if run.release:
        sentence = _("It is pinned to the release %(name)s, and ignores later changes to the gold.")
        found.append(sentence % {"name": run.release.name})
        if erased := run.release.card.get("erased"):
            found.append(_("Documents erased from that release: %(documents)d.") % erased)
    elif run.version != run.project.version:
        sentence = _(
            "Its outputs were made for version %(number)d of the contract, and are judged by "
            "that version. Fields that have changed since are not scored."
        )
        found.append(sentence % {"number": run.version.number})
    return found


def scripted_warning() -> str:
    return _("This run is scripted: no model answered, so it measures no model.")


def without_tries(project: Project) -> QuerySet[Run]:
    """A try on one document measures nothing, so it is not listed, compared or given a vote."""
    return project.runs.filter(Q(plan__isnull=True) | Q(plan__try_of=""))


def outputs(run: Run) -> QuerySet[Output]:
    return Output.objects.filter(batch__run=run)


def is_in_scope(run: Run) -> Q:
    if run.scope == Run.Scope.LISTED:
        is_asked = Exists(run.trials.filter(document=OuterRef("pk")))
        return Q(is_asked) | Q(Exists(outputs(run).filter(key=OuterRef("key"))))
    if run.scope == Run.Scope.ALL:
        return Q()
    if run.release:
        return Q(pk__in=run.release.rows.filter(split=run.scope).values("document"))
    return Q(split=run.scope)


def references(run: Run, documents: QuerySet[Document]) -> QuerySet[Gold]:
    """The gold that the run is scored against, for these documents."""
    holders = run.release.rows.filter(document__in=documents) if run.release else documents
    return Gold.objects.filter(pk__in=holders.values("gold"))


def documents(run: Run) -> QuerySet[Document]:
    return Document.objects.filter(is_in_scope(run), project=run.project_id)


def shown(run: Run) -> QuerySet[Verdict, Any]:
    """The development split's verdicts, with the families that a pinned run's release froze."""
    found = run.verdicts.exclude(splits.is_held_out(run, "document"))
    if run.release is None:
        return found.annotate(family=F("document__family"))
    row = run.release.rows.filter(document=OuterRef("document"))
    return found.annotate(family=Subquery(row.values("family")))


def verdicts(run: Run, **filters: str) -> QuerySet[Verdict]:
    """Those that may be listed: none of a document that has been held out since a release."""
    listed = shown(run).exclude(document__split=splits.TEST)
    return verdict_filters.narrow(listed, **filters).order_by("document_id")


def is_being_judged(run: Run) -> bool:
    """Until this is over, the figures would leave documents out, or hold stale verdicts."""
    is_asking = Q(run__plan__job__state__in=[Job.State.QUEUED, Job.State.RUNNING])
    if run.batches.filter(Q(is_settled=False) | is_asking).exists():
        return True
    earlier = run.project.versions.filter(number__lt=run.version.number)
    return run.release_id is None and Document.objects.filter(version__in=earlier).exists()


def require_judged(run: Run) -> None:
    if is_being_judged(run):
        raise InputError(_("The run is still being judged. Try again when that is over."))


def task_status(run: Run) -> str | None:
    if run.release:
        frozen: str | None = run.release.card["agreement"]["status"]
        return frozen
    return agreement(run.project, run.version).status


def report(run: Run) -> ReviewedReport:
    automatic = RunReport(repair=run.repair, task_status=task_status(run))
    reviewed, coverage, audited = Rate(), Rate(), Rate()
    reviews: Counter[str] = Counter()
    groups = shown(run).values(
        *STORED,
        "family",
        "reviewed_fidelity",
        is_reviewed=Q(review__isnull=False),
        is_overruled=~Q(overruled={}),
    )
    for row in groups.annotate(count=Count("pk")).order_by("family"):
        count = row["count"]
        automatic.add(assessment_of(row), row["family"], count)
        reviewed = reviewed.plus(row["reviewed_fidelity"], count)
        coverage = coverage.plus(bool(row["is_reviewed"]), count)
        if row["is_overruled"] or row["is_reviewed"]:
            reviews[Review.Kind.OVERRULED if row["is_overruled"] else Review.Kind.CONFIRMED] += (
                count
            )
            audited = audited.plus(row["reviewed_fidelity"] if row["fidelity"] else None, count)
    in_scope = documents(run).count()
    held_out = documents(run).filter(splits.is_held_out(run)).count()
    automatic.left_out = in_scope - held_out - automatic.end_to_end.of
    automatic.unreferenced = _unreferenced(run).count()
    outside_scope = run.project.documents.count() - in_scope
    return ReviewedReport(
        run, automatic, reviewed, reviews, coverage, audited, outside_scope, held_out
    )


def _unreferenced(run: Run) -> QuerySet[Output]:
    with_gold = references(run, run.project.documents.all()).values("document__key")
    variants = Variant.objects.filter(document__project=run.project_id).values("key")
    return outputs(run).exclude(key__in=with_gold).exclude(key__in=variants)


def headlines(project: Project) -> list[tuple[Run, Rate | None]]:
    """Each run, newest first, with its end-to-end rate once it is judged."""

    def rate(run: Run) -> Rate:
        counts = shown(run).aggregate(passed=Count("pk", filter=Q(fidelity=True)), of=Count("pk"))
        return Rate(**counts)

    newest_first = without_tries(project).select_related("release").order_by("-pk")
    return [(run, None if is_being_judged(run) else rate(run)) for run in newest_first]


def summaries(project: Project) -> list[tuple[Run, RunReport | None]]:
    """Each run, newest first, with its figures once it is judged."""
    newest_first = without_tries(project).select_related("release", "plan__job").order_by("-pk")
    return [(run, None if is_being_judged(run) else added_up(shown(run))) for run in newest_first]
