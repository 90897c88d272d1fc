"""A project's agreement, from its blind answers."""

from collections.abc import Iterator
from itertools import groupby

from django.core.cache import cache
from django.db.models import Count, Max, QuerySet

from annotate.models import Answer, Project
from annotate.reports.records import entries_by_author
from extraction.agreement.report import AgreementReport, measure_agreement
from extraction.answers import Entries


def agreement(project: Project) -> AgreementReport:
    blind = Answer.objects.filter(author__project=project, is_blind=True)
    blind = blind.exclude(kind=Answer.Kind.LATE)
    # Answers are append-only, so their count and latest time say whether anything has changed.
    count, latest = blind.aggregate(Count("pk"), Max("created_at")).values()
    state = count, latest, project.version.pk, project.thresholds
    cached: tuple[object, AgreementReport] | None = cache.get(f"agreement:{project.pk}")
    if cached and cached[0] == state:
        return cached[1]
    report = measure_agreement(project.contract, _by_document(project, blind), project.thresholds)
    cache.set(f"agreement:{project.pk}", (state, report), timeout=None)
    return report


def _by_document(project: Project, answers: QuerySet[Answer]) -> Iterator[dict[str, Entries]]:
    rows = answers.only("document_id", "author_id", "entries").order_by("document_id", "pk")
    for _document, its_answers in groupby(rows.iterator(), key=lambda answer: answer.document_id):
        said = entries_by_author(project.version, its_answers)
        yield {str(author): entries for author, entries in said.items()}
