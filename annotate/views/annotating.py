from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import push_url

from annotate import access
from annotate.forms.answer import AnswerForm
from annotate.models import Answer, Role, Seat
from annotate.reports import overview, own_answers
from annotate.views.pages import ProjectRequest, for_role, page, paginate, posted_text
from annotate.workflow import answering, assignment
from extraction.errors import InputError


@require_GET
@for_role(Role.ANNOTATOR)
def annotate(request: ProjectRequest) -> HttpResponse:
    seat = assignment.claim_next(request.member)
    return redirect(_url(request, seat)) if seat else _workbench(request, None)


@require_http_methods(["GET", "POST"])
@for_role(Role.ANNOTATOR)
def seat(request: ProjectRequest, seat_id: int) -> HttpResponse:
    own = access.own_seat(request.member, seat_id)
    if request.method == "GET":
        assignment.touch(own)
        return _workbench(request, own)
    form = _posted_form(request, own)
    if not form.is_valid():
        return _workbench(request, own, form)
    answer = answering.submit(own, form.entries, form.note)
    if answer.kind == Answer.Kind.LATE:
        late = _(
            "Your answer to %(id)s came after the document had gone to someone else or been "
            "settled. It is kept, but not counted."
        )
        messages.warning(request, late % {"id": own.document.key})
    return _move_on(request)


@require_POST
@for_role(Role.ANNOTATOR)
def skip(request: ProjectRequest, seat_id: int) -> HttpResponse:
    own = access.own_seat(request.member, seat_id)
    try:
        answering.skip(own, posted_text(request, "reason"))
    except InputError as error:
        messages.error(request, str(error))
        return _workbench(request, own, _posted_form(request, own))
    return _move_on(request)


@require_GET
@for_role(Role.ANNOTATOR)
def answers(request: ProjectRequest) -> HttpResponse:
    seats = paginate(request, own_answers.worked_on(request.member))
    rows = own_answers.with_answers(request.member, list(seats))
    return page(request, "annotate/answers.html", page=seats, rows=rows)


def _posted_form(request: ProjectRequest, own: Seat) -> AnswerForm:
    return AnswerForm(request.member.project.version, own.document.text, dict(request.POST.lists()))


def _move_on(request: ProjectRequest) -> HttpResponse:
    following = assignment.claim_next(request.member)
    if not request.htmx:
        return redirect(_url(request, following))
    return push_url(_workbench(request, following), _url(request, following))


def _url(request: ProjectRequest, own: Seat | None) -> str:
    slug = request.member.project.slug
    return reverse("seat", args=[slug, own.pk]) if own else reverse("annotate", args=[slug])


def _workbench(
    request: ProjectRequest, own: Seat | None, form: AnswerForm | None = None
) -> HttpResponse:
    member = request.member
    template = "annotate/workbench.html" + ("#workbench" if request.htmx else "")
    done_today = overview.answered_today(member)
    if own is None:
        return page(request, template, done_today=done_today)
    earlier = own_answers.latest(own)
    if form is None:
        form = AnswerForm(member.project.version, own.document.text, {})
        if earlier:
            form.show(member.project.version.unpack(earlier.entries), earlier.note)
    return page(
        request,
        template,
        seat=own,
        form=form,
        earlier=earlier,
        done_today=done_today,
        reviewer_note=own_answers.reviewer_note(own),
        previous=own_answers.previous(own),
    )
