from django import forms
from django.utils.translation import gettext_lazy as _

from annotate.domain.annotation.pilots import MAX_DOCUMENTS

USUAL_PILOT_SIZE = 30


class PilotForm(forms.Form):
    size = forms.IntegerField(label=_("Documents"), min_value=1, max_value=MAX_DOCUMENTS)
