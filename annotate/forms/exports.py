from django import forms


class ExportForm(forms.Form):
    file_format = forms.ChoiceField(
        choices=[("jsonl", "JSON Lines"), ("csv", "CSV"), ("xlsx", "Excel (xlsx)")], required=False
    )
    pseudonyms = forms.BooleanField(required=False)
    give_up_blindness = forms.BooleanField(required=False)

    def clean_file_format(self) -> str:
        return str(self.cleaned_data["file_format"] or "jsonl")
