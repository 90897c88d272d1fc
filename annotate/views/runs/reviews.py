from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from annotate.domain import access
from annotate.domain.blindness import openings
from annotate.domain.runs import inspection, remedies, reviews, run_exports, suspects
from annotate.domain.runs.value_tables import value_table
from annotate.domain.verdicts import runs
from annotate.forms.runs import VerdictFilters
from annotate.models import Document, Review, Role, Run, Verdict
from annotate.views.common import notices
from annotate.views.common.pages import (
    ProjectRequest,
    for_role,
    neighbours,
    page,
    posted_text,
    showing_refusal,
    started,
    wants_csv,
)
from annotate.views.common.pagination import paginate
from annotate.views.contracts.publishing import propose

_DIGIT_KEYS = 9


@for_role(Role.REVIEWER, "GET")
def verdict_list(request: ProjectRequest, run_id: int) -> HttpResponse:
    run = access.run(request.member, run_id)
    filters = VerdictFilters(request.GET, run)
    found, total = _listed(request, run, filters)
    found = found.select_related("document", "review").defer("document__text", "document__metadata")
    rows = paginate(request, found, total)
    return page(request, "runs/verdicts.html", run=run, filters=filters, page=rows)


@for_role(Role.REVIEWER, "POST")
def export(request: ProjectRequest, run_id: int) -> HttpResponse:
    member, run = request.member, access.run(request.member, run_id)
    kind, filters = run_exports.Kind.VERDICTS, VerdictFilters(request.GET, run).wanted
    return started(run_exports.request(member, run, kind, filters, as_csv=wants_csv(request)))


@for_role(Role.REVIEWER, "GET", "POST")
def review(request: ProjectRequest, run_id: int, document_id: int) -> HttpResponse:
    member = request.member
    run, document = access.run(member, run_id), access.document(member, document_id)
    verdict = run.verdicts.filter(document=document).first()
    if verdict is None:
        return _without_verdict(request, run, document)
    openings.look(member, run, document)
    if request.POST.get("kind") in Review.Kind.values:
        with showing_refusal(request):
            _save(request, verdict)
            return _offer_spellings(request, verdict) or _move_on(request, run, document)
    filters = VerdictFilters(request.GET, run)
    listed, total = _listed(request, run, filters)
    inspected = inspection.inspect(verdict)
    table = value_table(inspected, field=filters.wanted.get("wrong", ""))
    results = list(dict.fromkeys([*(table.overrulable if table else ()), *inspected.results]))
    return page(
        request,
        "runs/review.html",
        run=run,
        verdict=verdict,
        document=document,
        inspection=inspected,
        table=table,
        results=results,
        keyed=results[:_DIGIT_KEYS],
        reviewed_before=reviews.reviewed_before(member, run, document),
        **neighbours(listed, document, total),
    )


@for_role(Role.MANAGER, "GET", "POST")
def alias(request: ProjectRequest, run_id: int, document_id: int) -> HttpResponse:
    member, run = request.member, access.run(request.member, run_id)
    verdict = get_object_or_404(run.verdicts, document=access.document(member, document_id))
    openings.look(member, run, verdict.document)
    paths = request.GET.getlist("path")
    back = reverse("review", args=[member.project.slug, run.pk, document_id])
    return propose(request, lambda: remedies.spellings(member.project, verdict, paths), back)


@for_role(Role.REVIEWER, "GET")
def suspect_list(request: ProjectRequest) -> HttpResponse:
    project = request.member.project
    rows = paginate(request, suspects.suspects(project))
    found = suspects.described(request.member, list(rows))
    return page(request, "runs/suspects.html", page=rows, suspects=found)


def _without_verdict(request: ProjectRequest, run: Run, document: Document) -> HttpResponse:
    member, slug = request.member, request.member.project.slug
    if not reviews.awaits_settling(run, document):
        messages.warning(
            request, _("That document has no verdict: it has no gold, or is not in the run.")
        )
        return redirect("run", slug, run.pk)
    notice = _("The reference of %(id)s was sent back. Settle it again, and its verdicts return.")
    messages.warning(request, notice % {"id": document.key})
    if member.project.archived_at or not access.may_adjudicate(member, document):
        return redirect("run", slug, run.pk)
    return redirect("adjudicate", slug, document.pk)


def _listed(
    request: ProjectRequest, run: Run, filters: VerdictFilters
) -> tuple[QuerySet[Verdict], int]:
    """The verdicts that this person may list, and how many they are."""
    wanted = filters.wanted
    found = access.visible_verdicts(request.member, run, runs.verdicts(run, **wanted))
    return found, runs.count_verdicts(run, found, **wanted)


def _filtered(request: ProjectRequest, run: Run) -> QuerySet[Verdict]:
    return _listed(request, run, VerdictFilters(request.GET, run))[0]


def _save(request: ProjectRequest, verdict: Verdict) -> None:
    posted = request.POST
    reviews.review(
        request.member,
        verdict.run,
        verdict.document,
        Review.Kind(posted["kind"]),
        shown=posted.get("shown", ""),
        reason=posted_text(request, "reason"),
        fields=_ticked(request, verdict, "field") if "by_field" in posted else None,
    )


def _ticked(request: ProjectRequest, verdict: Verdict, name: str) -> list[str]:
    """A form names fields by number: a key that a model made up may not survive a page."""
    paths = inspection.overrulable(verdict)
    return [path for n, path in enumerate(paths, 1) if str(n) in request.POST.getlist(name)]


def _offer_spellings(request: ProjectRequest, verdict: Verdict) -> HttpResponse | None:
    """The overruling stands by itself. A spelling changes every run, so its effect comes first."""
    overruled = _ticked(request, verdict, "field")
    paths = [path for path in _ticked(request, verdict, "spelling") if path in overruled]
    if not (paths and request.member.is_manager):
        return None
    messages.success(request, _("Review saved."))
    place = request.member.project.slug, verdict.run_id, verdict.document_id
    return redirect(reverse("alias", args=place, query={"path": paths}))


def _move_on(request: ProjectRequest, run: Run, document: Document) -> HttpResponse:
    slug, here = request.member.project.slug, request.get_full_path()
    if request.GET.get("from") == "suspects":
        notices.done(request, _("Review saved."), back=here)
        return redirect("suspects", slug)
    later = _filtered(request, run).filter(document__gt=document)
    following = later.values_list("document", flat=True).first()
    if following is None or document.split == Document.Split.TEST:
        notices.done(request, _("Review saved. That was the last in the list."), back=here)
        return redirect("run", slug, run.pk)
    if request.POST["kind"] == Review.Kind.REFERENCE_WRONG:
        # It has no verdict now, so "Your last review" passes it over.
        notices.done(request, _("Review saved."), back=here)
    return redirect(reverse("review", args=[slug, run.pk, following], query=request.GET))
