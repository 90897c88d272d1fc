from typing import Any, Literal

from django.http import HttpResponse
from django.utils.translation import gettext as _
from ninja import Query, Status
from ninja.errors import HttpError
from pydantic import BaseModel, Field, SkipValidation

from annotate import models
from annotate.api import imports, run_reports
from annotate.api.common import idempotency
from annotate.api.common.pagination import Page, PageQuery, page_of
from annotate.api.common.payloads import Id, Request, Slug, Text
from annotate.api.common.router import Routes
from annotate.domain import access
from annotate.domain.runs import (
    comparisons,
    held_out_scores,
    reports,
    thresholds,
    verdict_export,
    wrong_values,
)
from annotate.domain.verdicts import runs
from annotate.models import Batch, Membership, Role
from extraction.errors import InputError
from extraction.thresholds.report import MAX_ERROR, MIN_ERROR
from extraction.verdicts.causes import CAUSES

routes = Routes(tags=["Outputs and reports"])

_RUN = "/projects/{slug:project}/runs/{int:run}"


class Verdict(run_reports.Figures):
    id: str = Field(description="The document's id.")
    # Pydantic refuses half a surrogate pair, which models do emit.
    output: SkipValidation[str | None] = Field(description="The model's text, untouched.")
    syntax: bool
    conforming: bool | None = Field(alias="schema")
    fidelity: bool | None
    cause: str | None
    fields: dict[str, str] = Field(description="The cause for each wrong field, by its path.")
    failed_checks: list[str]


class VerdictFilters(PageQuery):
    result: Literal["right", "failed"] | None = None
    cause: Literal[tuple(CAUSES)] | None = None  # type: ignore[valid-type]
    field: Text = Field("", description="The path of a wrong field.")
    family: Text = ""


class WrongValue(BaseModel):
    id: str = Field(description="The document's id.")
    # A key that a model made up can hold half a surrogate pair too.
    path: SkipValidation[str] = Field(description="With its rows, as `items[2].price`.")
    field: SkipValidation[str] = Field(description="Without them, as `items[].price`.")
    expected: Any
    got: Any
    cause: str


class ValuePage(Page):
    items: list[WrongValue]


class Bearable(BaseModel):
    max_error: float = Field(
        0.05, ge=MIN_ERROR, le=MAX_ERROR, description="The share that may be wrong."
    )
    second: int | None = Field(None, ge=0, description="A run: accept a value where the two agree.")
    shuffled: bool = Field(False, description="The documents were uploaded in a random order.")


class ValueFilters(PageQuery):
    field: Text = Field("", description="Only the values in this field or its parts.")


@routes.post("/projects/{slug:project}/outputs", **imports.taking(output='{"city": "Lyon"}'))
def import_outputs(
    request: Request, project: Slug, options: Query[imports.OutputOptions]
) -> HttpResponse:
    """For managers. The job judges them too, and its result has the `run_id`."""
    return imports.start(request, project, Batch.Kind.OUTPUTS, options)


@routes.get(f"{_RUN}/report", response=run_reports.Report)
def get_report(request: Request, project: Slug, run: Id) -> object:
    """For reviewers. The same object as `cotejo report run --json`, on the development split."""
    judged = _judged(access.member(request.user, project, Role.REVIEWER), run)
    return reports.full_report(judged).to_dict()


@routes.get(f"{_RUN}/verdicts", response=page_of(Verdict))
def list_verdicts(request: Request, project: Slug, run: Id, query: Query[VerdictFilters]) -> object:
    """For reviewers. Each counts as opened. It never lists a held-out document, or one that you
    may still answer.
    """
    member = access.member(request.user, project, Role.REVIEWER)
    judged = _judged(member, run)
    wanted = query.model_dump(exclude={*PageQuery.model_fields}, exclude_defaults=True)
    found = access.visible_verdicts(member, judged, runs.verdicts(judged, **wanted))
    chosen, following = query.cut(found.select_related("document", "output"), "document_id")
    outputs = {v.document.key: v.output and v.output.reply.text for v in chosen}
    lines = verdict_export.lines(member, judged, found.filter(pk__in=[v.pk for v in chosen]))
    items = [line | {"output": outputs[line["id"]]} for line in lines]
    return {"items": items, "next_cursor": following}


@routes.get(f"{_RUN}/values", response=ValuePage)
def list_wrong_values(
    request: Request, project: Slug, run: Id, query: Query[ValueFilters]
) -> object:
    """For reviewers. Every wrong, missing or extra value of `limit` documents, which are chosen
    and opened as verdicts are.
    """
    member = access.member(request.user, project, Role.REVIEWER)
    judged = _judged(member, run)
    found = wrong_values.verdicts(judged, wrong=query.field)
    if query.field and not found.exists():
        wrong_values.require_field(judged, query.field)
    chosen, following = query.cut(access.visible_verdicts(member, judged, found), "document_id")
    on_page = judged.verdicts.filter(pk__in=[verdict.pk for verdict in chosen])
    items = list(wrong_values.lines(member, judged, on_page, query.field))
    return {"items": items, "next_cursor": following}


@routes.get(f"{_RUN}/comparison/{{int:other}}", response=run_reports.Comparison)
def compare_runs(request: Request, project: Slug, run: Id, other: Id) -> object:
    """For reviewers. On the development documents that both runs were judged on."""
    member = access.member(request.user, project, Role.REVIEWER)
    return comparisons.compare(_judged(member, run), _judged(member, other)).to_dict()


@routes.get(f"{_RUN}/threshold", response=run_reports.Thresholds)
def get_thresholds(request: Request, project: Slug, run: Id, query: Query[Bearable]) -> object:
    """For reviewers. Which values can be accepted unread, by the development split. Gold that
    would void the promise is refused with 422.
    """
    member = access.member(request.user, project, Role.REVIEWER)
    second = None if query.second is None else _judged(member, query.second)
    judged = _judged(member, run)
    return thresholds.thresholds(judged, query.max_error, second, shuffled=query.shuffled).to_dict()


@routes.post(f"{_RUN}/held-out", response={201: run_reports.HeldOutReport})
def score_held_out(request: Request, project: Slug, run: Id) -> object:
    """For managers. Every scoring is recorded, so send an `Idempotency-Key` if you may retry."""
    member = access.member(request.user, project, Role.MANAGER)
    judged = _judged(member, run)
    idempotency.once(
        request, judged.scorings.all(), lambda: held_out_scores.score(member, judged).scoring
    )
    return Status(201, _last_scoring(judged))


@routes.get(f"{_RUN}/held-out", response=run_reports.HeldOutReport)
def get_held_out_report(request: Request, project: Slug, run: Id) -> object:
    """For reviewers. The totals that the run's last scoring showed."""
    return _last_scoring(access.run(access.member(request.user, project, Role.REVIEWER), run))


def _judged(member: Membership, run_id: int) -> models.Run:
    run = access.run(member, run_id)
    try:
        runs.require_judged(run)
    except InputError as error:
        raise HttpError(409, str(error)) from None
    return run


def _last_scoring(run: models.Run) -> object:
    report = held_out_scores.report(run)
    if report is None:
        raise HttpError(404, _("This run has not been scored on the held-out split."))
    return report.to_dict()
