from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotate.models import Batch, Project, Run
from annotate.reports import releases
from annotate.workflow.importing.request import ImportRequest, keep_upload
from extraction.files.lines import MAX_NAME_LENGTH


class UploadForm(forms.Form):
    file = forms.FileField(label=_("JSON Lines file"))

    def __init__(self, project: Project, *posted: Any) -> None:
        super().__init__(*posted)

    def keep(self, kind: Batch.Kind) -> ImportRequest:
        options = dict(self.cleaned_data)
        file = options.pop("file")
        path = keep_upload(file.chunks())
        return ImportRequest(kind=kind, path=path, file_name=file.name, **options)


class LabelsForm(UploadForm):
    renames = forms.CharField(
        label=_("Rename fields (optional)"),
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": "vendor=company"}),
        help_text=_("One OLD=NEW on each line, where the file's names are not the contract's."),
    )

    def clean_renames(self) -> list[str]:
        return [line for line in self.cleaned_data["renames"].splitlines() if line.strip()]


class OutputsForm(UploadForm):
    run = forms.CharField(
        label=_("Name of the run"),
        max_length=MAX_NAME_LENGTH,
        help_text=_("Such as the model and the prompt's version."),
    )
    scope = forms.ChoiceField(
        label=_("The run was meant to cover"),
        choices=Run.Scope.choices,
        help_text=_("A covered document with no output counts as a failure."),
    )
    repair = forms.BooleanField(
        label=_("Repair"),
        required=False,
        help_text=_("Unwrap JSON from code fences and prose before judging. The report says so."),
    )

    def __init__(self, project: Project, *posted: Any) -> None:
        super().__init__(project, *posted)
        if names := [release.name for release in releases.published(project)]:
            choices = [("", _("the gold as it stands")), *((name, name) for name in names)]
            self.fields["release"] = forms.ChoiceField(
                label=_("Score it against"), choices=choices, required=False
            )


UPLOAD_FORMS: dict[str, type[UploadForm]] = {
    Batch.Kind.DOCUMENTS: UploadForm,
    Batch.Kind.ANNOTATIONS: LabelsForm,
    Batch.Kind.REFERENCES: LabelsForm,
    Batch.Kind.OUTPUTS: OutputsForm,
}
