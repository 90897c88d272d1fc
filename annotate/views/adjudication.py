from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from annotate.domain import access, counts
from annotate.domain.adjudication import audits, decisions, disputes
from annotate.domain.blindness import exposure
from annotate.domain.documents.passages import find_passages
from annotate.domain.documents.records import Record
from annotate.forms.adjudication.audits import AuditForm
from annotate.forms.adjudication.decision import DecisionForm
from annotate.models import Decision, Document, Role
from annotate.views.common.pages import (
    ProjectRequest,
    for_role,
    page,
    posted_text,
    showing_refusal,
    started,
)
from extraction.answers import Span


@for_role(Role.REVIEWER, "GET")
def adjudicate_next(request: ProjectRequest) -> HttpResponse:
    return _next_after(request, 0)


@for_role(Role.REVIEWER, "GET", "POST")
def adjudicate(request: ProjectRequest, document_id: int) -> HttpResponse:
    member = request.member
    document = access.document(member, document_id)
    if not access.may_adjudicate(member, document):
        raise PermissionDenied(_("You answered this document, so another reviewer must settle it."))
    record = exposure.look(member, document)
    inputs = dict(request.POST.lists()) if request.method == "POST" else None
    form = DecisionForm(record, inputs)
    if inputs is not None:
        with showing_refusal(request):
            if _decide(request, record, form):
                return _next_after(request, document.pk)
    waiting = disputes.disputes_for(member)
    last = record.decision
    return page(
        request,
        "adjudication/adjudicate.html",
        document=record.document,
        record=record,
        form=form,
        layers=_evidence_layers(form, record.document.text),
        notes=[answer.note for answer in record.counted if answer.note],
        reopened=last if last and last.kind == Decision.Kind.REOPENED else None,
        failures=form.new_failures if form.entries and not form.wrong_controls else [],
        tags=Decision.Tag.choices,
        waiting=disputes.count_disputes(member),
        following=waiting.filter(pk__gt=document.pk).values_list("pk", flat=True).first(),
    )


def _decide(request: ProjectRequest, record: Record, form: DecisionForm) -> bool:
    member, document, etag = request.member, record.document, request.POST.get("etag", "")
    decisions.require_current(record, etag)
    if "send_back" in request.POST:
        decisions.send_back(member, document, etag, posted_text(request, "send_back_note"))
        message = _("%(id)s went back to its annotators.")
    elif form.is_valid() and (
        not form.new_failures or request.POST.get("confirmed") == form.fingerprint
    ):
        at_fault = form.at_fault
        decisions.settle(
            member, document, etag, form.entries, at_fault=at_fault, note=form.note, tag=form.tag
        )
        message = _("%(id)s waits for a better contract.") if at_fault else _("%(id)s is gold.")
    else:
        return False
    messages.success(request, message % {"id": document.key})
    return True


def _next_after(request: ProjectRequest, document_id: int) -> HttpResponse:
    member = request.member
    waiting = disputes.disputes_for(member).values_list("pk", flat=True)
    if following := waiting.filter(pk__gt=document_id).first() or waiting.first():
        return redirect("adjudicate", member.project.slug, following)
    if request.method == "POST":
        return redirect("adjudicate-next", member.project.slug)
    for_others = counts.of_documents(member.project).filter(stage=Document.Stage.DISPUTED).total()
    return page(request, "adjudication/nothing.html", for_others=for_others)


def _evidence_layers(form: DecisionForm, text: str) -> dict[str, list[Span]]:
    """Each numbered answer's evidence, under the class that gives it its colour."""
    layers: dict[str, list[Span]] = {}
    for control in (question.control for question in form.disputed):
        for number, entry in enumerate(control.candidates, 1):
            spans = find_passages(control.field, entry, text)
            layers.setdefault(f"answer-{number}", []).extend(spans)
    return layers


@for_role(Role.MANAGER, "POST")
def audit(request: ProjectRequest) -> HttpResponse:
    form = AuditForm(request.POST)
    if form.is_valid():
        return started(audits.request(request.member, form.cleaned_data["percent"]))
    messages.error(request, str(form.errors["percent"][0]))
    return redirect("annotators", request.member.project.slug)
