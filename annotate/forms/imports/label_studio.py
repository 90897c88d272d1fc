"""Choose a Label Studio export, see what it will bring, and import all of it."""

from functools import cached_property

from django import forms
from django.utils.translation import gettext_lazy as _

from annotate.domain.imports import label_studio
from annotate.forms.imports.uploads import UploadForm, scope_field
from extraction.files.label_studio_upload.preview import ExportPreview
from extraction.files.lines import MAX_NAME_LENGTH
from extraction.files.preview import Sample


class LabelStudioForm(UploadForm):
    file = forms.FileField(
        label=_("Label Studio export"),
        help_text=_("JSON holds the most. JSON-MIN and CSV work too."),
    )
    run = forms.CharField(
        label=_("Name of the run"),
        max_length=MAX_NAME_LENGTH,
        required=False,
        help_text=_("For its predictions. If you leave it empty, a run is named after its model."),
    )
    scope = scope_field()

    @cached_property
    def sample(self) -> Sample:
        return self._preview.sample

    @property
    def parts(self) -> list[tuple[str, str, int]]:
        """Each one's kind, model and number of records."""
        return [
            (str(label_studio.KINDS[part.shape].label), part.model, count)
            for part, count in self._preview.counts.items()
        ]

    def _run_names(self) -> list[str]:
        names = (label_studio.run_name(self.cleaned_data["run"], p) for p in self._preview.counts)
        return list(filter(None, names))

    @cached_property
    def _preview(self) -> ExportPreview:
        request = self._request(**self.columns.options())
        return label_studio.preview(self._project, request)
