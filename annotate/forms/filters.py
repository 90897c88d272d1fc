"""Filters, which live in the URL."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.domain.documents import search
from annotate.models import Document, Project, Run
from extraction.judging.assessment import Note
from extraction.judging.causes import CAUSES, STEPS
from extraction.judging.paired import Change

Choices = Mapping[str, Iterable[tuple[Any, Any]]]


class FilterForm(forms.Form):
    def __init__(self, query: QueryDict, choices: Choices) -> None:
        super().__init__(query)
        for name, options in choices.items():
            self.fields[name].widget = forms.Select(choices=[("", _("any")), *options])

    @property
    def wanted(self) -> dict[str, str]:
        """A filter that cannot be read is dropped, and the form shows why."""
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}


def _filter(label: Any) -> forms.CharField:
    return forms.CharField(label=label, required=False, max_length=200, strip=False)


def _families(project: Project) -> list[tuple[str, str]]:
    return [(family, family) for family in search.families(project)]


class DocumentFilters(FilterForm):
    search = forms.CharField(
        label=_("Id or text"), required=False, max_length=200, widget=forms.SearchInput
    )
    stage = _filter(_("Stage"))
    family = _filter(_("Family"))
    split = _filter(_("Split"))
    annotator = _filter(_("Annotator"))
    field = _filter(_("Disagreed on"))
    pilot = _filter(_("Pilot"))

    def __init__(self, query: QueryDict, project: Project) -> None:
        stages = [*Document.Stage.choices, (search.STRANDED, _("nobody left to answer"))]
        fields = [(field.name, field.label) for field in project.contract.fields]
        splits = Document.Split.choices
        choices: Choices = {
            "stage": stages,
            "family": _families(project),
            "split": splits,
            "pilot": [(pilot.number, pilot.number) for pilot in project.pilots.order_by("pk")],
            "annotator": [(name, name) for name in search.annotators(project)],
            "field": fields,
        }
        super().__init__(query, choices)


class VerdictFilters(FilterForm):
    result = _filter(_("Result"))
    step = _filter(_("Step"))
    cause = _filter(_("Cause"))
    field = _filter(_("Wrong field"))
    missed = _filter(_("Misses a value of"))
    family = _filter(_("Family"))
    check = _filter(_("Failed check"))
    note = _filter(_("Nearly right"))
    sample = _filter(_("Random sample"))
    review = _filter(_("Review"))

    def __init__(self, query: QueryDict, run: Run) -> None:
        contract = run.version.contract
        fields = {field.path: field.label for field in contract.fields}
        sizes = {size: size for size in ("10", "20", "50", "100")}
        choices: Choices = {
            "result": [
                ("right", _("right")),
                ("right_after_review", _("right after review")),
                ("failed", _("failed")),
                ("syntax", _("passed syntax")),
                ("schema", _("passed schema")),
            ],
            "step": [(name, step.label) for name, step in STEPS.items()],
            "cause": [(name, cause.label) for name, cause in CAUSES.items()],
            "field": _including(query.get("field"), fields),
            # Only a report's link sets it, so it is offered only then.
            "missed": _including(query.get("missed"), {}),
            "family": _families(run.project),
            "check": [(check.name, check.name) for check in contract.checks],
            "note": [
                (Note.RIGHT_INFORMATION, _("right information, wrong form")),
                (Note.RIGHT_WITH_REPAIR, _("right with repair")),
                (Note.FORMAT_ONLY, _("only punctuation or format")),
                ("format", _("a field’s punctuation or format")),
            ],
            "sample": _including(query.get("sample"), sizes),
            "review": [
                ("unreviewed", _("not reviewed")),
                ("reviewed", _("reviewed")),
                ("overruled", _("overruled")),
            ],
        }
        super().__init__(query, choices)


class ChangeFilters(FilterForm):
    change = _filter(_("Result"))
    field = _filter(_("Field"))
    aspect = _filter(_("Judged on"))
    family = _filter(_("Family"))

    def __init__(self, query: QueryDict, run: Run) -> None:
        choices: Choices = {
            "change": [
                (Change.ONLY_B, _("fixed")),
                (Change.ONLY_A, _("broken")),
                ("changed", _("fixed or broken")),
                (Change.BOTH, _("right in both")),
                (Change.NEITHER, _("wrong in both")),
                ("in_a", _("right in the first")),
                ("in_b", _("right in the second")),
            ],
            "field": [(field.name, field.label) for field in run.version.contract.fields],
            "aspect": [("form", _("meeting the contract"))],
            "family": _families(run.project),
        }
        super().__init__(query, choices)


def _including(linked: str | None, options: Mapping[str, str]) -> Iterable[tuple[str, str]]:
    """A report can link to a part of a field, which the contract's top level does not list."""
    return ({linked: linked, **options} if linked else options).items()
