"""Some figures need every answer read again. A large project's come from a sample."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from annotate.domain.agreement.figures import agreement
from annotate.models import AgreementShare, Document, Project

SAMPLE_SIZE = 2000


@dataclass(frozen=True)
class Sample:
    documents: QuerySet[Document]
    # The number of documents that it was drawn from, or None if it is all of them.
    drawn_from: int | None


def of_doubly_answered(project: Project) -> Sample:
    documents = project.documents.filter(
        Exists(AgreementShare.objects.filter(document=OuterRef("pk")))
    )
    total = agreement(project).documents
    if total <= SAMPLE_SIZE:
        return Sample(documents, None)
    # A text's hash gives a random order that is the same each time.
    below = f"{16**8 * SAMPLE_SIZE // total:08x}"
    return Sample(documents.filter(digest__lt=below), total)
