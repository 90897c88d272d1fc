"""Documents as they stood at one moment, read a chunk at a time while people keep working.

A long read transaction would do it, but an export also writes: its progress, and who has now seen
what. Answers, decisions and gold are append-only, so it is enough to note how far each had come.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice, starmap
from typing import IO, Any, NamedTuple, TypeVar

from django.db.models import Max, Model, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from annotate.db.chunks import CHUNK_SIZE
from annotate.db.prepared import Prepared
from annotate.domain.annotation.state import lock_records
from annotate.domain.blindness import exposure
from annotate.domain.documents.records import Record
from annotate.models import Answer, Decision, Document, Gold, Membership, Project, Reference
from extraction.errors import InputError

_Said = TypeVar("_Said", Answer, Reference, Decision)
_Row = TypeVar("_Row", bound="Answer | Reference | Decision | StoredAnswer")
# Recording who saw a chunk takes less time than the commit, so several chunks share one.
_BLOCK_SIZE = 5 * CHUNK_SIZE
# With those of `_Then`, all the columns that the lines of documents and of answers need.
_WRITTEN = "project", "version", "key", "text", "metadata", "group", "digest", "neighbour"


class _Then(NamedTuple):
    pk: int
    gold_id: int | None
    split: str
    family: str
    is_drawn: bool
    last_answer: int | None = None
    last_reference: int | None = None
    last_decision: int | None = None


class StoredAnswer(NamedTuple):
    """An answer as the database's driver gives it. A model would take longer than its line."""

    id: int
    document_id: int
    batch_id: int | None
    author_id: int
    version_id: int
    round: int
    kind: str
    is_blind: bool
    note: str
    created_at: datetime
    entries: str


class Snapshot:
    def __init__(
        self,
        project: Project,
        documents: QuerySet[Document],
        file: IO[bytes],
        *,
        with_answers: bool,
        with_gold: bool,
    ) -> None:
        """`file` is scratch space. References and decisions come only with the gold."""
        self._project, self._file, self.version = project, file, project.version
        # An import's rows get their ids long before they are published.
        published = project.batches.filter(is_published=True)
        self._batches = {None, *published.values_list("pk", flat=True)}
        lasts = [_last(Answer)] if with_answers or with_gold else []
        lasts += [_last(Reference), _last(Decision)] if with_gold else []
        labels = "split", "family", "is_drawn"
        marked = documents.order_by("pk").values_list("pk", "gold_id", *labels, *lasts)
        # One statement sees one moment, on either database.
        rows = marked.iterator(10 * CHUNK_SIZE)
        self._blocks = 0
        while block := list(islice(rows, _BLOCK_SIZE)):
            pickle.dump(block, file)
            self._blocks += 1

    def documents(self) -> Iterator[list[Document]]:
        for then in self._chunks(None):
            yield self._documents(then)

    def answers(
        self, reader: Membership | None
    ) -> Iterator[tuple[list[Document], dict[int, list[StoredAnswer]]]]:
        """With their answers, by document. `reader` is recorded as having seen those."""
        for then in self._chunks(reader):
            lasts = {row.pk: row.last_answer for row in then}
            answers = self._until(lasts, starmap(StoredAnswer, _stored_answers.tuples(*lasts)))
            yield self._documents(then), answers

    def records(self, reader: Membership | None) -> Iterator[list[Record]]:
        """With their gold, and no seats. `reader` is recorded as having seen the answers."""
        for then in self._chunks(reader):
            answers = self._said(Answer, {row.pk: row.last_answer for row in then})
            references = self._said(Reference, {row.pk: row.last_reference for row in then})
            decisions = self._said(Decision, {row.pk: row.last_decision for row in then})
            gold_ids = {row.pk: row.gold_id for row in then if row.gold_id}
            golds, records = Gold.objects.in_bulk(gold_ids.values()), []
            for document in self._documents(then, is_whole=True):
                pk = document.id
                document.gold = golds.get(gold_ids.get(pk))
                said = answers[pk], references[pk], decisions[pk]
                records.append(Record(document, self.version, *said))
            yield records

    def _chunks(self, reader: Membership | None) -> Iterator[list[_Then]]:
        self._file.seek(0)
        for _number in range(self._blocks):
            then = list(starmap(_Then, pickle.load(self._file)))
            if reader:
                exposure.expose_many(reader, [row.pk for row in then])
            for start in range(0, len(then), CHUNK_SIZE):
                yield then[start : start + CHUNK_SIZE]

    def _said(self, table: type[_Said], lasts: dict[int, int | None]) -> dict[int, list[_Said]]:
        known = [document for document, last in lasts.items() if last]
        return self._until(lasts, _all_about.all(*known, table=table) if known else ())

    def _until(self, lasts: dict[int, int | None], rows: Iterable[_Row]) -> dict[int, list[_Row]]:
        found: dict[int, list[_Row]] = defaultdict(list)
        for row in rows:
            last = lasts[row.document_id] or 0
            if row.id <= last and getattr(row, "batch_id", None) in self._batches:
                found[row.document_id].append(row)
        return found

    def _documents(self, then: list[_Then], *, is_whole: bool = False) -> list[Document]:
        """Read them after their rows, so that one that is being erased is whole or is not there."""
        found = _with_ids.all(*[row.pk for row in then], is_whole=is_whole)
        by_id, version_id = {document.id: document for document in found}, self.version.id
        if others := [document.id for document in found if document.version_id != version_id]:
            # Locking a document takes it to the latest version.
            with lock_records(self._project, others) as records:
                by_id |= {record.document.pk: record.document for record in records}
            if any(record.version != self.version for record in records):
                raise InputError(_("Another version was published meanwhile. Look again."))
        documents = []
        for row in then:
            if document := by_id.get(row.pk):
                document.split, document.family = row.split, row.family
                document.is_drawn = row.is_drawn
                documents.append(document)
        return documents


@Prepared
def _stored_answers(*document_ids: int) -> QuerySet[Answer, Any]:
    answers = Answer.with_unpublished.filter(document__in=document_ids)
    return answers.order_by("pk").values_list(*StoredAnswer._fields)


@Prepared
def _all_about(*document_ids: int, table: type[Model]) -> QuerySet[Any]:
    return table._base_manager.filter(document__in=document_ids).order_by("pk")


@Prepared
def _with_ids(*ids: int, is_whole: bool) -> QuerySet[Document]:
    documents = Document.with_unpublished.filter(pk__in=ids)
    return documents if is_whole else documents.only(*_WRITTEN)


def _last(table: type[Answer] | type[Reference] | type[Decision]) -> Subquery:
    own = table._base_manager.filter(document=OuterRef("pk")).order_by()
    return Subquery(own.values("document").annotate(last=Max("pk")).values("last"))
