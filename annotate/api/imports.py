"""A request's body is the file to import, and its options are in the query."""

import hashlib
from functools import partial
from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from annotate import models
from annotate.api import jobs
from annotate.api.common.payloads import Request, Text
from annotate.domain import access
from annotate.domain.imports import uploads
from annotate.domain.imports.requests import ImportKind, ImportRequest, queue_import
from annotate.models import Role, Run
from extraction.files.hints import Empty

_READ_BYTES = 1 << 16


class Options(BaseModel):
    file_name: Text = Field(
        "upload", min_length=1, description="Its ending tells a PDF, an image or a zip."
    )
    skip_invalid: bool = Field(False, description="Take the valid lines, and list the others.")
    column: list[Text] = Field(
        [], serialization_alias="columns", description="`OLD=NEW`, once for each column to match."
    )
    sheet: Text = Field("", description="The workbook's sheet.")
    header_row: int = Field(0, ge=0, description="The row that names the columns. 0 looks for it.")
    encoding: Text = Field("", description="Such as `cp1252`, for text that is not UTF-8.")


class LabelOptions(Options):
    empty: Empty = Field("unlabelled", description="What an empty Label Studio field means.")
    rename: list[Text] = Field(
        [], serialization_alias="renames", description="`OLD=NEW`, once for each field to rename."
    )


class OutputOptions(Options):
    run: Text = Field(min_length=1, description="The run's name. A new name makes a new run.")
    scope: Run.Scope = Field(Run.Scope.ALL, description="The documents that it was meant to cover.")
    repair: bool = Field(False, description="Unwrap JSON from code fences and prose first.")
    release: Text = Field("", description="Score it against this release, not the present gold.")
    model_version: Text = Field("", description="Whose Label Studio predictions to take.")


class LabelStudioOptions(LabelOptions):
    run: Text = Field("", description="Names the runs, in place of `Label Studio`.")
    scope: Run.Scope = Field(Run.Scope.ALL, description="The documents that a run should cover.")
    model_version: Text = Field("", description="Take only this model's predictions.")


def taking(**example: object) -> dict[str, Any]:
    """The options of an import's route, whose body Ninja neither reads nor describes."""
    content = {
        "application/json": {"schema": {}, "example": [{"id": "m-01"} | example]},
        "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
    }
    described = "A JSON array of lines, or any file that `cotejo import` reads. The job checks it."
    body = {"required": True, "description": described, "content": content}
    return {"response": {202: jobs.Job}, "openapi_extra": {"requestBody": body}}


def start(request: Request, slug: str, kind: ImportKind, options: Options) -> HttpResponse:
    member = access.member(request.user, slug, Role.MANAGER)
    if request.content_type == "multipart/form-data":
        raise HttpError(400, _("Send the file itself as the body, not inside a form."))
    path = uploads.save(iter(partial(request.read, _READ_BYTES), b""))
    queued: list[models.Job] = []

    def queue() -> models.Job:
        asked = ImportRequest(kind=kind, path=path, **options.model_dump(by_alias=True))
        queued.append(queue_import(member.project, member, asked))
        return queued[0]

    try:
        if not path.stat().st_size:
            raise HttpError(400, _("The body is empty. Send the file, or a JSON array of lines."))
        with path.open("rb") as file:
            body_hash = hashlib.file_digest(file, "sha256").hexdigest()
        return jobs.started(request, member, queue, body_hash)
    finally:
        # It was refused, or it repeats a request whose job has a copy of its own.
        if not queued:
            path.unlink()
