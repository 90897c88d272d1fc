"""Filters, which live in the URL."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.domain.documents import search
from annotate.models import Project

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


def filter_field(label: Any) -> forms.CharField:
    return forms.CharField(label=label, required=False, max_length=200, strip=False)


def family_choices(project: Project) -> list[tuple[str, str]]:
    return [(family, family) for family in search.families(project)]
