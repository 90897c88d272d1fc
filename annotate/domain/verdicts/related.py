"""The verdicts on documents that share a text or a group, counted by cluster."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, QuerySet, TextField, Value, When
from django.db.models.functions import Cast

from annotate.domain.verdicts.assessments import counts_of
from annotate.models import Document, Project, Verdict
from annotate.models.documents import digest_of
from extraction import jsontext
from extraction.verdicts.clusters import find_clusters
from extraction.verdicts.value_counts import ValueCount

_NO_TEXT = digest_of("")


class Alike(NamedTuple):
    """Verdicts that have the same relations and the same counts."""

    # Empty where no other document has the text.
    digest: str
    group: str
    amount: int
    # Each column as it is stored.
    stored: Sequence[str]


def read(project: Project, verdicts: QuerySet[Verdict, Any], *columns: str) -> list[Alike]:
    """Of those that may be related to another. No other verdict is read."""
    documents = Document.with_unpublished.filter(project=project)
    digests = documents.filter(may_be_related=True).values("digest")
    # The order leads SQLite to the index of these documents.
    if not digests.order_by("digest")[:1]:
        return []
    candidates = documents.filter(digest__in=digests)
    by_text = candidates.exclude(digest=_NO_TEXT).values("digest").annotate(copies=Count("*"))
    repeated = by_text.filter(copies__gt=1).values("digest")
    text = Case(When(document__digest__in=repeated, then=F("document__digest")), default=Value(""))
    stored = {f"stored_{n}": Cast(column, TextField()) for n, column in enumerate(columns)}
    found = verdicts.filter(document__in=candidates.values("pk")).annotate(text=text, **stored)
    rows = found.values_list("text", "document__group", *stored).annotate(amount=Count("*"))
    # Many rows have the same counts, which a wide contract makes long.
    shared = cache(tuple)
    return [
        Alike(digest, group, amount, shared(tuple(rest)))
        for digest, group, *rest, amount in rows.order_by().iterator()
        if digest or group
    ]


def clusters(
    found: Sequence[Alike],
) -> Iterator[tuple[list[list[tuple[dict[str, ValueCount], int]]], int]]:
    """Each kind of cluster and how many there are of it. A kind has its members for each column."""
    leaders = find_clusters((n, alike.digest, alike.group) for n, alike in enumerate(found))
    members: dict[int, Counter[Sequence[str]]] = defaultdict(Counter)
    for n, alike in enumerate(found):
        members[leaders.get(n, n)][alike.stored] += alike.amount
    kinds = Counter(frozenset(each.items()) for each in members.values() if each.total() > 1)
    decoded = cache(lambda text: counts_of(jsontext.loads(text)))
    for kind, times in kinds.items():
        rows = ([(decoded(text), amount) for text in stored] for stored, amount in kind)
        yield list(map(list, zip(*rows, strict=True))), times
