"""The documents that an import, or its preview, can attach labels and outputs to."""

from django.db.models import Q, QuerySet

from annotate.models import Document, Job, Project
from annotate.models.documents import digest_of
from extraction.files.label_studio.matching import KnownDocuments


def known_documents(project: Project, job: Job | None = None) -> KnownDocuments:
    """Label Studio's tasks find their documents by text or by file, and not by id alone."""
    digests = visible_documents(project, job).order_by("pk").values_list("key", "digest")
    return KnownDocuments(digests.iterator(), digest_of)


def visible_documents(project: Project, job: Job | None) -> QuerySet[Document]:
    """The project's, with any that the job has just staged."""
    is_there = Q(batch__is_published=True) | (Q(batch__job=job) if job else Q())
    return Document.with_unpublished.filter(is_there, project=project)
