from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from annotate import access
from annotate.forms.filters import VerdictFilters
from annotate.models import Review, Role, Run, Verdict
from annotate.reports import comparison, releases, runs
from annotate.views.pages import ProjectRequest, for_role, page, paginate, posted_text
from annotate.workflow import exposure, reviewing
from extraction.errors import InputError
from extraction.judging import wording


@require_GET
@for_role(Role.REVIEWER)
def run_list(request: ProjectRequest) -> HttpResponse:
    return page(request, "runs/list.html", runs=runs.headlines(request.member.project))


@require_GET
@for_role(Role.REVIEWER)
def report(request: ProjectRequest, run_id: int) -> HttpResponse:
    run = access.run(request.member, run_id)
    if runs.is_being_judged(run):
        return page(request, "runs/judging.html", run=run)
    figures = runs.report(run)
    automatic = figures.automatic
    return page(
        request,
        "runs/report.html",
        run=run,
        report=figures,
        releases=releases.published(request.member.project),
        first_unreviewed=runs.verdicts(run, review="unreviewed")
        .values_list("document", flat=True)
        .first(),
        headline=wording.headline(automatic.end_to_end),
        stages=zip(wording.stages(automatic), wording.stages(figures.reviewed), strict=True),
        advice=wording.advice(automatic),
        caveats=[*figures.scope_caveats, *wording.caveats(automatic)],
        causes=wording.cause_rows(automatic),
        wrong_fields=automatic.wrong_fields.most_common(),
        failed_checks=automatic.failed_checks.most_common(),
        families=list(automatic.families.items()),
    )


@require_GET
@for_role(Role.REVIEWER)
def verdict_list(request: ProjectRequest, run_id: int) -> HttpResponse:
    run = access.run(request.member, run_id)
    filters = VerdictFilters(request.GET, request.member.project)
    found = _visible(request, run, filters).select_related("document", "review")
    rows = paginate(request, found.defer("document__text", "document__metadata"))
    return page(request, "runs/verdicts.html", run=run, filters=filters, page=rows)


@require_http_methods(["GET", "POST"])
@for_role(Role.REVIEWER)
def review(request: ProjectRequest, run_id: int, document_id: int) -> HttpResponse:
    member = request.member
    run, document = access.run(member, run_id), access.document(member, document_id)
    if run.release and run.verdicts.filter(document=document).exists():
        exposure.look(member, document)
    filtered = _visible(request, run, VerdictFilters(request.GET, member.project))
    if request.POST.get("kind") in Review.Kind.values:
        try:
            reviewing.review(
                member,
                run,
                document,
                Review.Kind(request.POST["kind"]),
                shown=request.POST.get("shown", ""),
                reason=posted_text(request, "reason"),
            )
        except InputError as error:
            messages.error(request, str(error))
        else:
            return _move_on(request, run, filtered.filter(document__gt=document))
    verdict = run.verdicts.filter(document=document).first()
    if verdict is None:
        messages.warning(
            request, _("That document has no verdict: it has no gold, or is not in the run.")
        )
        return redirect("run", member.project.slug, run.pk)
    exposure.look(member, document)
    ids = filtered.values_list("document", flat=True)
    return page(
        request,
        "runs/review.html",
        run=run,
        verdict=verdict,
        document=document,
        comparison=comparison.compare(verdict),
        previous=ids.filter(document__lt=document).last(),
        following=ids.filter(document__gt=document).first(),
        position=ids.filter(document__lte=document).count(),
        total=ids.count(),
    )


def _visible(request: ProjectRequest, run: Run, filters: VerdictFilters) -> QuerySet[Verdict]:
    """A pinned run has verdicts on documents that a new version is asking about again."""
    found = runs.verdicts(run, **filters.wanted)
    return found.exclude(document__in=access.answerable(request.member)) if run.release else found


def _move_on(request: ProjectRequest, run: Run, later: QuerySet[Verdict]) -> HttpResponse:
    slug = request.member.project.slug
    following = later.values_list("document", flat=True).first()
    if following is None:
        messages.success(request, _("Review saved. That was the last in the list."))
        return redirect("run", slug, run.pk)
    return redirect(reverse("review", args=[slug, run.pk, following], query=request.GET))
