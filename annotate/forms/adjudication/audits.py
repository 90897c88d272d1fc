from django import forms
from django.utils.translation import gettext_lazy as _


class AuditForm(forms.Form):
    percent = forms.IntegerField(
        label=_("Per cent to check"), min_value=1, max_value=100, initial=10
    )
