"""Annotations and references, which attach to documents that are already there."""

from collections.abc import Iterator
from typing import TypeVar

from django.db.models import Q
from django.utils.translation import gettext as _

from annotate.models import Answer, Document, Gold, Membership, Reference, Role
from annotate.workflow import accounts
from annotate.workflow.importing.staging import Stager
from extraction.answers import Entries, entries_agree
from extraction.errors import Fault, InputError
from extraction.files.labels import Labelled, parse_renames, read_annotations, read_references
from extraction.files.lines import AnnotationLine, AnswerLine, ReferenceLine

_MOST_DIFFERENCES_LISTED = 200

_Line = TypeVar("_Line", bound=AnswerLine)


class _LabelStager(Stager[Labelled[_Line]]):
    @property
    def renames(self) -> dict[str, str]:
        return parse_renames(self.request.renames, self.project.contract)

    def with_documents(
        self, chunk: list[Labelled[_Line]]
    ) -> list[tuple[Labelled[_Line], Document]]:
        same_ids = self.project.documents.filter(key__in=[read.line.id for read in chunk])
        documents = {document.key: document for document in same_ids.select_related("gold")}
        found = []
        for read in chunk:
            document = documents.get(read.line.id)
            if document is None:
                cause = _("the project has no document “%(id)s”; import the documents first")
                self.source.reject(read.number, Fault(cause % {"id": read.line.id}, field="id"))
            elif name := _evidence_outside(read.entries, document.text):
                cause = _("its evidence lies outside the document's text")
                self.source.reject(read.number, Fault(cause, field=name))
            else:
                found.append((read, document))
        return found


class AnnotationStager(_LabelStager[AnnotationLine]):
    def read(self) -> Iterator[Labelled[AnnotationLine]]:
        self._members: dict[str, Membership] = {}
        return read_annotations(self.source, self.project.contract, self.renames)

    def write(self, chunk: list[Labelled[AnnotationLine]]) -> None:
        found = self.with_documents(chunk)
        known: dict[tuple[int, int], list[Answer]] = {}
        earlier_answers = Answer.with_unpublished.filter(
            self.visible | Q(batch=None), document__in=[document for _read, document in found]
        )
        for answer in earlier_answers.exclude(kind=Answer.Kind.LATE):
            known.setdefault((answer.document_id, answer.author_id), []).append(answer)
        cause = _("this annotator already has a different answer for “%(id)s”")
        new = []
        for read, document in found:
            try:
                answer = self._answer(read, document)
            except InputError as error:
                self.source.reject(read.number, Fault(str(error), field="annotator"))
                continue
            earlier = known.setdefault((document.pk, answer.author_id), [answer])
            if earlier[0] is answer:
                new.append(answer)
            else:
                is_same = any(other.entries == answer.entries for other in earlier)
                self.met_again(
                    read.number,
                    document.key,
                    is_same=is_same,
                    batch_id=earlier[0].batch_id,
                    cause=cause,
                )
        self.summary.added += len(Answer.with_unpublished.bulk_create(new))

    def _answer(self, read: Labelled[AnnotationLine], document: Document) -> Answer:
        return Answer(
            document=document,
            version=self.project.version,
            round=document.round,
            author=self._member(read.line.annotator),
            kind=Answer.Kind.IMPORTED,
            is_blind=True,
            entries=self.project.version.pack(read.entries),
            note=_document_note(read).replace("\0", "\ufffd"),
            batch=self.batch,
        )

    def _member(self, name: str) -> Membership:
        if name not in self._members:
            outsider = {"role": Role.ANNOTATOR, "is_active": False}
            members = self.project.members
            self._members[name] = members.get_or_create(outsider, user=accounts.account(name))[0]
        return self._members[name]


class ReferenceStager(_LabelStager[ReferenceLine]):
    def read(self) -> Iterator[Labelled[ReferenceLine]]:
        return read_references(self.source, self.project.contract, self.renames)

    def write(self, chunk: list[Labelled[ReferenceLine]]) -> None:
        found = self.with_documents(chunk)
        earlier_references = Reference.with_unpublished.filter(
            self.visible, document__in=[document for _read, document in found]
        )
        known = {r.document_id: r for r in earlier_references.order_by("pk")}
        new = []
        for read, document in found:
            earlier = known.get(document.pk)
            reference = self._reference(read, document)
            is_same = earlier is not None and earlier.entries == reference.entries
            if earlier and (is_same or earlier.batch_id == self.batch.pk):
                self.met_again(
                    read.number, document.key, is_same=is_same, batch_id=earlier.batch_id, cause=""
                )
                continue
            reference.predecessor = earlier
            known[document.pk] = reference
            new.append(reference)
            self.summary.for_correction += bool(read.faults)
            if document.gold and not read.faults:
                self._compare(document, document.gold, read.entries)
        Reference.with_unpublished.bulk_create(new)
        self.summary.added += sum(not reference.faults for reference in new)

    def _reference(self, read: Labelled[ReferenceLine], document: Document) -> Reference:
        return Reference(
            document=document,
            version=self.project.version,
            entries=self.project.version.pack(read.entries),
            faults=[[fault.field, fault.cause] for fault in read.faults],
            batch=self.batch,
        )

    def _compare(self, document: Document, gold: Gold, entries: Entries) -> None:
        root = self.project.contract.root
        differing = [
            name
            for name, entry in self.project.version.unpack(gold.entries).items()
            if name in entries and not entries_agree(root.child(name), entry, entries[name])
        ]
        if not differing:
            return
        self.summary.differing += 1
        if gold.source == Gold.Source.ADJUDICATED:
            sentence = _("%(id)s: differs in %(fields)s; the reviewer's decision stands")
        else:
            sentence = _("%(id)s: differs in %(fields)s; the imported reference replaces it")
        if len(self.summary.differences) < _MOST_DIFFERENCES_LISTED:
            names = {"id": document.key, "fields": ", ".join(differing)}
            self.summary.differences.append(sentence % names)


def _evidence_outside(entries: Entries, text: str) -> str | None:
    spans = ((name, span) for name, entry in entries.items() for span in entry.evidence)
    return next((name for name, span in spans if not span.start < span.end <= len(text)), None)


def _document_note(read: Labelled[AnnotationLine]) -> str:
    """Notes on ambiguous fields live in their entries. The rest become one note."""
    notes = read.line.notes
    if not isinstance(notes, dict):
        return notes or ""
    others = ((name, note) for name, note in notes.items() if name not in read.line.ambiguous)
    return "\n".join(f"{name}: {note}" if name else note for name, note in others)
