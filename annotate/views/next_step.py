"""The one main button on a project's home."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import gettext as _

from annotate.domain.annotation.own_work import Workload
from annotate.domain.projects.overview import Pipeline
from annotate.models import Document, Membership


@dataclass(frozen=True)
class Step:
    label: str
    url: str


def next_step(member: Membership, work: Workload, pipeline: Pipeline | None) -> Step | None:
    def step(label: str, route: str, *arguments: str) -> Step:
        return Step(label, reverse(route, args=[member.project.slug, *arguments]))

    if member.project.archived_at:
        return None
    annotate = step(_("Annotate"), "annotate") if work.to_answer or work.sent_back else None
    if pipeline is None:
        return annotate
    has_gold = pipeline.stages[Document.Stage.GOLD] > 0
    is_short_handed = pipeline.colleagues + 1 < member.project.overlap and not has_gold
    manages = member.is_manager
    # Someone who answers a document cannot settle it, so reviewers are not nudged into that.
    annotates = work.answered or member.project.settle_together or not pipeline.colleagues
    options = [
        (manages and not pipeline.documents, step(_("Upload documents"), "upload", "documents")),
        (pipeline.to_adjudicate, step(_("Adjudicate"), "adjudicate-next")),
        (manages and is_short_handed, step(_("Invite annotators"), "team")),
        (annotates and annotate, annotate),
        (manages and has_gold and not pipeline.runs, step(_("Upload a run"), "upload", "outputs")),
        (pipeline.reviewed < pipeline.verdicts, step(_("Review outputs"), "runs")),
        (manages and has_gold, step(_("Export gold"), "data")),
        (annotate, annotate),
    ]
    return next((option for applies, option in options if applies), None)
