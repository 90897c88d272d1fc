"""Score a run on the held-out split. Every scoring is saved, and only saved totals are shown."""

from copy import deepcopy
from dataclasses import dataclass, replace

from django.db.models import Case, Count, F, QuerySet, Value, When
from django.utils.translation import gettext as _

from annotate.db.lookups import one_of
from annotate.db.transactions import write_transaction
from annotate.domain import counts
from annotate.domain.documents import splits
from annotate.domain.runs import reports
from annotate.domain.verdicts import related, runs
from annotate.domain.verdicts.assessments import STORED, added_up
from annotate.domain.verdicts.waiting import Waiting
from annotate.models import Membership, Opening, Project, Run, Scoring, Verdict
from extraction import jsontext
from extraction.errors import InputError
from extraction.jsontext import Json
from extraction.reports import advice, run_report
from extraction.reports.outline import Outline
from extraction.verdicts.report import RunReport
from extraction.verdicts.scores import Totals

_SEEN, _UNSEEN = "seen", "unseen"


@dataclass(frozen=True)
class HeldOutReport:
    scoring: Scoring
    unseen_totals: dict[str, Json]
    # Scoring again would give the same totals.
    is_current: bool
    # By all of the project's runs: every look wears the same documents out.
    times_scored: int
    # Of the seen documents, those whose answers and verdicts are still sealed.
    only_text_seen: int = 0

    @property
    def totals(self) -> Totals:
        return Totals.from_dict(self.scoring.totals)

    @property
    def outline(self) -> Outline:
        whole, unseen = self.totals, Totals.from_dict(self.unseen_totals)
        seen = whole.end_to_end.of - unseen.end_to_end.of
        on_unseen = replace(run_report.rates(unseen), title=_("On the documents nobody has seen"))
        return Outline(
            run_report.headline(whole.end_to_end),
            [*advice.provisional(whole), *self._caveats(seen)],
            run_report.rates(whole),
            tables=[on_unseen] if seen and unseen.end_to_end.of else [],
            second_headline=run_report.values_headline(whole.values),
        )

    def _caveats(self, seen: int) -> list[str]:
        terms = self.scoring.terms
        sentence = _("Times that the held-out split has been scored, by any run: %(count)d.")
        found = [sentence % {"count": self.times_scored}]
        if self.times_scored > 1:
            found[0] += " " + _("Choosing the best of several scores flatters it.")
        if seen:
            sentence = _("Documents that have been seen: %(count)d of %(of)d.")
            found.append(sentence % {"count": seen, "of": self.scoring.totals["documents"]})
        if self.only_text_seen:
            sentence = _(
                "Of those, only the text was seen on %(count)d, as when it is exported for a model "
                "to answer. That flatters the score only if someone tuned the prompt on it."
            )
            found.append(sentence % {"count": self.only_text_seen})
        if "f1" not in self.scoring.totals:
            found.append(
                _(
                    "An earlier version of Cotejo made this scoring. It counted no value of an "
                    "output that broke the schema, and kept no interval for values."
                )
            )
        elif not self.is_current:
            found.append(_("The gold, the run or the split has changed since this scoring."))
        if terms["outside_scope"]:
            sentence = _("Held-out documents that this run does not cover: %(outside_scope)d.")
            found.append(sentence % terms)
        if terms["release"]:
            found.append(_("It was scored against the release %(release)s.") % terms)
        if terms["scripted"]:
            found.append(_(reports.SCRIPTED_WARNING))
        if not self.scoring.run.has_raw_text:
            found.append(_(reports.SYNTAX_WARNING))
        contract = self.scoring.run.version.contract
        then = RunReport(
            contract.root, terms["repair"], terms["task_status"], left_out=terms["left_out"]
        )
        return [*found, *advice.caveats(then, contract)]

    def to_dict(self) -> dict[str, Json]:
        unseen = Totals.from_dict(self.unseen_totals).to_dict()
        more = {"times_scored": self.times_scored, "unseen": unseen}
        more["only_text_seen"] = self.only_text_seen
        return {**self.totals.to_dict(), "split": splits.TEST.value, **self.scoring.terms, **more}


