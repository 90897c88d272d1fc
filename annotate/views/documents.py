"""The list of documents, each one's page, and the files that they were read from."""

from pathlib import Path, PurePosixPath

from django.contrib import messages
from django.db.models import Case, When
from django.db.models.functions import Substr
from django.http import (
    FileResponse,
    Http404,
    HttpResponse,
    HttpResponseBase,
    HttpResponseRedirect,
    JsonResponse,
)
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from annotate.domain import access
from annotate.domain.adjudication import document_history
from annotate.domain.blindness import openings
from annotate.domain.documents import duplicates, page_words, search, splits, text_blocks
from annotate.forms.documents.bulk_actions import BulkForm, actions_for
from annotate.forms.documents.filters import DocumentFilters
from annotate.jobs import tasks
from annotate.models import Document, Original, Role
from annotate.views.common.pages import ProjectRequest, for_role, page, showing_refusal
from annotate.views.common.pagination import paginate
from extraction.files.limits import UnreadableError
from extraction.originals import reader


@for_role(Role.REVIEWER, "GET")
def document_list(request: ProjectRequest) -> HttpResponse:
    filters = DocumentFilters(request.GET, request.member.project)
    found = search.listed(request.member, **filters.wanted)
    is_readable = ~splits.is_sealed(openings.Extent.TEXT)
    opening = Case(When(is_readable, then=Substr("text", 1, 160)))
    rows = found.defer("text", "metadata").annotate(opening=opening)
    return page(
        request,
        "documents/list.html",
        filters=filters,
        page=paginate(request, rows, search.count(request.member, **filters.wanted)),
        actions=actions_for(request.member),
        unsearched=search.count_unsearched(request.member, **filters.wanted),
    )


@for_role(Role.REVIEWER, "POST")
def search_held_out(request: ProjectRequest) -> HttpResponse:
    """Whoever must erase a person's data has to find it in these too."""
    member = request.member
    wanted = DocumentFilters(request.GET, member.project).wanted
    if wanted.get("search"):
        count = openings.unseal_texts(member, search.find_even_sealed(member, **wanted))
        report = _("Held-out documents that match, and now count as seen: %(count)d.")
        messages.success(request, report % {"count": count})
    return redirect(reverse("documents", args=[member.project.slug], query=request.GET))


@for_role(Role.REVIEWER, "POST")
def bulk_action(request: ProjectRequest) -> HttpResponse:
    member = request.member
    back = redirect(reverse("documents", args=[member.project.slug], query=request.GET))
    matching = search.find(member, **DocumentFilters(request.GET, member.project).wanted)
    form = BulkForm(request.POST, member, matching)
    if not form.is_valid():
        messages.error(request, " ".join(str(errors[0]) for errors in form.errors.values()))
        return back
    action = form.cleaned_data["action"]
    with showing_refusal(request):
        outcome = action.apply(member, form.chosen, form.cleaned_data["text"])
        report = _("Done for %(passed)d of %(of)d documents.") % vars(outcome)
        if outcome.failed:
            messages.warning(request, f"{report} {action.limit}")
        else:
            messages.success(request, report)
        if action.next_page and outcome.passed:
            return redirect(action.next_page, member.project.slug)
    return back


@for_role(Role.REVIEWER, "GET")
def document(request: ProjectRequest, document_id: int) -> HttpResponse:
    member = request.member
    record = openings.look_at_answers(member, access.document(member, document_id))
    gold = record.document.gold
    return page(
        request,
        "documents/document.html",
        document=record.document,
        gold=gold,
        may_be_example=record.document.split == Document.Split.DEV,
        gold_entries=record.version.unpack(gold.entries) if gold else None,
        history=document_history.steps(record, member),
        duplicates=duplicates.first_of(record.document),
        may_adjudicate=access.may_adjudicate(member, record.document),
    )


@for_role(Role.REVIEWER, "POST")
def look_anyway(request: ProjectRequest, document_id: int) -> HttpResponse:
    member = request.member
    openings.look_at_answers(member, access.document(member, document_id), warned=True)
    return redirect("document", member.project.slug, document_id)


@for_role(Role.REVIEWER, "POST")
def unseal(request: ProjectRequest, document_id: int) -> HttpResponse:
    member = request.member
    openings.unseal(member, access.document(member, document_id))
    wanted = request.POST.get("next", "")
    if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None):
        return HttpResponseRedirect(wanted)
    return redirect("document", member.project.slug, document_id)


@for_role(Role.ANNOTATOR, "GET")
def download_original(request: ProjectRequest, document_id: int) -> HttpResponseBase:
    original = _original(request, document_id)
    # Never shown in place: whatever is in it must not run as one of our pages.
    return FileResponse(
        _stored(original).open("rb"),
        as_attachment=True,
        filename=PurePosixPath(original.name).name,
        content_type="application/octet-stream",
    )


@for_role(Role.ANNOTATOR, "GET")
def page_picture(request: ProjectRequest, document_id: int, number: int) -> HttpResponse:
    original = _with_page(request, document_id, number)
    try:
        picture = reader.picture(_stored(original), reader.Kind(original.kind), number - 1)
    except UnreadableError as error:
        raise Http404 from error
    return HttpResponse(picture.content, content_type=picture.media_type)


@for_role(Role.ANNOTATOR, "GET")
def words_on_page(request: ProjectRequest, document_id: int, number: int) -> HttpResponse:
    original = _with_page(request, document_id, number)
    try:
        return JsonResponse({"words": page_words.of(original, number)})
    except page_words.NeedsScanError:
        job, is_new = page_words.scan_job(request.member, original, number)
        if job and is_new:
            tasks.dispatch(job)
        return JsonResponse({"words": []}, status=202 if job and not job.is_finished else 200)


@for_role(Role.ANNOTATOR, "GET")
def whole_text(request: ProjectRequest, document_id: int) -> HttpResponse:
    text = _original(request, document_id).document.text
    blocks = [text[start:end] for start, end, _page in text_blocks.blocks(text)]
    return JsonResponse({"blocks": blocks, "dates": text_blocks.date_pattern(text)})


def _with_page(request: ProjectRequest, document_id: int, number: int) -> Original:
    original = _original(request, document_id)
    if not 1 <= number <= len(original.sizes):
        raise Http404
    return original


def _original(request: ProjectRequest, document_id: int) -> Original:
    original = access.original(request.member, document_id)
    openings.look_at_original(request.member, original.document)
    return original


def _stored(original: Original) -> Path:
    """A database can be restored without the folder of files."""
    if not original.path.is_file():
        raise Http404
    return original.path
