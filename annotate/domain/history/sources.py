"""The tables that the history is read from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from annotate.domain.history import descriptions
from annotate.domain.history.descriptions import Description
from annotate.models import (
    Answer,
    Decision,
    Event,
    Example,
    Exposure,
    Job,
    Opening,
    Project,
    Review,
    Scoring,
    Seat,
    Variant,
)


class Topic(models.TextChoices):
    ANSWERS = "answers", _("Answers and decisions")
    RUNS = "runs", _("Runs and reviews")
    DATA = "data", _("Imports, exports and erasures")
    PROJECT = "project", _("Team, settings and contract")
    LOOKS = "looks", _("Looks at answers and verdicts")


@dataclass(frozen=True)
class Source:
    topic: Topic
    rows: Callable[[Project], QuerySet[Any]]
    person: str
    # `deed` takes these columns, in this order.
    columns: tuple[str, ...]
    deed: Callable[..., Description]
    time: str = "created_at"


def _on_documents(
    topic: Topic,
    rows: QuerySet[Any],
    member: str,
    deed: Callable[..., Description],
    *columns: str,
    document: str = "document",
    time: str = "created_at",
) -> Source:
    return Source(
        topic,
        lambda project: rows.filter(**{f"{document}__project": project}),
        f"{member}__user__name",
        (document, f"{document}__key", *columns),
        deed,
        time,
    )


def _jobs(topic: Topic, *kinds: Job.Kind) -> Source:
    columns = "project__slug", "kind", "state", "arguments"
    return Source(
        topic,
        lambda p: p.jobs.filter(kind__in=kinds),
        "requester__user__name",
        columns,
        descriptions.job,
    )


def _events(topic: Topic, kinds: set[Event.Kind]) -> Source:
    columns = "kind", "subject", "details"
    return Source(
        topic, lambda p: p.events.filter(kind__in=kinds), "actor__name", columns, descriptions.event
    )


_ON_DATA = {Event.Kind.ERASURE, Event.Kind.EXPORT}
# An import is one act, however many answers it brought.
_GIVEN = Answer.with_unpublished.exclude(kind=Answer.Kind.IMPORTED)
_SKIPS = Seat.objects.filter(state=Seat.State.SKIPPED)
_CHECKED = Variant.objects.exclude(checked_at=None)

SOURCES = (
    _on_documents(Topic.ANSWERS, _GIVEN, "author", descriptions.answer, "kind", "predecessor"),
    _on_documents(Topic.ANSWERS, _SKIPS, "member", descriptions.skip, time="touched_at"),
    _on_documents(Topic.ANSWERS, Decision.objects.all(), "author", descriptions.decision, "kind"),
    _jobs(Topic.ANSWERS, Job.Kind.AUDIT),
    _on_documents(
        Topic.RUNS, Review.objects.all(), "author", descriptions.review, "kind", "run__name"
    ),
    _on_documents(
        Topic.RUNS, _CHECKED, "checked_by", descriptions.variant, "state", time="checked_at"
    ),
    _jobs(Topic.RUNS, Job.Kind.EXTRACT, Job.Kind.JUDGE, Job.Kind.HOLD_OUT),
    Source(
        Topic.RUNS,
        lambda project: Scoring.objects.filter(run__project=project),
        "member__user__name",
        ("run__name",),
        descriptions.scoring,
    ),
    _jobs(Topic.DATA, Job.Kind.IMPORT, Job.Kind.EXPORT, Job.Kind.RELEASE),
    _events(Topic.DATA, _ON_DATA),
    _events(Topic.PROJECT, set(Event.Kind) - _ON_DATA),
    Source(
        Topic.PROJECT,
        lambda p: p.versions.all(),
        "created_by__name",
        ("number",),
        descriptions.version,
    ),
    _on_documents(
        Topic.PROJECT,
        Example.objects.all(),
        "author",
        descriptions.example,
        document="gold__document",
    ),
    _on_documents(Topic.LOOKS, Exposure.objects.all(), "member", descriptions.exposure),
    _on_documents(Topic.LOOKS, Opening.objects.all(), "member", descriptions.opening, "run"),
)
