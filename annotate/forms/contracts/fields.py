"""The controls for one field in the contract editor."""

from dataclasses import replace
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import normalize_newlines
from django.utils.translation import gettext_lazy as _

from extraction.contract.fields import Field
from extraction.contract.size import MAX_LEVELS
from extraction.jsontext import display
from extraction.revisions.origins import Place
from extraction.revisions.settings import AMOUNT, TABLE, FieldSettings, Type, as_shown, members

TYPES = {
    Type.TEXT: _("Text"),
    AMOUNT: _("Amount"),
    Type.NUMBER: _("Number"),
    Type.INTEGER: _("Whole number"),
    Type.DATE: _("Date"),
    Type.BOOLEAN: _("Yes or no"),
    Type.CHOICE: _("One of a list"),
    TABLE: _("Table"),
    Type.GROUP: _("Group of fields"),
    Type.OTHER: _("As in the source"),
}
COMPARISONS = {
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
    """Only what was changed is checked and applied, so what a control cannot spell is kept."""

    def full_clean(self) -> None:
        super().full_clean()
        for name in self._untouched if self.is_bound else ():
            self.errors.pop(name, None)
            self.cleaned_data[name] = self.initial.get(name)

    @property
    def edits(self) -> dict[str, Any]:
        return {
            name: normalize_newlines(value) if type(value) is str else value
            for name, value in self.cleaned_data.items()
            if name not in self._untouched
        }

    @cached_property
    def _untouched(self) -> list[str]:
        return list(filter(self._is_untouched, self.fields))

    def _is_untouched(self, name: str) -> bool:
        widget, before, posted = self.fields[name].widget, self.initial.get(name), self[name].data
        if isinstance(widget, forms.CheckboxInput):
            return bool(before) == bool(posted)
        # Browsers drop the line breaks from a one-line input.
        newline = "\n" if isinstance(widget, forms.Textarea) else ""
        texts = {"" if value is None else str(value) for value in (before, posted)}
        if len(texts) > 1:
            texts = {normalize_newlines(text).replace("\n", newline).strip() for text in texts}
        return len(texts) == 1


class FieldForm(EditedForm):
    name = forms.CharField(label=_("Name in the JSON"), max_length=100)
    title = forms.CharField(label=_("Label"), required=False)
    several = forms.BooleanField(label=_("Several"), required=False)
    may_be_absent = forms.BooleanField(label=_("May be absent"), required=False)
    description = lines_field(_("Guidance"))
    values = lines_field(
        _("Options, or usual values"),
        _("One on each line. Only the type “One of a list” refuses other values."),
    )
    compare = forms.ChoiceField(label=_("Compare"), choices=COMPARISONS.items(), required=False)
    aliases = lines_field(_("Other spellings"), _("On each line: Marseille = Marsella; Marseilles"))
    threshold = forms.DecimalField(
        label=_("Minimum similarity"),
        help_text=_("Up to 1. At 0.9, one letter in ten may differ."),
        min_value=Decimal("0.01"),
        max_value=1,
        widget=forms.TextInput,
    )
    tolerance = forms.DecimalField(
        label=_("Tolerance"),
        help_text=_("How far apart two numbers may be."),
        min_value=0,
        max_digits=30,
        widget=forms.TextInput,
    )

    def __init__(self, field: Field, place: Place, prefix: str, posted: QueryDict | None) -> None:
        self.place = place
        self.settings = FieldSettings.of(field)
        spelt = {
            "values": "\n".join(map(display, self.settings.values)),
            "aliases": "\n".join(f"{m} = {'; '.join(s)}" for m, s in self.settings.aliases),
        }
        # Django would copy the controls for each of a thousand forms, and none changes them.
        self.base_fields = {}  # type: ignore[misc]
        super().__init__(posted, prefix=prefix, initial=as_shown(self.settings) | spelt)
        self.fields = FieldForm.base_fields | {"type": _types(self.settings.type is Type.OTHER)}
        self.members = forms_for(field, place, prefix, posted) if len(place) < MAX_LEVELS else []

    def clean_aliases(self) -> str:
        text = str(self.cleaned_data["aliases"])
        if not all(main and spellings for main, spellings in _aliases(text)):
            raise forms.ValidationError(_("On each line: Marseille = Marsella; Marseilles"))
        return text

    @property
    def wanted(self) -> FieldSettings:
        edits = self.edits
        shown = {name: self.cleaned_data[name] for name in ("type", "several", "compare")}
        if shown["type"] == AMOUNT:
            shown |= {"type": Type.TEXT, "compare": "amount"}
        elif shown["type"] == TABLE:
            shown |= {"type": Type.GROUP, "several": True}
        edits |= shown | {"type": Type(shown["type"])}
        if "values" in edits:
            retyped = replace(self.settings, type=edits["type"])
            edits["values"] = tuple(map(retyped.parse_option, lines_of(edits["values"])))
        if "aliases" in edits:
            edits["aliases"] = _aliases(edits["aliases"])
        return replace(self.settings, **edits)


@cache
def _types(offers_other: bool) -> forms.ChoiceField:
    choices = [(str(t), label) for t, label in TYPES.items() if t is not Type.OTHER or offers_other]
    return forms.ChoiceField(label=_("Type"), choices=choices)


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
