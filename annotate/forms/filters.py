"""Filters, which live in the URL."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.models import Document, Project
from annotate.reports import documents
from extraction.judging.causes import CAUSES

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
    return [(family, family) for family in documents.families(project)]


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
        stages = [*Document.Stage.choices, (documents.STRANDED, _("nobody left to answer"))]
        fields = [(field.name, field.label) for field in project.contract.fields]
        splits = Document.Split.choices
        choices: Choices = {
            "stage": stages,
            "family": _families(project),
            "split": splits,
            "pilot": [(pilot.number, pilot.number) for pilot in project.pilots.order_by("pk")],
            "annotator": [(name, name) for name in documents.annotators(project)],
            "field": fields,
        }
        super().__init__(query, choices)


class VerdictFilters(FilterForm):
    result = _filter(_("Result"))
    cause = _filter(_("Cause"))
    field = _filter(_("Wrong field"))
    family = _filter(_("Family"))
    check = _filter(_("Failed check"))
    review = _filter(_("Review"))

    def __init__(self, query: QueryDict, project: Project) -> None:
        fields = {field.path: field.label for field in project.contract.fields}
        # A report can link to a part of a field, which the contract's top level does not list.
        if path := query.get("field"):
            fields.setdefault(path, path)
        choices: Choices = {
            "result": [
                ("right", _("right")),
                ("failed", _("failed")),
                ("syntax", _("passed syntax")),
                ("schema", _("passed schema")),
            ],
            "cause": [(name, cause.label) for name, cause in CAUSES.items()],
            "field": fields.items(),
            "family": _families(project),
            "check": [(check.name, check.name) for check in project.contract.checks],
            "review": [
                ("unreviewed", _("not reviewed")),
                ("reviewed", _("reviewed")),
                ("overruled", _("overruled")),
            ],
        }
        super().__init__(query, choices)
