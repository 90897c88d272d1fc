"""Uploads, exports and the jobs that carry them out."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotate.domain import access, counts
from annotate.domain.exports import files
from annotate.domain.imports import originals, requests
from annotate.domain.imports.requests import ImportRequest
from annotate.forms.uploads import ExportForm, upload_form
from annotate.jobs import queue
from annotate.models import Batch, Document, Job, Role
from annotate.views.pages import ProjectRequest, for_role, page, started
from extraction import jsontext
from extraction.errors import InputError


@require_GET
@for_role(Role.MANAGER)
def data(request: ProjectRequest) -> HttpResponse:
    member = request.member
    documents = counts.of_documents(member.project)
    answered = documents.filter(has_answers=True)
    return page(
        request,
        "data/data.html",
        jobs=member.jobs.select_related("project").order_by("-pk")[:20],
        counts={
            "documents": documents.total(),
            "annotations": answered.total(),
            "gold": documents.filter(stage=Document.Stage.GOLD).total(),
        },
        form=ExportForm(),
        still_answerable=answered.filter(access.is_answerable_by(member)).total(),
    )


@require_http_methods(["GET", "POST"])
@for_role(Role.MANAGER)
def upload(request: ProjectRequest, kind: str) -> HttpResponse:
    if kind not in Batch.Kind.values:
        raise Http404
    project = request.member.project
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = upload_form(request.member, Batch.Kind(kind), *posted)
    if request.htmx:
        return page(request, "data/preview.html", form=form)
    if form.is_valid():
        try:
            return started(form.queue())
        except InputError as error:
            form.add_error(None, str(error))
    answer = (
        "{" + ", ".join(f"{jsontext.dumps(f.name)}: …" for f in project.contract.fields[:3]) + "}"
    )
    return page(request, "data/upload.html", form=form, kind=kind, example_answer=answer)


@require_POST
@for_role(Role.MANAGER)
def export(request: ProjectRequest, kind: str) -> HttpResponse:
    if kind not in list(files.Kind):
        raise Http404
    form = ExportForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    return started(files.request(request.member, files.Kind(kind), **form.cleaned_data))


@require_GET
@for_role(Role.MANAGER)
def job(request: ProjectRequest, job_id: int) -> HttpResponse:
    own = access.own_job(request.member, job_id)
    template = "data/job.html#progress" if request.htmx else "data/job.html"
    are_files = own.kind == Job.Kind.IMPORT and originals.is_requested(
        ImportRequest.model_validate(own.arguments)
    )
    has_file = files.file_of(own).exists()
    return page(request, template, job=own, has_file=has_file, are_files=are_files)


@require_POST
@for_role(Role.MANAGER)
def import_valid_lines(request: ProjectRequest, job_id: int) -> HttpResponse:
    refused = access.own_job(request.member, job_id)
    try:
        return started(requests.queue_valid_lines(refused))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("job", refused.project.slug, refused.pk)


@require_POST
@for_role(Role.MANAGER)
def retry(request: ProjectRequest, job_id: int) -> HttpResponse:
    failed = access.own_job(request.member, job_id)
    try:
        queue.retry(failed)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("job", failed.project.slug, failed.pk)
    return started(failed)


@require_GET
@for_role(Role.MANAGER)
def download(request: ProjectRequest, job_id: int) -> HttpResponseBase:
    own = access.own_job(request.member, job_id)
    file = files.open_file(own)
    if file is None:
        raise Http404
    return FileResponse(file, as_attachment=True, filename=own.subject)
