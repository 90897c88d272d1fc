"""Who did what in a project, newest first. It shows no answer or note, so it ends no blindness."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from django.db.models import F, Q

from annotate.domain.history.descriptions import Description
from annotate.domain.history.sources import SOURCES, Topic
from annotate.models import Project


class Position(NamedTuple):
    """Several rows can share a moment, so their table and id settle the order."""

    at: datetime
    source: int
    pk: int


class TimelineEvent(NamedTuple):
    position: Position
    # None for the command line.
    person: str | None
    deed: Description


@dataclass(frozen=True)
class Filter:
    person: str = ""
    topic: str = ""
    # One export is a look at every document, which would bury the rest.
    looks: bool = False

    def includes(self, topic: Topic) -> bool:
        return topic == self.topic if self.topic else (self.looks or topic != Topic.LOOKS)


def everything(project: Project, wanted: Filter) -> Iterator[TimelineEvent]:
    return _merged(project, wanted, None, None)


def page(
    project: Project, wanted: Filter, after: Position | None, size: int
) -> list[TimelineEvent]:
    return list(islice(_merged(project, wanted, after, size), size))


def _merged(
    project: Project, wanted: Filter, after: Position | None, limit: int | None
) -> Iterator[TimelineEvent]:
    streams = [
        _entries(number, project, wanted.person, after, limit)
        for number, source in enumerate(SOURCES)
        if wanted.includes(source.topic)
    ]
    return heapq.merge(*streams, key=lambda entry: entry.position, reverse=True)


def _entries(
    number: int, project: Project, person: str, after: Position | None, limit: int | None
) -> Iterator[TimelineEvent]:
    source = SOURCES[number]
    rows = source.rows(project).annotate(at=F(source.time), person=F(source.person))
    if person:
        rows = rows.filter(person=person)
    if after:
        earlier = Q(at__lte=after.at) if number < after.source else Q(at__lt=after.at)
        if number == after.source:
            earlier |= Q(at=after.at, pk__lt=after.pk)
        rows = rows.filter(earlier)
    ordered = rows.order_by("-at", "-pk").values_list("at", "pk", "person", *source.columns)
    for at, pk, name, *columns in ordered[:limit] if limit else ordered.iterator(2000):
        yield TimelineEvent(Position(at, number, pk), name, source.deed(*columns))
