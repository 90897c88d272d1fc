"""The verdicts on documents that share a text or a group, counted by cluster."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

from django.db.models import Case, Count, Exists, F, OuterRef, QuerySet, TextField, Value, When
from django.db.models.functions import Cast

from annotate.models import Document, Project, Verdict
from annotate.models.documents import digest_of
from extraction import jsontext
from extraction.verdicts.clusters import Cluster, find_clusters
from extraction.verdicts.document_tally import DocumentTally, Outcome
from extraction.verdicts.report import RunReport

_NO_TEXT = digest_of("")
_RESULTS = "syntax", "schema", "fidelity"
COUNTS = "value_counts", "row_counts"

# A document's digest, which is empty unless another has the same text, and its group.
RELATION = "shared_text", "shared_group"
# The columns of each of a cluster's verdicts, and how many of them have those.
Members = Sequence[tuple[dict[str, Any], int]]


class Clusters:
    """A group is a cluster, unless a text joins it to more."""

    def __init__(self, relations: Iterable[tuple[str, str]]) -> None:
        """Of the documents in question, at least those that share their text."""
        copies = {(text, group) for text, group in relations if text}
        leaders = find_clusters((copy, *copy) for copy in copies)
        self._by_text = {copy[0]: leaders.get(copy, copy) for copy in copies}
        self._by_group = {copy[1]: leaders.get(copy, copy) for copy in copies if copy[1]}

    def of(self, text: str, group: str) -> Cluster:
        return self._by_text.get(text) or self._by_group.get(group) or group or None


def with_clusters(
    project: Project, verdicts: QuerySet[Verdict, Any]
) -> tuple[QuerySet[Verdict, Any], Clusters]:
    """For code that reads all these verdicts. They get the columns of `RELATION`."""
    found, has_copies = _with_relations(project, verdicts)
    copies = found.filter(document__in=_with_texts(project, _repeated(project)).values("pk"))
    return found, Clusters(copies.values_list(*RELATION).distinct() if has_copies else ())


def are_more_than(project: Project, limit: int) -> bool:
    """About so many documents may be related. It reads no more than that."""
    return bool(_marked(project).order_by("digest").values("digest")[limit : limit + 1])


def kinds(
    project: Project, verdicts: QuerySet[Verdict, Any], *more: str, with_lone: bool = False
) -> Iterator[tuple[Members, int]]:
    """Each kind of cluster, and how many there are of it. No cluster spans two runs.

    A member has the three verdicts, its run, and `more` columns. Its counts are still text.
    `with_lone` gives each unrelated document too, as a cluster of one.
    """
    names = "run", *_RESULTS, *more
    columns = (Cast(name, TextField()) if name in COUNTS else name for name in names)
    by_run = defaultdict(list)
    # Many rows have the same counts, which a wide contract makes long.
    shared = cache(tuple)
    for text, group, *stored, amount in _read(project, verdicts, columns, with_lone):
        by_run[stored[0]].append(((text, group), shared(tuple(stored)), amount))
    for rows in by_run.values():
        clusters = Clusters(relation for relation, _stored, _amount in rows)
        members: dict[Cluster, dict[tuple[Any, ...], int]] = defaultdict(dict)
        for relation, row, amount in rows:
            own = members[clusters.of(*relation)]
            own[row] = own.get(row, 0) + amount
        alike = Counter({frozenset([(row, 1)]): n for row, n in members.pop(None, {}).items()})
        alike.update(frozenset(own.items()) for own in members.values())
        for kind, times in alike.items():
            if with_lone or sum(amount for _row, amount in kind) > 1:
                yield [(dict(zip(names, row, strict=True)), n) for row, n in kind], times


def relate_documents(tally: DocumentTally, members: Members, times: int) -> None:
    results = itemgetter(*_RESULTS)
    tally.relate(
        ((Outcome.of(*results(row), row.get("family", "")), n) for row, n in members), times
    )


def relate(report: RunReport, members: Members, times: int, *, has_values: bool = True) -> None:
    """Join documents that were added on their own, though perhaps without their values.

    The members need the columns of `COUNTS`.
    """
    relate_documents(report.documents, members, times)
    for tally, column in zip((report.values, report.rows), COUNTS, strict=True):
        counts = [(jsontext.loads_own(row[column]), amount) for row, amount in members]
        tally.add_cluster(counts, times)
        if has_values:
            for alone, amount in counts:
                tally.add_cluster([(alone, 1)], -amount * times)


def by_document(project: Project, verdicts: QuerySet[Verdict, Any]) -> dict[int, int]:
    """The cluster of each related document, for code that reads these verdicts one by one."""
    found = _read(project, verdicts, ["document"])
    return find_clusters((document, text, group) for text, group, document, _amount in found)


def _marked(project: Project) -> QuerySet[Document]:
    return Document.with_unpublished.filter(project=project, may_be_related=True)


def _with_texts(project: Project, documents: QuerySet[Document, Any]) -> QuerySet[Document]:
    return Document.with_unpublished.filter(project=project, digest__in=documents.values("digest"))


def _repeated(project: Project) -> QuerySet[Document, Any]:
    same = Document.with_unpublished.filter(project=project, digest=OuterRef("digest"))
    copies = _marked(project).filter(Exists(same.exclude(pk=OuterRef("pk"))))
    return copies.exclude(digest=_NO_TEXT).values("digest")


def _with_relations(
    project: Project, verdicts: QuerySet[Verdict, Any]
) -> tuple[QuerySet[Verdict, Any], bool]:
    """And whether any text is repeated."""
    repeated = _repeated(project)
    has_copies = repeated.exists()
    is_copy = When(document__digest__in=repeated, then=F("document__digest"))
    text = Case(is_copy, default=Value("")) if has_copies else Value("")
    return verdicts.annotate(shared_text=text, shared_group=F("document__group")), has_copies


def _read(
    project: Project,
    verdicts: QuerySet[Verdict, Any],
    columns: Iterable[str | Cast],
    with_lone: bool = False,
) -> Iterable[tuple[Any, ...]]:
    """A relation, the columns and how many have those."""
    if not (with_lone or are_more_than(project, 0)):
        return ()
    found, has_copies = _with_relations(project, verdicts)
    if not with_lone:
        related = _with_texts(project, _marked(project)) if has_copies else _marked(project)
        found = found.filter(document__in=related.values("pk"))
    rows = found.values_list(*RELATION, *columns).annotate(amount=Count("*"))
    return rows.order_by().iterator()
