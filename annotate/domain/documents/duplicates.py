"""Documents with identical text. Each counts in a score, so one case can weigh double."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotate.models import Batch, Document, Project
from annotate.models.documents import digest_of

_MAX_NAMED = 10


def first_of(document: Document) -> QuerySet[Document]:
    return all_of(document)[:_MAX_NAMED]


def all_of(document: Document) -> QuerySet[Document]:
    same = Document.objects.filter(project=document.project_id, digest=document.digest)
    return same.exclude(pk=document.pk).only("key").order_by("pk")


def flag_copies(batch: Batch) -> None:
    """Those of an import whose text another document has, be that one published or not."""
    documents = Document.with_unpublished.filter(batch=batch)
    documents.filter(_has_copy(batch.project_id)).update(may_be_copy=True)


def flagged(project: Project) -> QuerySet[Document]:
    """Any of these may have outlived the document that it repeated."""
    return Document.with_unpublished.filter(project=project, may_be_copy=True)


def repeated_texts(project: Project, ids: Sequence[int] | None = None) -> QuerySet[Document, Any]:
    """Their digests, of all documents or of some. Only the flagged documents are read."""
    copies = flagged(project).filter(_has_copy(project.pk))
    if ids is None:
        # With no term on the digest, SQLite passes over the index and scans the project.
        copies = copies.filter(digest__gt="")
    else:
        copies = copies.filter(digest__in=Document.objects.filter(pk__in=ids).values("digest"))
    return copies.exclude(digest=digest_of("")).values_list("digest", flat=True)


def _has_copy(project_id: int) -> Exists:
    same = Document.with_unpublished.filter(project=project_id, digest=OuterRef("digest"))
    return Exists(same.exclude(pk=OuterRef("pk")))


def notices(batch: Batch) -> list[str]:
    """About the texts that an import, published or not, repeats or finds already there."""
    documents = Document.with_unpublished.filter(
        Q(batch=batch) | Q(batch__is_published=True), project=batch.project_id
    )
    # The index alone answers this, so only the rows of repeated texts are ever read.
    by_text = Document.with_unpublished.filter(project=batch.project_id).values("digest")
    suspects = by_text.annotate(rows=Count("*")).filter(rows__gt=1).values("digest")
    repeated = (
        documents.filter(digest__in=suspects)
        .values("digest")
        .annotate(copies=Count("pk"), new=Count("pk", filter=Q(batch=batch)), first=Min("pk"))
        .filter(copies__gt=1, new__gt=0)
        .order_by("first")
    )
    groups = list(repeated.values_list("digest", "copies")[: _MAX_NAMED + 1])
    said = []
    for digest, copies in groups[:_MAX_NAMED]:
        keys = documents.filter(digest=digest).order_by("pk").values_list("key", flat=True)
        named = [f"“{key}”" for key in keys[:_MAX_NAMED]] + ["…"] * (copies > _MAX_NAMED)
        said.append(_("These documents have identical text: %(ids)s.") % {"ids": ", ".join(named)})
    if len(groups) > _MAX_NAMED:
        notice = _("More texts that are repeated: %(count)d.")
        said.append(notice % {"count": repeated.count() - _MAX_NAMED})
    return said
