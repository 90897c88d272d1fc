from typing import Any

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django_htmx.http import push_url

from annotate.domain import access
from annotate.domain.annotation import (
    answers,
    assignment,
    drafts,
    exclusions,
    look_ahead,
    own_work,
    skips,
)
from annotate.domain.annotation.state import current_record
from annotate.domain.contracts.revisions import Revision
from annotate.forms.annotation.inputs import Inputs
from annotate.forms.annotation.seat import SeatForm
from annotate.forms.annotation.tab import new_tab, posted_tab, typed_inputs
from annotate.models import Answer, Role, Seat
from annotate.views.common import notices
from annotate.views.common.pages import ProjectRequest, for_role, page, posted_text, showing_refusal
from annotate.views.common.pagination import paginate
from extraction.errors import InputError


@for_role(Role.ANNOTATOR, "GET")
def annotate(request: ProjectRequest) -> HttpResponse:
    seat = assignment.claim_next(request.member)
    return redirect(_url(request, seat)) if seat else _opened(request, None)


@for_role(Role.ANNOTATOR, "GET", "POST")
def seat(request: ProjectRequest, seat_id: int) -> HttpResponse:
    own = access.own_seat(request.member, seat_id)
    if request.method == "POST":
        return _submit(request, own)
    assignment.touch(own)
    return _opened(request, own)


def _submit(request: ProjectRequest, own: Seat) -> HttpResponse:
    form, tab = _form(own, typed_inputs(request.POST)), posted_tab(request.POST)
    if "leave" in request.POST:
        drafts.discard(own, tab)
        return _move_on(request)
    if form.was_outdated:
        form.preview()
        messages.warning(
            request,
            _("The contract changed while you were answering. Check it, then submit again."),
        )
        return _workbench(request, own, form, tab)
    if not form.is_valid():
        return _workbench(request, own, form, tab)
    if form.failed_checks and request.POST.get("confirmed") != form.fingerprint:
        return _workbench(request, own, form, tab, asks_to_confirm=True)
    try:
        answer = answers.submit(own, form.entries, form.note, tab)
    except drafts.EditedElsewhereError as newer:
        return _workbench(request, own, form, tab, newer=newer)
    except InputError as error:
        messages.warning(request, str(error))
        return _workbench(request, own, _form(own, typed_inputs(request.POST)), tab)
    if answer.kind == Answer.Kind.LATE:
        late = _(
            "Your answer to %(id)s came after the document had gone to someone else or been "
            "settled. It is kept, but not counted."
        )
        messages.warning(request, late % {"id": own.document.key})
    return _move_on(request)


@for_role(Role.ANNOTATOR, "POST")
def draft(request: ProjectRequest, seat_id: int) -> HttpResponse:
    """Save what is typed, and say how it reads. If it could be submitted, say what comes next."""
    own = access.own_seat(request.member, seat_id)
    try:
        drafts.save(own, posted_tab(request.POST), typed_inputs(request.POST))
    except drafts.EditedElsewhereError as newer:
        return JsonResponse({"revision": newer.revision}, status=409)
    form = _form(own, typed_inputs(request.POST))
    is_ready = form.preview() and not (form.was_outdated or form.failed_checks)
    return page(
        request,
        "annotation/readings.html",
        form=form,
        failures=form.failed_checks,
        ahead=look_ahead.document_after(own) if is_ready else None,
    )


@for_role(Role.ANNOTATOR, "POST")
def skip(request: ProjectRequest, seat_id: int) -> HttpResponse:
    own = access.own_seat(request.member, seat_id)
    if "take_back" in request.POST:
        return _take_back(request, own)
    with showing_refusal(request):
        answers.skip(own, posted_text(request, "reason"), posted_text(request, "note"))
        skipped = _("You skipped %(id)s.") % {"id": own.document.key}
        notices.done(request, skipped, back=_url(request, own))
        return _move_on(request)
    form = _form(own, typed_inputs(request.POST))
    return _workbench(request, own, form, posted_tab(request.POST))


def _take_back(request: ProjectRequest, own: Seat) -> HttpResponse:
    with showing_refusal(request):
        skips.take_back(own)
        return redirect(_url(request, own))
    return redirect("answers", request.member.project.slug)


@for_role(Role.ANNOTATOR, "GET")
def own_answers(request: ProjectRequest) -> HttpResponse:
    search = request.GET.get("search", "").replace("\0", "").strip()[:200]
    found = own_work.worked_on(request.member, search).select_related("document")
    seats = paginate(request, found.defer("document__text"))
    rows = own_work.with_answers(request.member, list(seats))
    return page(request, "annotation/answers.html", page=seats, rows=rows, search=search)


def _form(own: Seat, inputs: Inputs) -> SeatForm:
    return SeatForm(current_record(own.member.project, own.document), own.member, inputs)


def _move_on(request: ProjectRequest) -> HttpResponse:
    following = assignment.claim_next(request.member)
    if not request.htmx:
        return redirect(_url(request, following))
    return push_url(_opened(request, following), _url(request, following))


def _url(request: ProjectRequest, own: Seat | None) -> str:
    slug = request.member.project.slug
    return reverse("seat", args=[slug, own.pk]) if own else reverse("annotate", args=[slug])


def _opened(request: ProjectRequest, own: Seat | None) -> HttpResponse:
    """The form as it was left: the draft if there is one, or else the last answer."""
    if own is None:
        return _render(request)
    saved = drafts.current(own)
    form = _form(own, saved.inputs)
    form.preview()
    return _workbench(request, own, form, new_tab(saved), draft=saved)


def _workbench(
    request: ProjectRequest, own: Seat, form: SeatForm, tab: drafts.Tab, **context: object
) -> HttpResponse:
    new_version = own_work.unseen_version(request.member)
    return _render(
        request,
        seat=own,
        form=form,
        tab=tab,
        reviewer_note=own_work.reviewer_note(own),
        bars_from_settling=exclusions.is_barred_by_answering(request.member),
        previous=own_work.previous_id(own),
        new_version=new_version,
        revision=Revision.that_made(new_version) if new_version else None,
        **context,
    )


def _render(request: ProjectRequest, **context: Any) -> HttpResponse:
    template = "annotation/workbench.html" + ("#workbench" if request.htmx else "")
    return page(request, template, done_today=own_work.answered_today(request.member), **context)
