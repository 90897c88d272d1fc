from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from annotate.domain import access
from annotate.domain.contracts import examples
from annotate.models import Role
from annotate.views.common.pages import ProjectRequest, for_role, posted_text, showing_refusal


@for_role(Role.REVIEWER, "POST")
def add(request: ProjectRequest, document_id: int) -> HttpResponse:
    member = request.member
    document = access.document(member, document_id)
    with showing_refusal(request):
        examples.add(
            member, document, request.POST.get("field", ""), posted_text(request, "explanation")
        )
        messages.success(
            request, _("%(id)s is now an example in the guidelines.") % {"id": document.key}
        )
    return redirect("document", member.project.slug, document.pk)


@for_role(Role.REVIEWER, "POST")
def remove(request: ProjectRequest, example_id: int) -> HttpResponse:
    examples.remove(request.member, example_id)
    return redirect("contract", request.member.project.slug)
