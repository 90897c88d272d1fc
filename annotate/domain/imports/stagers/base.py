"""What every kind of import shares: read a chunk, compare it with what is there, write it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from django.db.models import Model, Q, QuerySet

from annotate.db.bulk import insert
from annotate.domain.imports.known_documents import known_documents, visible_documents
from annotate.domain.imports.requests import ImportRequest, ImportSummary
from annotate.models import Batch, Document, Repeat
from extraction.errors import Fault
from extraction.files.duplicates import repeated_id
from extraction.files.labels import parse_renames
from extraction.files.source import Source

# A usual chunk ends at either limit, and holds SQLite's lock for some hundredths of a second.
MAX_ROWS = 500
MAX_CHARACTERS = 1_000_000

# Values by column, as `insert` takes them.
Row = dict[str, Any]

_Item = TypeVar("_Item")


class Stager(ABC, Generic[_Item]):
    table: ClassVar[type[Model]]
    max_rows = MAX_ROWS

    def __init__(self, batch: Batch, source: Source, request: ImportRequest) -> None:
        self.batch = batch
        self.project = batch.project
        self.source = source
        self.request = request
        self.summary = ImportSummary()
        self._repeats: list[Repeat] = []
        source.documents = partial(known_documents, self.project, batch.job)

    @abstractmethod
    def read(self) -> Iterator[_Item]: ...

    @abstractmethod
    def characters(self, item: _Item) -> int:
        """How much of it may be very long."""

    @abstractmethod
    def new_rows(self, chunk: list[_Item]) -> list[Row]:
        """Runs outside any transaction, so that nobody waits for it."""

    def write(self, chunk: list[_Item], rows: list[Row]) -> None:
        self.summary.added += insert(self.table, rows)

    def note_repeat(self, batch_id: int | None, **row: Any) -> None:
        """A line says what this row of that batch says. It must outlive an undo of that batch."""
        if batch_id not in (None, self.batch.pk):
            self._repeats.append(Repeat(batch_id=self.batch.pk, **row))

    def write_repeats(self) -> None:
        insert(Repeat, map(vars, self._repeats))
        self._repeats.clear()

    def after_staging(self) -> None:
        """Runs outside any transaction, once all the job's rows are written."""

    def is_behind(self) -> bool:
        """Whether the project has changed in a way that the rows must follow."""
        return False

    def update_staged_rows(self) -> None:
        """Make them follow it, in short transactions."""

    def before_publishing(self) -> None:
        """Runs in the transaction that makes the batch visible, so it must read no staged row."""

    @property
    def renames(self) -> dict[str, str]:
        return parse_renames(self.request.renames, self.project.contract)

    @property
    def visible(self) -> Q:
        """Rows that count when looking for repeats. Another unfinished import's rows do not."""
        return Q(batch=self.batch) | Q(batch__is_published=True)

    @property
    def documents(self) -> QuerySet[Document]:
        return visible_documents(self.project, self.batch.job)

    def met_again(
        self, line: int, key: str, *, is_same: bool, batch_id: int | None, cause: str
    ) -> None:
        """An id is already there: from this file, or from before, where `cause` says why not."""
        if is_same:
            self.summary.unchanged += 1
        elif batch_id == self.batch.pk:
            self.source.reject(line, repeated_id(key))
        else:
            self.source.reject(line, Fault(cause % {"id": key}, field="id"))
