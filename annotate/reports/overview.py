"""A project at a glance. Only counts are here, so nothing in it can break blindness."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull
from django.utils import timezone

from annotate import access
from annotate.models import Answer, Document, Membership, Project, Role, Seat
from annotate.models.prepared import Prepared
from annotate.reports import counts
from annotate.reports.runs import without_tries

Stage = Document.Stage


@dataclass(frozen=True)
class OwnWork:
    to_answer: int
    sent_back: int
    answered: int


@dataclass(frozen=True)
class Pipeline:
    stages: dict[str, int]
    to_adjudicate: int
    stranded: int
    colleagues: int
    runs: int
    verdicts: int
    reviewed: int

    @property
    def documents(self) -> int:
        return sum(self.stages.values())

    @property
    def for_another_reviewer(self) -> int:
        return self.stages[Stage.DISPUTED] - self.to_adjudicate


def own_work(member: Membership) -> OwnWork:
    seats = dict(member.seats.values_list("state").annotate(count=Count("*")))
    offered = counts.of_documents(member.project).filter(access.is_offered_to(member)).total()
    return OwnWork(
        to_answer=offered + seats.get(Seat.State.HELD, 0),
        sent_back=seats.get(Seat.State.RETURNED, 0),
        answered=seats.get(Seat.State.ANSWERED, 0),
    )


def answered_today(member: Membership) -> int:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    return _documents_answered.number(member.pk, since=midnight) or 0


@Prepared
def _documents_answered(member_id: int, *, since: datetime) -> QuerySet[Answer, Any]:
    own = Answer.with_unpublished.filter(author=member_id, kind=Answer.Kind.SEATED)
    recent = own.filter(created_at__gte=since).values("author")
    return recent.annotate(count=Count("document", distinct=True)).values_list("count")


def pipeline(member: Membership) -> Pipeline:
    project = member.project
    documents, verdicts = counts.of_documents(project), counts.of_verdicts(*project.runs.all())
    reviewed = verdicts.filter(present_split=Document.Split.DEV).by("is_reviewed")
    return Pipeline(
        stages=dict.fromkeys(Stage.values, 0) | documents.by("stage"),
        to_adjudicate=count_disputes(member),
        stranded=documents.filter(is_stranded(project)).total(),
        colleagues=project.members.filter(is_active=True).count() - 1,
        runs=without_tries(project).count(),
        verdicts=sum(reviewed.values()),
        reviewed=reviewed.get(True, 0),
    )


def disputes_for(member: Membership) -> QuerySet[Document]:
    return member.project.documents.filter(_is_dispute_for(member)).order_by("pk")


def count_disputes(member: Membership) -> int:
    return counts.of_documents(member.project).filter(_is_dispute_for(member)).total()


def is_stranded(project: Project) -> Q:
    """Documents with an open seat that none of the people who annotate can take."""
    has_skipped = Exists(Seat.objects.filter(member=OuterRef("pk"), state=Seat.State.SKIPPED))
    # Reviewers and managers could annotate, but counting on those who never do would hide these.
    annotating = Q(role=Role.ANNOTATOR) | has_answered() | Q(has_skipped)
    people = project.members.filter(annotating, is_active=True)
    closed = [~access.is_answerable_by(person) for person in people]
    return Q(*closed, open_seats__gt=0) if closed else Q(pk__in=[])


def has_answered() -> Q:
    """Of members."""
    # For EXISTS, PostgreSQL reads every answer. Only an index on the author has this order.
    first = Answer.objects.filter(author=OuterRef("pk")).order_by("kind", "created_at")
    return Q(IsNull(Subquery(first.values("pk")[:1]), False))


def _is_dispute_for(member: Membership) -> Q:
    return access.is_adjudicable_by(member) & Q(stage=Stage.DISPUTED)
