from django.db.models.functions import Substr
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from annotate import access
from annotate.forms.filters import DocumentFilters
from annotate.models import Role
from annotate.reports import documents
from annotate.views.pages import ProjectRequest, for_role, page, paginate
from annotate.workflow import exposure


@require_GET
@for_role(Role.REVIEWER)
def document_list(request: ProjectRequest) -> HttpResponse:
    filters = DocumentFilters(request.GET, request.member.project)
    found = documents.find(request.member, **filters.wanted)
    rows = found.defer("text", "metadata").annotate(opening=Substr("text", 1, 160))
    return page(request, "documents/list.html", filters=filters, page=paginate(request, rows))


@require_GET
@for_role(Role.REVIEWER)
def document(request: ProjectRequest, document_id: int) -> HttpResponse:
    member = request.member
    record = exposure.look(member, access.document(member, document_id))
    gold = record.document.gold
    return page(
        request,
        "documents/document.html",
        document=record.document,
        gold=gold,
        gold_entries=record.version.unpack(gold.entries) if gold else None,
        history=documents.history(record, member),
        may_adjudicate=access.may_adjudicate(member, record.document),
    )


@require_POST
@for_role(Role.REVIEWER)
def look_anyway(request: ProjectRequest, document_id: int) -> HttpResponse:
    exposure.look(request.member, access.document(request.member, document_id), warned=True)
    return redirect("document", request.member.project.slug, document_id)