def scoring_terms(run: Run, scored: int) -> dict[str, Json]:
    """What a scoring must be read with, however the run is changed later."""
    covered = runs.count_documents(run, splits.is_held_out(run))
    return {
        "repair": run.repair,
        "scripted": run.is_scripted,
        "contract_version": run.version.number,
        "release": run.release.name if run.release else None,
        "task_status": reports.task_status(run),
        "left_out": covered - scored - runs.count_drawn(run, splits.TEST),
        "outside_scope": run.project.documents.filter(splits.is_held_out(run)).count() - covered,
    }


def verdicts(run: Run) -> QuerySet[Verdict]:
    """Never to be shown one by one, unless the document has been opened."""
    return run.verdicts.filter(split=splits.TEST)


def totals(run: Run) -> tuple[dict[str, Json], dict[str, Json], int]:
    """On every held-out document, on the unseen ones, and how many were seen as text alone."""
    seen = splits.seen(splits.for_splitting(run.project.documents.all()))
    spent = seen.keys() & set(verdicts(run).values_list("document", flat=True))
    only_text = sum(seen[pk] == Opening.Extent.TEXT for pk in spent)
    sight = Case(When(one_of(F("document"), spent), then=Value(_SEEN)), default=Value(_UNSEEN))
    found = verdicts(run).annotate(sight=sight)
    groups = list(found.values(*STORED, "sight").annotate(amount=Count("pk")))
    waiting = Waiting(run.project).of(run, split=splits.TEST)

    def over(*sights: str) -> dict[str, Json]:
        added = added_up(run, (row for row in groups if row["sight"] in sights))
        for total, times in related.among(run.project, found.filter(sight__in=sights)):
            total.add_to(added, times)
        added.waiting = waiting
        return added.totals.to_dict()

    whole = over(_SEEN, _UNSEEN)
    return whole, over(_UNSEEN) if spent else deepcopy(whole), only_text


def scorings(project: Project) -> QuerySet[Scoring]:
    found = Scoring.objects.filter(run__project=project)
    return found.select_related("run", "member__user").order_by("-pk")


def report(run: Run) -> HeldOutReport | None:
    """None until the run has been scored. New totals are never shown without a new scoring."""
    scoring = scorings(run.project).filter(run=run).first()
    if scoring is None:
        return None
    whole, unseen, only_text = totals(run)
    is_same = jsontext.dumps(whole) == jsontext.dumps(scoring.totals)
    is_current = is_same and not runs.is_being_judged(run)
    shown = unseen if is_current else scoring.unseen_totals
    times = scorings(run.project).count()
    return HeldOutReport(scoring, shown, is_current, times, only_text if is_current else 0)


def obstacle(run: Run) -> str:
    """Why a scoring would spend a look at the split and say nothing of the model, if it would."""
    if runs.is_unfinished(run):
        return _("This run has not finished. Resume it, and score it when it is done.")
    held_out = counts.of_verdicts(run).filter(split=splits.TEST).by("has_output")
    if not held_out:
        return _("This run covers no held-out document that has gold.")
    if True not in held_out:
        return _("This run has no output for any held-out document. Add those outputs first.")
    return ""


def score(manager: Membership | None, run: Run) -> HeldOutReport:
    """`manager` is None on the command line."""
    runs.require_judged(run)
    if reason := obstacle(run):
        raise InputError(reason)
    whole, unseen, only_text = totals(run)
    terms = scoring_terms(run, whole["documents"])
    with write_transaction():
        scoring = Scoring.objects.create(
            run=run, member=manager, totals=whole, unseen_totals=unseen, terms=terms
        )
    return HeldOutReport(scoring, unseen, True, scorings(run.project).count(), only_text)
