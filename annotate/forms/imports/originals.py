import json
import re
from pathlib import PurePosixPath
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from annotate.domain.imports.originals import save_as_zip
from annotate.domain.imports.requests import ImportRequest
from annotate.domain.imports.uploads import save
from annotate.models import Batch

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class OriginalsForm(forms.Form):
    # Not a FileField: an empty file is for the import to name, with the other faults.
    chosen = forms.Field(widget=_FilesInput)
    # Django drops the folders from a file's name, so a script sends them apart.
    paths = forms.CharField(required=False)

    def clean(self) -> dict[str, Any]:
        files: list[UploadedFile] = self.cleaned_data.get("chosen", [])
        try:
            paths = json.loads(self.cleaned_data.get("paths") or "null")
        except (ValueError, RecursionError):
            paths = None
        is_usable = (
            isinstance(paths, list) and len(paths) == len(files) and all(map(_is_path, paths))
        )
        return {"files": files, "paths": paths if is_usable else [file.name for file in files]}

    def keep(self) -> ImportRequest:
        files, paths = self.cleaned_data["files"], self.cleaned_data["paths"]
        if len(files) == 1 and "/" not in paths[0]:
            path, name = save(files[0].chunks()), files[0].name
        else:
            path = save_as_zip(zip(paths, (file.chunks() for file in files), strict=True))
            folder = PurePosixPath(paths[0]).parts[0] if "/" in paths[0] else _("files")
            name = f"{folder}.zip"
        return ImportRequest(kind=Batch.Kind.DOCUMENTS, path=path, file_name=name)


def _is_path(path: object) -> bool:
    return isinstance(path, str) and 0 < len(path) <= 1000 and not _UNSTORABLE.search(path)
