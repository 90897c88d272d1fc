"""Which documents are held out, which are still fresh, and which must stay together."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotate.models import Document, Opening, Project, Run

TEST = Document.Split.TEST


class Relative(NamedTuple):
    pk: int
    digest: str
    group: str
    family: str
    split: str
    is_example: bool
    first_opening: int | None

    @property
    def is_fresh(self) -> bool:
        return not self.is_example and self.first_opening is None


@dataclass(frozen=True)
class FamilySplit:
    family: str
    documents: int
    held_out: int
    seen: int


def is_held_out(run: Run, through: str = "") -> Q:
    """A pinned run keeps the split that its release froze. `through` leads to the document."""
    if run.release is None:
        return Q(**{f"{through}__split" if through else "split": TEST})
    frozen = run.release.rows.filter(split=TEST).values("document")
    return Q(**{f"{through or 'pk'}__in": frozen})


def is_seen(project: Project) -> Q:
    """Someone has opened its verdict or a relative's, or its text is also in development."""
    opened = Opening.objects.filter(document__project=project)
    groups = opened.exclude(document__group="").values("document__group")
    twin = project.documents.filter(digest=OuterRef("digest"), split=Document.Split.DEV)
    by_text = Q(digest__in=opened.values("document__digest"))
    return by_text | Q(group__in=groups) | Q(Exists(twin.exclude(pk=OuterRef("pk"))))


def by_family(project: Project) -> list[FamilySplit]:
    held_out = Q(split=TEST)
    counted = project.documents.values_list("family").annotate(
        Count("pk"),
        held_out=Count("pk", filter=held_out),
        seen=Count("pk", filter=held_out & is_seen(project)),
    )
    return [FamilySplit(*row) for row in counted.order_by("family")]


def relatives_of(project: Project, documents: QuerySet[Document]) -> list[list[Relative]]:
    """The documents in their sets, with whatever else shares a text or a group with them."""
    found = set(relatives(documents))
    while True:
        digests, groups = {r.digest for r in found}, {r.group for r in found if r.group}
        wider = set(
            relatives(project.documents.filter(Q(digest__in=digests) | Q(group__in=groups)))
        )
        if len(wider) == len(found):
            return in_sets(sorted(wider))
        found = wider


def relatives(documents: QuerySet[Document]) -> Iterable[Relative]:
    return map(Relative._make, documents.order_by("pk").values_list(*Relative._fields).iterator())


def in_sets(documents: Iterable[Relative]) -> list[list[Relative]]:
    """Documents that share a text or a group, directly or through others, are one set."""
    leaders: dict[str, str] = {}

    def leader(name: str) -> str:
        while (above := leaders.get(name, name)) != name:
            leaders[name] = leaders.get(above, above)
            name = above
        return name

    everyone = list(documents)
    for document in everyone:
        if document.group:
            leaders[leader(document.digest)] = leader(f"group {document.group}")
    sets: dict[str, list[Relative]] = {}
    for document in everyone:
        sets.setdefault(leader(document.digest), []).append(document)
    return list(sets.values())
