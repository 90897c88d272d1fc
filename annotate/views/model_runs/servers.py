"""What runs draw on: the installation's model servers, and a project's registries."""

import os

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from annotate.domain import access
from annotate.domain.imports.uploads import save
from annotate.domain.model_runs import registries
from annotate.domain.model_runs.servers import available_servers, remove_server, save_server
from annotate.forms.model_runs.servers import ModelServerForm, RegistryForm
from annotate.models import ModelServer, Role
from annotate.views.common.pages import ProjectRequest, for_role, page, posted_text, showing_refusal
from extraction.errors import InputError
from extraction.files.hints import without_flags


@require_http_methods(["GET", "POST"])
def server_list(request: HttpRequest, server_id: int | None = None) -> HttpResponse:
    access.administrator(request.user)
    edited = None if server_id is None else get_object_or_404(ModelServer, pk=server_id)
    if edited and "remove" in request.POST:
        remove_server(edited)
        return redirect("model-servers")
    form = ModelServerForm(request.POST or None, edited)
    if form.is_valid():
        save_server(form.instance)
        return redirect("model-servers")
    servers = [(s, bool(os.environ.get(s.key_variable))) for s in available_servers().values()]
    context = {"form": form, "servers": servers, "edited": edited}
    return render(request, "model_runs/servers.html", context)


@for_role(Role.MANAGER, "GET", "POST")
def registry_list(request: ProjectRequest) -> HttpResponse:
    project = request.member.project
    complete = project.registries.filter(size__isnull=False).order_by("name")
    if "remove" in request.POST:
        with showing_refusal(request):
            registries.remove(get_object_or_404(complete, name=posted_text(request, "remove")))
        return redirect("registries", project.slug)
    form = RegistryForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        path = save(file.chunks())
        try:
            name, encoding = form.cleaned_data["name"], form.cleaned_data["encoding"]
            notices: list[str] = []
            registries.add(project, name, path, file.name, encoding, notices.append)
            for notice in notices:
                messages.info(request, without_flags(notice))
            return redirect("registries", project.slug)
        except InputError as error:
            for line in without_flags(str(error)).split("\n"):
                form.add_error(None, line)
        finally:
            path.unlink()
    return page(request, "model_runs/registries.html", form=form, registries=complete)
