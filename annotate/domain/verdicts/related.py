"""Read which verdicts are on documents that share a text or a group, and join them in clusters.

To join them is to add each cluster's total to a report, and take out its parts. So the totals come
each with a number of times, which is negative for a part.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from django.db.models import Case, Count, F, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Cast

from annotate.domain.documents import duplicates
from annotate.domain.verdicts import groups, runs
from annotate.domain.verdicts.totals import COUNTS, RESULTS, Total, added
from annotate.models import Document, Project, Run, Verdict
from extraction import jsontext
from extraction.verdicts.clusters import Cluster, find_clusters

# A document's digest, which is empty unless another has the same text, and its group.
RELATION = "shared_text", "shared_group"
# A verdict's columns, with its counts still as text, or the name of a group that has a total.
_Part = tuple[Any, ...] | str
# A relation, a part that has it, and how many such parts there are.
_Row = tuple[str, str, _Part, int]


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
    found = _with_relations(verdicts, repeated := _repeated(project))
    copies = found.filter(_is_on(project, repeated)).values_list(*RELATION).distinct()
    return found, Clusters(copies)


def has_more_copies(project: Project, limit: int) -> bool:
    """About so many documents repeat a text. It reads no more than that."""
    return bool(duplicates.flagged(project).order_by("digest").values("digest")[limit : limit + 1])


def among(project: Project, verdicts: QuerySet[Verdict, Any]) -> Iterator[tuple[Total, int]]:
    """Join any verdicts of one run. It reads each that is related."""
    rows = _rows(_related(project, verdicts), COUNTS)
    return _joined(Clusters(row[:2] for row in rows), rows, {})


def by_text(
    project: Project, chosen: Collection[Run], *, with_values: bool = True
) -> Iterator[tuple[Run, Total, int]]:
    """Join what the runs show, given that their groups are joined. It reads only the copies."""
    if (repeated := _repeated(project)) is None:
        return
    for run in chosen:
        copies = _with_relations(runs.shown(run), repeated).filter(_is_on(project, repeated))
        rows = _rows(copies, COUNTS if with_values else ())
        totals = groups.totals_of(run, {group for _text, group, _part, _n in rows if group})
        if not with_values:
            totals = {group: Total(total.outcomes) for group, total in totals.items()}
        # A copy in a group only ties that to its text. It is counted in the group's total.
        clusters = Clusters(row[:2] for row in rows)
        parts = [(text, "", part, n) for text, group, part, n in rows if not group]
        parts += [("", group, group, 1) for group in totals]
        yield from ((run, *each) for each in _joined(clusters, parts, totals))


def by_document(project: Project, verdicts: QuerySet[Verdict, Any]) -> dict[int, int]:
    """The cluster of each related document, for code that reads these verdicts one by one."""
    return find_clusters(_related(project, verdicts).values_list("document", *RELATION).iterator())


def _joined(
    clusters: Clusters, rows: Iterable[_Row], totals: Mapping[str, Total]
) -> Iterator[tuple[Total, int]]:
    def total_of(part: _Part) -> Total:
        if isinstance(part, str):
            return totals[part]
        columns = *part[: len(RESULTS)], *map(jsontext.loads_own, part[len(RESULTS) :])
        return Total.of(dict(zip((*RESULTS, *COUNTS), columns, strict=False)))

    members: dict[Cluster, Counter[_Part]] = defaultdict(Counter)
    for text, group, part, amount in rows:
        members[clusters.of(text, group)][part] += amount
    # Under a narrow contract most clusters are alike.
    alike = Counter(frozenset(own.items()) for own in members.values() if own.total() > 1)
    for kind, times in alike.items():
        parts = [(total_of(part), amount) for part, amount in kind]
        yield added(parts), times
        yield from ((part, -amount * times) for part, amount in parts)


def _rows(verdicts: QuerySet[Verdict, Any], counts: Iterable[str]) -> list[_Row]:
    as_text = (Cast(column, TextField()) for column in counts)
    found = verdicts.values_list(*RELATION, *RESULTS, *as_text).annotate(amount=Count("*"))
    # Many rows have the same counts, which a wide contract makes long.
    shared = cache(tuple)
    rows = found.order_by().iterator()
    return [(text, group, shared(tuple(part)), amount) for text, group, *part, amount in rows]


def _repeated(project: Project) -> QuerySet[Document, Any] | None:
    repeated = duplicates.repeated_texts(project)
    return repeated if repeated.exists() else None


def _is_on(project: Project, texts: QuerySet[Document, Any] | None) -> Q:
    if texts is None:
        return Q(pk__in=[])
    copies = Document.with_unpublished.filter(project=project, digest__in=texts)
    return Q(document__in=copies.values("pk"))


def _with_relations(
    verdicts: QuerySet[Verdict, Any], repeated: QuerySet[Document, Any] | None
) -> QuerySet[Verdict, Any]:
    text: Case | Value = Value("")
    if repeated is not None:
        text = Case(When(document__digest__in=repeated, then=F("document__digest")), default=text)
    return verdicts.annotate(shared_text=text, shared_group=F("document__group"))


def _related(project: Project, verdicts: QuerySet[Verdict, Any]) -> QuerySet[Verdict, Any]:
    found = _with_relations(verdicts, repeated := _repeated(project))
    if Document.with_unpublished.filter(project=project).exclude(group="").exists():
        return found.exclude(**dict.fromkeys(RELATION, ""))
    return found.filter(_is_on(project, repeated))
