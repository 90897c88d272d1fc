"""Annotations and references, which attach to documents that are already there."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from django.db.models import F
from django.db.models.functions import Length
from django.utils.translation import gettext as _

from annotate.db.lookups import one_of
from annotate.domain.imports.stagers.base import Stager
from annotate.models.documents import digest_of
from extraction.answers import Entries
from extraction.errors import Fault
from extraction.files.labels import Labelled
from extraction.files.lines import AnswerLine, ReferenceLine
from extraction.jsontext import Json
from extraction.originals.reader import KINDS

_Line = TypeVar("_Line", bound=AnswerLine)


class Subject(NamedTuple):
    """What a label needs to know of its document, whose text may be megabytes long."""

    pk: int
    key: str
    round: int
    stage: str
    gold_id: int | None
    digest: str
    length: int


class LabelStager(Stager[Labelled[_Line]]):
    def characters(self, item: Labelled[_Line]) -> int:
        return len(_text_of(item.line) or "")

    def as_of_now(self, stored: dict[str, Json]) -> dict[str, Json]:
        """Stored entries, as the present version would store them."""
        return self.project.version.pack(self.project.version.unpack(stored))

    def with_documents(self, chunk: list[Labelled[_Line]]) -> list[tuple[Labelled[_Line], Subject]]:
        keys = {read.line.id for read in chunk}
        documents = self._by_key(keys)
        documents |= self._by_file_name(keys - documents.keys())
        found = []
        for read in chunk:
            document = documents.get(read.line.id)
            if document is None:
                cause = _("the project has no document “%(id)s”; import the documents first")
                self.source.reject(read.number, Fault(cause % {"id": read.line.id}, field="id"))
            elif _is_for_another_text(read.line, document):
                cause = _("“%(id)s” is already in the project with a different text")
                self.source.reject(read.number, Fault(cause % {"id": read.line.id}, field="text"))
            elif read.line.evidence and (name := _evidence_outside(read.entries, document.length)):
                cause = _("its evidence lies outside the document's text")
                self.source.reject(read.number, Fault(cause, field=name))
            else:
                found.append((read, document))
        return found

    def _by_key(self, keys: Iterable[str]) -> dict[str, Subject]:
        same_ids = self.documents.filter(one_of(F("key"), keys)).annotate(length=Length("text"))
        found = map(Subject._make, same_ids.values_list(*Subject._fields))
        return {document.key: document for document in found}

    def _by_file_name(self, names: set[str]) -> dict[str, Subject]:
        """A sheet of labels says 007.pdf, where the document's id is 007."""
        stems = {name: name.rpartition(".")[0] for name in names if _is_file_name(name)}
        documents = self._by_key(stems.values())
        if documents:
            self.source.notice(_("Ids that are file names were matched without their ending."))
        return {name: documents[stem] for name, stem in stems.items() if stem in documents}


def _is_file_name(key: str) -> bool:
    return PurePosixPath(key).suffix.lower() in KINDS


def _is_for_another_text(line: AnswerLine, document: Subject) -> bool:
    """A gold line carries its text, and the same id may name another document elsewhere."""
    text = _text_of(line)
    return text is not None and digest_of(text) != document.digest


def _text_of(line: AnswerLine) -> str | None:
    return line.text if isinstance(line, ReferenceLine) else None


def _evidence_outside(entries: Entries, length: int) -> str | None:
    spans = ((name, span) for name, entry in entries.items() for span in entry.evidence)
    outside = (n for n, s in spans if s.end > length or not (s.start < s.end or s.box))
    return next(outside, None)
