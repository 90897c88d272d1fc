import json
import re
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from annotate.forms.common.encodings import encoding_field

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class OriginalsForm(forms.Form):
    # Not a FileField: an empty file is for the import to name, with the other faults.
    chosen = forms.Field(widget=_FilesInput)
    # Django drops the folders from a file's name, so a script sends them apart.
    paths = forms.CharField(required=False)
    encoding = encoding_field()

    def clean(self) -> dict[str, Any]:
        files: list[UploadedFile] = self.cleaned_data.get("chosen", [])
        try:
            paths = json.loads(self.cleaned_data.get("paths") or "null")
        except (ValueError, RecursionError):
            paths = None
        is_usable = (
            isinstance(paths, list) and len(paths) == len(files) and all(map(_is_path, paths))
        )
        paths = paths if is_usable else [file.name for file in files]
        return {"files": files, "paths": paths, "encoding": self.cleaned_data.get("encoding", "")}


def _is_path(path: object) -> bool:
    return isinstance(path, str) and 0 < len(path) <= 1000 and not _UNSTORABLE.search(path)
