"""Archive a project, remove a member, erase a document."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from annotate.domain import access
from annotate.domain.accounts import roles
from annotate.domain.documents import duplicates
from annotate.domain.projects.archive import archive_project, unarchive_project
from annotate.domain.retention.erasure.documents import erase_documents, erasure_warnings
from annotate.models import Role
from annotate.views.pages import ProjectRequest, for_role, page
from extraction.errors import InputError


@require_POST
@for_role(Role.MANAGER)
def archive(request: ProjectRequest) -> HttpResponse:
    try:
        archive_project(request.member)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("settings", request.member.project.slug)


@require_POST
@for_role(Role.MANAGER)
def unarchive(request: ProjectRequest) -> HttpResponse:
    unarchive_project(request.member)
    messages.success(request, _("The project is open again."))
    return redirect("home", request.member.project.slug)


@require_http_methods(["GET", "POST"])
@for_role(Role.MANAGER)
def remove_member(request: ProjectRequest, member_id: int) -> HttpResponse:
    project = request.member.project
    colleague = get_object_or_404(project.members, pk=member_id, is_active=True)
    if request.method == "GET":
        return page(request, "team/remove.html", colleague=colleague)
    try:
        roles.remove_member(request.member, colleague)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("team", project.slug)
    messages.success(request, _("%(name)s was removed. Their answers stay.") % {"name": colleague})
    return redirect("projects") if colleague == request.member else redirect("team", project.slug)


@require_http_methods(["GET", "POST"])
@for_role(Role.MANAGER)
def erase(request: ProjectRequest, document_id: int) -> HttpResponse:
    member, project = request.member, request.member.project
    document = access.document(member, document_id)
    copies = duplicates.all_of(document)
    if "confirmed" in request.POST:
        chosen = [document, *copies] if "copies" in request.POST else [document]
        try:
            notices = erase_documents(project, member, chosen, hides_ids="hide_ids" in request.POST)
        except InputError as error:
            messages.error(request, str(error))
        else:
            messages.success(request, _("Documents erased: %(count)d.") % {"count": len(chosen)})
            for notice in notices:
                messages.warning(request, notice)
            return redirect("documents", project.slug)
    return page(
        request,
        "documents/erase.html",
        document=document,
        copies=copies.count(),
        warnings=erasure_warnings(project, [document]),
    )
