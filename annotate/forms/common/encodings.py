"""The menu of encodings, for an upload that has no preview."""

from django import forms
from django.utils.translation import gettext, gettext_lazy

from extraction.files.encoding_samples import USUAL_ENCODINGS


def encoding_name(encoding: str) -> str:
    return f"{gettext(USUAL_ENCODINGS[encoding])} ({encoding})"


def encoding_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=gettext_lazy("Encoding of text files"),
        choices=lambda: [("", "UTF-8"), *((name, encoding_name(name)) for name in USUAL_ENCODINGS)],
        required=False,
        widget=forms.Select({"id": "text-encoding"}),
    )
