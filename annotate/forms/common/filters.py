"""Filters, which live in the URL."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotate.domain.documents import search
from annotate.models import Project

ANY = "", _("any")


class FilterForm(forms.Form):
    def add(self, name: str, label: Any, options: Iterable[tuple[Any, Any]]) -> None:
        """A menu. An address may also hold a value that it does not list."""
        menu = forms.Select(choices=[ANY, *options])
        self.fields[name] = forms.CharField(
            label=label, required=False, max_length=200, strip=False, widget=menu
        )

    def add_family(self, project: Project) -> None:
        self.add("family", _("Family"), [(family, family) for family in search.families(project)])

    @property
    def wanted(self) -> dict[str, Any]:
        """A filter that cannot be read is dropped, and the form shows why."""
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}
