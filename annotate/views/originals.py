"""Upload documents as files, and see the files again."""

from pathlib import Path, PurePosixPath

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotate.domain import access
from annotate.domain.imports.requests import queue_import
from annotate.forms.originals import OriginalsForm
from annotate.models import Batch, Original, Role
from annotate.views.pages import ProjectRequest, for_role, started
from extraction.originals import reading
from extraction.originals.limits import UnreadableError


@require_POST
@for_role(Role.MANAGER)
def upload(request: ProjectRequest) -> HttpResponse:
    project = request.member.project
    form = OriginalsForm(request.POST, request.FILES)
    if not form.is_valid():
        messages.error(request, _("Choose some files, or a folder."))
        return redirect("upload", project.slug, Batch.Kind.DOCUMENTS)
    return started(queue_import(project, request.member, form.keep()))


@require_GET
@for_role(Role.ANNOTATOR)
def download(request: ProjectRequest, document_id: int) -> HttpResponseBase:
    original = access.original(request.member, document_id)
    # Never shown in place: whatever is in it must not run as one of our pages.
    return FileResponse(
        _stored(original).open("rb"),
        as_attachment=True,
        filename=PurePosixPath(original.name).name,
        content_type="application/octet-stream",
    )


@require_GET
@for_role(Role.ANNOTATOR)
def page_picture(request: ProjectRequest, document_id: int, number: int) -> HttpResponse:
    original = access.original(request.member, document_id)
    if not 1 <= number <= len(original.sizes):
        raise Http404
    try:
        picture = reading.picture(_stored(original), reading.Kind(original.kind), number - 1)
    except UnreadableError as error:
        raise Http404 from error
    return HttpResponse(picture.content, content_type=picture.media_type)


def _stored(original: Original) -> Path:
    """A database can be restored without the folder of files."""
    if not original.path.is_file():
        raise Http404
    return original.path
