"""Start and end pilots."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from annotate.domain.agreement import figures
from annotate.domain.annotation import pilots
from annotate.forms.annotation.pilots import USUAL_PILOT_SIZE, PilotForm
from annotate.models import Role
from annotate.views.common.pages import ProjectRequest, for_role, page, showing_refusal
from extraction.errors import InputError


@for_role(Role.REVIEWER, "GET")
def pilot_list(request: ProjectRequest) -> HttpResponse:
    project = request.member.project
    rows = [
        (pilot, figures.pilot_agreement(pilot), pilot.documents.count())
        for pilot in project.pilots.select_related("version").order_by("-number")
    ]
    fresh = pilots.fresh_documents(project).count()
    form = PilotForm(initial={"size": min(fresh, USUAL_PILOT_SIZE)})
    return page(request, "annotation/pilots.html", rows=rows, fresh=fresh, form=form)


@for_role(Role.MANAGER, "POST")
def start_pilot(request: ProjectRequest) -> HttpResponse:
    form = PilotForm(request.POST)
    with showing_refusal(request):
        if not form.is_valid():
            raise InputError(str(form.errors["size"][0]))
        pilots.start(request.member.project, form.cleaned_data["size"], request.member)
    return redirect("pilots", request.member.project.slug)


@for_role(Role.MANAGER, "POST")
def end_pilot(request: ProjectRequest) -> HttpResponse:
    pilots.end(request.member.project, request.member)
    messages.success(request, _("The pilot is over. Every document is now offered."))
    return redirect("pilots", request.member.project.slug)
