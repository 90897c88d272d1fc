"""A project at a glance. Only counts are here, so nothing in it can break blindness."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate import access
from annotate.models import Answer, Document, Membership, Project, Role, Seat, Verdict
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
    seats = dict(member.seats.values_list("state").annotate(Count("pk")))
    offered = access.offered(member).count()
    return OwnWork(
        to_answer=offered + seats.get(Seat.State.HELD, 0),
        sent_back=seats.get(Seat.State.RETURNED, 0),
        answered=seats.get(Seat.State.ANSWERED, 0),
    )


def answered_today(member: Membership) -> int:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    today = member.answers.filter(kind=Answer.Kind.SEATED, created_at__gte=midnight)
    return today.values("document").distinct().count()


def pipeline(member: Membership) -> Pipeline:
    project = member.project
    stages = dict(project.documents.values_list("stage").annotate(Count("pk")))
    verdicts = Verdict.objects.filter(
        run__project=project, document__split=Document.Split.DEV
    ).aggregate(all=Count("pk"), reviewed=Count("review"))
    return Pipeline(
        stages=dict.fromkeys(Stage.values, 0) | stages,
        to_adjudicate=disputes_for(member).count(),
        stranded=stranded(project).count(),
        colleagues=project.members.filter(is_active=True).count() - 1,
        runs=without_tries(project).count(),
        verdicts=verdicts["all"],
        reviewed=verdicts["reviewed"],
    )


def disputes_for(member: Membership) -> QuerySet[Document]:
    return access.adjudicable(member).filter(stage=Stage.DISPUTED).order_by("pk")


def stranded(project: Project) -> QuerySet[Document]:
    """Documents with an open seat that none of the people who annotate can take."""
    has_answered = Exists(Answer.objects.filter(author=OuterRef("pk")))
    has_skipped = Exists(Seat.objects.filter(member=OuterRef("pk"), state=Seat.State.SKIPPED))
    # Reviewers and managers could annotate, but counting on those who never do would hide these.
    annotating = Q(role=Role.ANNOTATOR) | Q(has_answered) | Q(has_skipped)
    people = list(project.members.filter(annotating, is_active=True))
    documents = project.documents.filter(open_seats__gt=0)
    for person in people:
        documents = documents.exclude(access.is_answerable_by(person))
    return documents if people else documents.none()
