"""The verdicts on documents that share a text or a group. No other verdict is read."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from annotate.models import Document, Project, Verdict
from annotate.models.documents import digest_of
from extraction.verdicts.clusters import find_clusters

_NO_TEXT = digest_of("")
_CHUNK = 500


def rows(
    project: Project, verdicts: QuerySet[Verdict, Any], columns: Sequence[str]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each of these verdicts that is related to another of them: its cluster, and its columns."""
    documents = Document.with_unpublished.filter(project=project)
    digests = documents.filter(may_be_related=True).values("digest")
    # The order leads SQLite to the index of these documents.
    if not digests.order_by("digest")[:1]:
        return
    candidates = verdicts.filter(document__in=documents.filter(digest__in=digests).values("pk"))
    labels = candidates.values_list("document", "document__digest", "document__group")
    clusters = find_clusters(
        (pk, None if digest == _NO_TEXT else digest, group) for pk, digest, group in labels
    )
    ids = sorted(clusters)
    for start in range(0, len(ids), _CHUNK):
        chunk = verdicts.filter(document__in=ids[start : start + _CHUNK])
        yield from ((clusters[row["document"]], row) for row in chunk.values("document", *columns))
