from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.forms.common.encodings import encoding_field
from annotate.models import ModelServer
from annotate.runtime.environment import URL_VARIABLE
from extraction.errors import InputError
from extraction.loop.server import check_address


class ModelServerForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = ModelServer
        fields = ["name", "url", "model", "key_variable"]
        labels = {
            "url": _("Address"),
            "model": _("Usual model (optional)"),
            "key_variable": _("Variable that holds the key (optional)"),
        }
        help_texts = {
            "url": _("Of an OpenAI-compatible API. Documents are sent there."),
            "key_variable": _(
                "Such as COTEJO_MODEL_KEY_OPENAI. Set it wherever the worker runs. The key itself "
                "is never stored."
            ),
        }
        widgets = {"url": forms.TextInput({"placeholder": "http://127.0.0.1:8080/v1"})}

    def __init__(self, posted: QueryDict | None, instance: ModelServer | None) -> None:
        super().__init__(posted, instance=instance)
        # Runs name their server.
        self.fields["name"].disabled = instance is not None

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name == URL_VARIABLE:
            raise forms.ValidationError(_("That name is kept for the environment's server."))
        return name

    def clean_url(self) -> str:
        try:
            return check_address(self.cleaned_data["url"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def full_clean(self) -> None:
        """A refused value may be a pasted key, so it is not shown again."""
        super().full_clean()
        if self.is_bound:
            refused = {name: "" for name in ("url", "key_variable") if name in self.errors}
            self.data = dict(self.data.items()) | refused


class RegistryForm(forms.Form):
    name = forms.SlugField(
        label=_("Name"),
        max_length=50,
        help_text=_("What the model calls it, such as “suppliers”."),
    )
    file = forms.FileField(
        label=_("Table"),
        help_text=_("CSV, TSV, xlsx or JSON. The first column is the key."),
    )
    encoding = encoding_field()
