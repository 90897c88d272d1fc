"""Read the contract and its history, and publish a new version."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from annotate.domain.contracts import drafts, versions
from annotate.domain.contracts.revisions import Revision
from annotate.models import ContractDraft, Role
from annotate.views.common.pages import (
    ProjectRequest,
    for_role,
    page,
    posted_text,
    showing_refusal,
    started,
)
from extraction import jsontext
from extraction.revisions.traps import traps_in


@for_role(Role.ANNOTATOR, "GET")
def contract(request: ProjectRequest) -> HttpResponse:
    project = request.member.project
    return page(
        request,
        "contracts/contract.html",
        contract=project.contract,
        versions=project.versions.select_related("created_by").order_by("-number"),
        has_draft=drafts.exists(project),
    )


@for_role(Role.ANNOTATOR, "GET")
def contract_file(request: ProjectRequest) -> HttpResponse:
    project = request.member.project
    disposition = f'attachment; filename="{project.slug}-contract.json"'
    return HttpResponse(
        jsontext.indented(project.contract.schema) + "\n",
        content_type="application/json",
        headers={"Content-Disposition": disposition},
    )


@for_role(Role.ANNOTATOR, "GET")
def version(request: ProjectRequest, number: int) -> HttpResponse:
    shown = get_object_or_404(request.member.project.versions, number=number)
    return page(
        request, "contracts/version.html", version=shown, revision=Revision.that_made(shown)
    )


@for_role(Role.MANAGER, "GET", "POST")
def publish(request: ProjectRequest) -> HttpResponse:
    project = request.member.project
    draft = drafts.current(project)
    revision = Revision(project.version, draft.contract, draft.origins)
    note = posted_text(request, "note")
    etag = request.POST.get("etag", "")
    with showing_refusal(request):
        if request.method == "POST":
            drafts.require_unchanged(project, draft, etag)
            revision = _as_chosen(request, draft)
        if "publish" in request.POST:
            return started(versions.publish(request.member, revision, note.strip(), etag=etag))
    kept = {field.name for field in draft.contract.fields}
    return page(
        request,
        "contracts/publish.html" + ("#choices" if request.htmx else ""),
        revision=revision,
        cost=revision.cost(),
        traps=traps_in(draft.contract),
        dropped=[field for field in project.contract.fields if field.name not in kept],
        etag=drafts.etag(project, draft),
        note=note,
    )


def _as_chosen(request: ProjectRequest, draft: ContractDraft) -> Revision:
    """Inputs are named by a field's position, since its name can be any text."""
    posted, fields = request.POST, list(enumerate(draft.contract.fields))
    origins = {f.name: posted.get(f"origin_{n}", draft.origins.get(f.name, "")) for n, f in fields}
    return Revision(
        request.member.project.version,
        draft.contract,
        {new: old for new, old in origins.items() if old},
        new_meanings=[field.name for number, field in fields if f"again_{number}" in posted],
        asks_gold="asks_gold" in posted,
    )
