"""Documents as they stood at one moment, read a chunk at a time while people keep working.

A long read transaction would do it, but an export also writes: its progress, and who has now seen
what. Answers, decisions and gold are append-only, so it is enough to note how far each had come.
"""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from itertools import islice
from typing import IO, NamedTuple

from django.db.models import Max, OuterRef, QuerySet, Subquery, prefetch_related_objects
from django.utils.translation import gettext as _

from annotate.models import Answer, Decision, Document, Membership, Project, Reference
from annotate.reports.records import CHUNK, Record
from annotate.workflow import exposure
from annotate.workflow.transactions import editing_many
from extraction.errors import InputError


class _Then(NamedTuple):
    pk: int
    gold_id: int | None
    split: str
    family: str
    last_answer: int | None
    last_reference: int | None
    last_decision: int | None


class Snapshot:
    def __init__(self, project: Project, documents: QuerySet[Document], file: IO[bytes]) -> None:
        self._project, self._file = project, file
        self._version = project.version
        # An import's rows get their ids long before they are published.
        published = project.batches.filter(is_published=True)
        self._batches = {None, *published.values_list("pk", flat=True)}
        marked = documents.annotate(
            last_answer=_last(Answer),
            last_reference=_last(Reference),
            last_decision=_last(Decision),
        )
        # One statement sees one moment, on either database.
        rows = marked.order_by("pk").values_list(*_Then._fields).iterator(10 * CHUNK)
        self._chunks = 0
        while chunk := list(islice(rows, CHUNK)):
            pickle.dump(chunk, file)
            self._chunks += 1

    def chunks(self, reader: Membership | None) -> Iterator[list[Record]]:
        """`reader` is recorded as having seen each document's answers."""
        self._file.seek(0)
        for _number in range(self._chunks):
            then = {row[0]: _Then(*row) for row in pickle.load(self._file)}
            with editing_many(self._project, then) as records:
                if any(record.version != self._version for record in records):
                    raise InputError(_("Another version was published meanwhile. Look again."))
                if reader:
                    exposure.expose(reader, records)
            rewound = [self._rewound(record, then[record.document.pk]) for record in records]
            prefetch_related_objects([record.document for record in rewound], "gold")
            yield rewound

    def _rewound(self, record: Record, then: _Then) -> Record:
        document = copy(record.document)
        document.gold_id, document.split, document.family = then.gold_id, then.split, then.family
        answers = [a for a in record.answers if a.pk <= (then.last_answer or 0)]
        references = [r for r in record.references if r.pk <= (then.last_reference or 0)]
        return Record(
            document,
            record.version,
            [answer for answer in answers if answer.batch_id in self._batches],
            [reference for reference in references if reference.batch_id in self._batches],
            [decision for decision in record.decisions if decision.pk <= (then.last_decision or 0)],
            record.seats,
        )


@contextmanager
def taken(project: Project, documents: QuerySet[Document]) -> Iterator[Snapshot]:
    with tempfile.TemporaryFile() as file:
        yield Snapshot(project, documents, file)


def _last(table: type[Answer] | type[Reference] | type[Decision]) -> Subquery:
    own = table._base_manager.filter(document=OuterRef("pk")).order_by()
    return Subquery(own.values("document").annotate(last=Max("pk")).values("last"))
