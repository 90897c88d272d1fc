"""Propose the change of contract that a run's verdicts call for. Publishing it scores every run."""

from django.utils.translation import gettext as _

from annotate.domain.contracts import drafts
from annotate.domain.runs import reports
from annotate.domain.runs.inspection import inspect
from annotate.models import Membership, Run, Verdict
from extraction.errors import InputError
from extraction.revisions.looser_comparisons import declared_only, with_alias, with_comparisons


def propose_looser(manager: Membership, run: Run) -> None:
    draft = drafts.current(manager.project).contract
    comparisons = declared_only(draft, reports.without_clusters(run).looser_comparisons)
    if not comparisons:
        raise InputError(_("No field of the contract fails on punctuation or format alone."))
    drafts.save(manager.project, with_comparisons(draft, comparisons))


def propose_alias(manager: Membership, verdict: Verdict, path: str) -> tuple[str, str]:
    """Returns the main name and its new spelling."""
    spellings = next((m.spellings for m in inspect(verdict).results if m.path == path), None)
    if spellings is None:
        raise InputError(_("Only an overruled text, set against one other text, can be an alias."))
    draft = drafts.current(manager.project).contract
    drafts.save(manager.project, with_alias(draft, path, *spellings))
    return spellings
