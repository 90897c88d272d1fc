"""Locks that last until the transaction ends. Take them in the order of this file."""

from collections import deque
from collections.abc import Iterable

from django.db import connection
from django.db.models import QuerySet

from annotate.db.prepared import Prepared
from annotate.models import Document, Project

# Sets these locks apart from other advisory ones.
_COUNTS = 1


def lock_project(project: Project) -> None:
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)


def for_update(documents: QuerySet[Document], *, skip_locked: bool = False) -> QuerySet[Document]:
    """Always in one order, so that two writers cannot wait for each other."""
    in_order = documents.order_by("pk")
    return in_order.select_for_update(skip_locked=skip_locked, of=["self"], no_key=True)


def wait_for_writers(documents: QuerySet[Document]) -> None:
    """Lock any number of documents, without loading them. SQLite has one writer."""
    if connection.features.has_select_for_update:
        deque(for_update(documents).values_list("pk").iterator(), maxlen=0)


def lock_documents(
    project: Project, ids: Iterable[int], only: tuple[str, ...] = ()
) -> list[Document]:
    """With `only`, their other columns are deferred."""
    ids = list(ids)
    documents = _locked.all(project.pk, *ids, only=only) if ids else []
    for document in documents:
        document.project = project
    return documents


@Prepared
def _locked(project_id: int, *ids: int, only: tuple[str, ...]) -> QuerySet[Document]:
    documents = for_update(Document.objects.filter(project=project_id, pk__in=ids))
    return documents.only(*only) if only else documents


def lock_counts(project_id: int) -> None:
    """Writers would otherwise each hold a count that the other wants. SQLite has one writer."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_COUNTS, project_id])
