from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_lazy as _

from annotate.domain.contracts.starters import STARTERS, starter
from annotate.domain.projects import configuration
from annotate.models import Project
from annotate.models.projects import MAX_OVERLAP
from extraction.contract.contract import MAX_CONTRACT_CHARACTERS, Contract, parse_contract
from extraction.encoding import decoded
from extraction.errors import InputError
from extraction.revisions.example import contract_from_example


def _overlap_field() -> forms.IntegerField:
    return forms.IntegerField(
        label=_("Annotators for each document"),
        min_value=1,
        max_value=MAX_OVERLAP,
        initial=2,
        help_text=_("Two or more lets Cotejo measure agreement. Choose 1 if you work alone."),
    )


def _settle_together_field() -> forms.BooleanField:
    return forms.BooleanField(
        label=_("Settle together"),
        required=False,
        help_text=_(
            "For a team of two: a reviewer may settle documents that they answered, "
            "and the gold records it."
        ),
    )


class NewProjectForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=200, widget=forms.TextInput({"autofocus": True})
    )
    contract_file = forms.FileField(
        label=_("Contract file"),
        required=False,
        help_text=_("A JSON Schema in JSON or YAML, or a Label Studio labelling config."),
    )
    starter = forms.ChoiceField(
        label=_("Or start from a template"),
        required=False,
        choices=[("", _("No template")), *STARTERS.items()],
    )
    example = forms.CharField(
        label=_("Or paste an example answer"),
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": '{"vendor": "ACME", "total": 9.5}'}),
        help_text=_("With none of the three, you start from one blank field in the editor."),
    )
    overlap = _overlap_field()
    settle_together = _settle_together_field()

    contract: Contract

    def clean(self) -> None:
        file, template = self.cleaned_data.get("contract_file"), self.cleaned_data.get("starter")
        if self.has_error("contract_file"):
            return
        example = self.cleaned_data.get("example")
        if sum(map(bool, (file, template, example))) > 1:
            self.add_error("contract_file", _("Choose only one: a file, a template or an example."))
            return
        try:
            if self.needs_editing:
                self.contract = contract_from_example(example or '{"field_1": ""}')
            else:
                self.contract = _uploaded_contract(file) if file else starter(str(template))
        except InputError as error:
            causes = forms.ValidationError(str(error).split("\n"))
            self.add_error("example" if example else "contract_file", causes)

    @property
    def needs_editing(self) -> bool:
        return not (self.cleaned_data.get("contract_file") or self.cleaned_data.get("starter"))


def _uploaded_contract(file: UploadedFile) -> Contract:
    stream: Any = file.file
    name = file.name or ""
    return parse_contract(decoded(stream, name).read(MAX_CONTRACT_CHARACTERS + 1), name)


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    overlap = _overlap_field()
    settle_together = _settle_together_field()
    idle_minutes = forms.IntegerField(
        label=_("Minutes before an idle document is offered to someone else"),
        min_value=1,
        max_value=60 * 24 * 30,
    )
    reliable_alpha = forms.FloatField(
        label=_("Alpha from which a field is reliable"), min_value=0, max_value=1
    )
    tentative_alpha = forms.FloatField(
        label=_("Alpha below which a field is ill-defined"), min_value=0, max_value=1
    )

    class Meta:
        model = Project
        fields = configuration.SETTINGS
        labels = {"name": _("Name")}
