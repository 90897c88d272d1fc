from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django_htmx.http import push_url

from annotate.domain import access
from annotate.domain.adjudication import audits, decisions, disputes, drafts, notes
from annotate.domain.annotation.drafts import EditedElsewhereError, Tab
from annotate.domain.annotation.state import current_record
from annotate.domain.blindness import openings
from annotate.domain.documents.passages import MAX_VALUES_MARKED, Mark, Passages
from annotate.domain.documents.records import Record
from annotate.domain.projects import overview
from annotate.forms.adjudication.audits import AuditForm
from annotate.forms.adjudication.decision import DecisionForm
from annotate.forms.annotation.tab import new_tab, posted_tab, typed_inputs
from annotate.models import Decision, Document, Membership, Role
from annotate.views.common.pages import (
    ProjectRequest,
    for_role,
    page,
    showing_refusal,
    started,
)


@for_role(Role.REVIEWER, "GET")
def adjudicate_next(request: ProjectRequest) -> HttpResponse:
    member = request.member
    if first := disputes.disputes_for(member).values_list("pk", flat=True).first():
        return redirect("adjudicate", member.project.slug, first)
    return _render(request, pipeline=overview.pipeline(member))


@for_role(Role.REVIEWER, "GET", "POST")
def adjudicate(request: ProjectRequest, document_id: int) -> HttpResponse:
    member = request.member
    record = openings.look_to_settle(member, _to_adjudicate(member, document_id))
    if request.method == "POST":
        return _act(request, record)
    saved = drafts.current(member, record.document)
    form = DecisionForm(record, saved.inputs)
    if not form.has_work:
        return _workbench(request, record, form, new_tab(saved), draft=saved)
    form.preview()
    resumed = {"is_resumed": True, "failures": form.new_failures}
    return _workbench(request, record, form, new_tab(saved), draft=saved, **resumed)


@for_role(Role.REVIEWER, "POST")
def draft(request: ProjectRequest, document_id: int) -> HttpResponse:
    """Save what is typed, and say how it reads."""
    member, inputs = request.member, typed_inputs(request.POST)
    document = _to_adjudicate(member, document_id)
    try:
        drafts.save(member, document, posted_tab(request.POST), inputs)
    except EditedElsewhereError as newer:
        return JsonResponse({"revision": newer.revision}, status=409)
    record = current_record(member.project, document)
    is_blind = not record.is_untouched and access.may_answer(member, document)
    if is_blind or openings.is_sealed_to(member, document):
        # A check that fails would tell them something about answers that they have not seen.
        return page(request, "annotation/readings.html")
    form = DecisionForm(record, inputs)
    form.preview()
    failures = form.new_failures if form.has_work else []
    return page(request, "annotation/readings.html", form=form, failures=failures)


def _to_adjudicate(member: Membership, document_id: int) -> Document:
    document = access.document(member, document_id)
    if not access.may_adjudicate(member, document):
        raise PermissionDenied(_("You answered this document, so another reviewer must settle it."))
    return document


def _act(request: ProjectRequest, record: Record) -> HttpResponse:
    member, document = request.member, record.document
    inputs, tab = typed_inputs(request.POST), posted_tab(request.POST)
    if "discard" in request.POST:
        drafts.discard(member, document, tab)
        return redirect("adjudicate", member.project.slug, document.pk)
    form, is_for_later = DecisionForm(record, inputs), "later" in request.POST
    try:
        with showing_refusal(request):
            if not is_for_later and _decide(request, record, form, tab):
                return _move_on(request, document)
        # The count of edits is 0 for a form that was only looked at.
        if tab.sequence:
            drafts.save(member, document, tab, inputs)
    except EditedElsewhereError as newer:
        return _workbench(request, record, form, tab, newer=newer)
    if is_for_later:
        return _move_on(request, document)
    failures = form.new_failures if form.entries and not form.wrong_controls else []
    return _workbench(request, record, form, tab, failures=failures, asks_to_confirm=bool(failures))


def _decide(request: ProjectRequest, record: Record, form: DecisionForm, tab: Tab) -> bool:
    member, document, etag = request.member, record.document, request.POST.get("etag", "")
    decisions.require_current(record, etag)
    if "send_back" in request.POST:
        decisions.send_back(
            member,
            document,
            etag,
            form.send_back_note,
            proposed=form.chosen_so_far(),
            tab=tab,
            left_over=form.form_data.inputs | {"send_back_note": []} if form.has_work else {},
        )
        message = _("%(id)s went back to its annotators.")
    elif form.is_valid() and (
        not form.new_failures or request.POST.get("confirmed") == form.fingerprint
    ):
        at_fault = form.at_fault
        decisions.settle(
            member,
            document,
            etag,
            form.entries,
            at_fault=at_fault,
            note=form.note,
            tag=form.tag,
            tab=tab,
        )
        message = _("%(id)s waits for a better contract.") if at_fault else _("%(id)s is gold.")
    else:
        return False
    messages.success(request, message % {"id": document.key})
    return True


def _move_on(request: ProjectRequest, document: Document) -> HttpResponse:
    slug = request.member.project.slug
    if following := disputes.following(request.member, document):
        return redirect("adjudicate", slug, following)
    return redirect("adjudicate-next", slug)


def _workbench(
    request: ProjectRequest, record: Record, form: DecisionForm, tab: Tab, **context: object
) -> HttpResponse:
    return _render(
        request,
        document=record.document,
        record=record,
        form=form,
        tab=tab,
        layers=_evidence_layers(form, record.document.text),
        notes=notes.on(record),
        tags=Decision.Tag.choices,
        waiting=disputes.count_disputes(request.member),
        following=disputes.following(request.member, record.document),
        **context,
    )


def _render(request: ProjectRequest, **context: Any) -> HttpResponse:
    if not request.htmx:
        return page(request, "adjudication/adjudicate.html", **context)
    response = page(request, "adjudication/adjudicate.html#workbench", **context)
    # htmx follows a redirect unseen, so the page that it ends on gives its own address.
    return push_url(response, request.path) if request.method == "GET" else response


def _evidence_layers(form: DecisionForm, text: str) -> dict[str, list[Mark]]:
    """Each numbered answer's evidence, under the class that gives it its colour."""
    layers: dict[str, list[Mark]] = {}
    passages = Passages(text)
    for question in form.disputed or form.undisputed:
        control = question.control
        for name, candidates in question.offered.candidates.items():
            for number, entry in enumerate(candidates, 1):
                # In a long table, only the cells in dispute are marked.
                is_long = question.is_disputed and len(entry.evidence) > MAX_VALUES_MARKED
                if is_long:
                    marks = []
                elif name == control.name:
                    marks = passages.of(control.field, entry)
                else:
                    marks = [Mark(span) for span in entry.evidence]
                layer = layers.setdefault(f"answer-{number}", [])
                layer += (replace(mark, control=name) for mark in marks)
    return layers


@for_role(Role.MANAGER, "POST")
def audit(request: ProjectRequest) -> HttpResponse:
    form = AuditForm(request.POST)
    if form.is_valid():
        return started(audits.request(request.member, form.cleaned_data["percent"]))
    messages.error(request, str(form.errors["percent"][0]))
    return redirect("annotators", request.member.project.slug)
