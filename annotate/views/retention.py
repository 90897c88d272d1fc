"""Erase a document."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from annotate.domain import access
from annotate.domain.documents import duplicates
from annotate.domain.retention.erasure.documents import erase_documents, erasure_warnings
from annotate.models import Role
from annotate.views.common.pages import ProjectRequest, for_role, page, showing_refusal


@for_role(Role.MANAGER, "GET", "POST")
def erase(request: ProjectRequest, document_id: int) -> HttpResponse:
    member, project = request.member, request.member.project
    document = access.document(member, document_id)
    copies = duplicates.all_of(document)
    if "confirmed" in request.POST:
        chosen = [document, *copies] if "copies" in request.POST else [document]
        with showing_refusal(request):
            notices = erase_documents(project, member, chosen, hides_ids="hide_ids" in request.POST)
            messages.success(request, _("Documents erased: %(count)d.") % {"count": len(chosen)})
            for notice in notices:
                messages.warning(request, notice)
            return redirect("documents", project.slug)
    return page(
        request,
        "retention/erase.html",
        document=document,
        copies=copies.count(),
        warnings=erasure_warnings([document]),
    )
