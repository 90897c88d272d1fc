from django import forms
from django.utils.translation import gettext_lazy as _

from annotate.domain.annotation.pilots import MOST_DOCUMENTS

USUAL_PILOT_SIZE = 30


class PilotForm(forms.Form):
    size = forms.IntegerField(label=_("Documents"), min_value=1, max_value=MOST_DOCUMENTS)


class AuditForm(forms.Form):
    percent = forms.IntegerField(
        label=_("Per cent to check"), min_value=1, max_value=100, initial=10
    )


class HoldOutForm(forms.Form):
    percent = forms.IntegerField(
        label=_("Per cent to hold out"), min_value=1, max_value=100, initial=20
    )
