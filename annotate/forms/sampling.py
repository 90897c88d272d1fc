from django import forms
from django.utils.translation import gettext_lazy as _

from annotate.workflow.pilots import MOST_DOCUMENTS


class PilotForm(forms.Form):
    size = forms.IntegerField(
        label=_("Documents"), min_value=1, max_value=MOST_DOCUMENTS, initial=30
    )


class AuditForm(forms.Form):
    percent = forms.IntegerField(
        label=_("Per cent to check"), min_value=1, max_value=100, initial=10
    )
