"""The controls for one field in the contract editor."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from extraction import jsontext
from extraction.contract.fields import Field
from extraction.jsontext import Json, display
from extraction.revising.editing import Place
from extraction.revising.settings import FieldSettings, Type, members

_TYPES = {
    Type.TEXT: _("Text"),
    Type.NUMBER: _("Number"),
    Type.INTEGER: _("Whole number"),
    Type.DATE: _("Date"),
    Type.BOOLEAN: _("Yes or no"),
    Type.CHOICE: _("One of a list"),
    Type.GROUP: _("Group of fields"),
    Type.OTHER: _("As in the source"),
}
_COMPARISONS = {
    "": _("As usual for the type"),
    "exact": _("Exactly"),
    "text": _("Ignoring case and spacing"),
    "loose": _("Ignoring punctuation and accents too"),
    "fuzzy": _("Allowing small slips"),
    "date": _("As a date, in any spelling"),
    "amount": _("As an amount, in any spelling"),
}


def lines_field(label: Any, help_text: Any = "", rows: int = 2) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


def lines_of(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split("\n")))))


class EditedForm(forms.Form):
    @property
    def edits(self) -> dict[str, Any]:
        """Only what was changed is applied, so a value that a control cannot spell is kept."""
        changed = {}
        for name, value in self.cleaned_data.items():
            before = self.initial.get(name)
            if isinstance(value, str):
                value, before = (
                    str(text or "").replace("\r\n", "\n").strip() for text in (value, before)
                )
            if value != before:
                changed[name] = value
        return changed


class FieldForm(EditedForm):
    name = forms.CharField(label=_("Name in the JSON"), max_length=100)
    title = forms.CharField(label=_("Label"), required=False)
    several = forms.BooleanField(label=_("Several"), required=False)
    may_be_absent = forms.BooleanField(label=_("May be absent"), required=False)
    description = lines_field(_("Guidance"))
    values = lines_field(_("Options, or usual values"), _("One on each line."))
    compare = forms.ChoiceField(label=_("Compare"), choices=_COMPARISONS.items(), required=False)
    aliases = lines_field(_("Other spellings"), _("On each line: Marseille = Marsella; Marseilles"))
    threshold = forms.DecimalField(
        label=_("Least similarity"), min_value=Decimal("0.01"), max_value=1, widget=forms.TextInput
    )
    tolerance = forms.DecimalField(
        label=_("Tolerance"), min_value=0, max_digits=30, widget=forms.TextInput
    )

    def __init__(self, field: Field, place: Place, prefix: str, posted: QueryDict | None) -> None:
        self.place = place
        self.settings = FieldSettings.of(field)
        spelt = {
            "values": "\n".join(map(display, self.settings.values)),
            "aliases": "\n".join(f"{m} = {'; '.join(s)}" for m, s in self.settings.aliases),
        }
        super().__init__(posted, prefix=prefix, initial=vars(self.settings) | spelt)
        offered = [t for t in Type if t is not Type.OTHER or t is self.settings.type]
        self.fields["type"] = forms.TypedChoiceField(
            label=_("Type"), coerce=Type, choices=[(t.value, _TYPES[t]) for t in offered]
        )
        self.members = forms_for(field, place, prefix, posted)

    def clean_aliases(self) -> str:
        text = str(self.cleaned_data["aliases"])
        if not all(main and spellings for main, spellings in _aliases(text)):
            raise forms.ValidationError(_("On each line: Marseille = Marsella; Marseilles"))
        return text

    @property
    def wanted(self) -> FieldSettings:
        edits = self.edits
        if "values" in edits:
            is_numeric = self.cleaned_data["type"] in (Type.NUMBER, Type.INTEGER)
            known = {display(value): value for value in self.settings.values}
            edits["values"] = tuple(
                known[line] if line in known else _number(line) if is_numeric else line
                for line in lines_of(edits["values"])
            )
        if "aliases" in edits:
            edits["aliases"] = _aliases(edits["aliases"])
        return replace(self.settings, **edits)


def forms_for(
    holder: Field, place: Place, prefix: str, posted: QueryDict | None
) -> list[FieldForm]:
    return [
        FieldForm(field, (*place, name), f"{prefix}_{number}", posted)
        for number, (name, field) in enumerate(members(holder).items())
    ]


def _aliases(text: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
    halves = (line.partition("=") for line in lines_of(text))
    return tuple((m.strip(), tuple(lines_of(s.replace(";", "\n")))) for m, _equals, s in halves)


def _number(text: str) -> Json:
    try:
        return jsontext.loads(text)
    except jsontext.JsonError:
        return text
