"""Annotations and references, which attach to documents that are already there."""

from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import TypeVar

from django.db.models import Q
from django.utils.translation import gettext as _

from annotate.models import Answer, Document, Exposure, Gold, Membership, Reference, Role
from annotate.reports.records import same_json
from annotate.workflow import accounts
from annotate.workflow.importing.staging import Stager
from extraction.answers import Entries, entries_agree
from extraction.errors import Fault, InputError
from extraction.files.label_studio.export import LabelStudioExport
from extraction.files.label_studio.tasks import may_be_one_person
from extraction.files.labels import Labelled, read_annotations, read_references
from extraction.files.lines import AnnotationLine, AnswerLine, ReferenceLine
from extraction.files.repeats import repeated_id
from extraction.jsontext import Json
from extraction.originals.reading import KINDS

_MOST_DIFFERENCES_LISTED = 200

_Line = TypeVar("_Line", bound=AnswerLine)


class _LabelStager(Stager[Labelled[_Line]]):
    def as_of_now(self, stored: dict[str, Json]) -> dict[str, Json]:
        """Stored entries, as the present version would store them."""
        return self.project.version.pack(self.project.version.unpack(stored))

    def with_documents(
        self, chunk: list[Labelled[_Line]]
    ) -> list[tuple[Labelled[_Line], Document]]:
        same_ids = self.project.documents.filter(key__in=[read.line.id for read in chunk])
        documents = {document.key: document for document in same_ids.select_related("gold")}
        documents |= self._by_file_name({read.line.id for read in chunk} - documents.keys())
        found = []
        for read in chunk:
            document = documents.get(read.line.id)
            if document is None:
                cause = _("the project has no document “%(id)s”; import the documents first")
                self.source.reject(read.number, Fault(cause % {"id": read.line.id}, field="id"))
            elif _is_for_another_text(read.line, document):
                cause = _("“%(id)s” is already in the project with a different text")
                self.source.reject(read.number, Fault(cause % {"id": read.line.id}, field="text"))
            elif name := _evidence_outside(read.entries, document.text):
                cause = _("its evidence lies outside the document's text")
                self.source.reject(read.number, Fault(cause, field=name))
            else:
                found.append((read, document))
        return found

    def _by_file_name(self, names: set[str]) -> dict[str, Document]:
        """A sheet of labels says 007.pdf, where the document's id is 007."""
        stems = {name: name.rpartition(".")[0] for name in names if _is_file_name(name)}
        same_ids = self.project.documents.filter(key__in=stems.values()).select_related("gold")
        documents = {document.key: document for document in same_ids}
        if documents:
            self.source.notice(_("Ids that are file names were matched without their ending."))
        return {name: documents[stem] for name, stem in stems.items() if stem in documents}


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
        imported: dict[int, list[Answer]] = {}
        for answer in earlier_answers.exclude(kind=Answer.Kind.LATE).select_related("author__user"):
            known.setdefault((answer.document_id, answer.author_id), []).append(answer)
            if answer.batch_id not in (None, self.batch.pk):
                imported.setdefault(answer.document_id, []).append(answer)
        exposures = Exposure.objects.filter(document__in=[document for _read, document in found])
        seen = set(exposures.values_list("document", "round", "member"))
        cause = _("this annotator already has a different answer for “%(id)s”")
        new = []
        for read, document in found:
            try:
                answer = self._answer(read, document, seen)
                if (document.pk, answer.author_id) not in known:
                    self._refuse_double(read, answer, imported.get(document.pk, []))
            except InputError as error:
                self.source.reject(read.number, Fault(str(error), field="annotator"))
                continue
            earlier = known.setdefault((document.pk, answer.author_id), [answer])
            if earlier[0] is answer:
                new.append(answer)
            elif self._answers_a_new_round(answer, earlier):
                earlier.insert(0, answer)
                new.append(answer)
            else:
                stored = [self.as_of_now(other.entries) for other in earlier]
                is_same = any(same_json(e, answer.entries) for e in (*stored, self._said(earlier)))
                self.met_again(
                    read.number,
                    document.key,
                    is_same=is_same,
                    batch_id=earlier[0].batch_id,
                    cause=cause,
                )
        self.summary.added += len(Answer.with_unpublished.bulk_create(new))

    def _refuse_double(
        self, read: Labelled[AnnotationLine], answer: Answer, imported: list[Answer]
    ) -> None:
        """From two kinds of export, each person would be there twice and agree with themselves."""
        if not isinstance(self.source.format, LabelStudioExport):
            return
        for other in imported:
            names = {"new": read.line.annotator, "old": other.author.user.get_username()}
            if may_be_one_person(*names.values()) and same_json(
                self.as_of_now(other.entries), answer.entries
            ):
                cause = _(
                    "this answer of “%(new)s” is already here as that of “%(old)s”, "
                    "from another kind of export. Keep to that kind"
                )
                raise InputError(cause % names)

    def _said(self, answers: list[Answer]) -> dict[str, Json]:
        in_order = sorted(answers, key=lambda answer: (answer.round, answer.pk or 0))
        return {k: e for answer in in_order for k, e in self.as_of_now(answer.entries).items()}

    def _answers_a_new_round(self, answer: Answer, earlier: list[Answer]) -> bool:
        """It adds to what its author said in earlier rounds, and contradicts none of that."""
        if any(other.round == answer.round for other in earlier):
            return False
        said = self._said(earlier)
        repeated = answer.entries.keys() & said.keys()
        is_consistent = all(same_json(answer.entries[key], said[key]) for key in repeated)
        return is_consistent and len(repeated) < len(answer.entries)

    def _answer(
        self, read: Labelled[AnnotationLine], document: Document, seen: set[tuple[int, int, int]]
    ) -> Answer:
        author = self._member(read.line.annotator)
        return Answer(
            document=document,
            version=self.project.version,
            round=document.round,
            author=author,
            kind=Answer.Kind.IMPORTED,
            is_blind=(document.pk, document.round, author.pk) not in seen,
            entries=self.project.version.pack(read.entries),
            note=_document_note(read).replace("\0", "\ufffd"),
            batch=self.batch,
        )

    def _member(self, name: str) -> Membership:
        if name not in self._members:
            outsider = {"role": Role.ANNOTATOR, "is_active": False}
            members, user = self.project.members, accounts.account(name)
            self._members[name] = members.get_or_create(user=user, defaults=outsider)[0]
        return self._members[name]


class ReferenceStager(_LabelStager[ReferenceLine]):
    def read(self) -> Iterator[Labelled[ReferenceLine]]:
        # Documents whose line in this file added nothing, and so left no row to compare with.
        self._restated: set[int] = set()
        return read_references(self.source, self.project.contract, self.renames)

    def write(self, chunk: list[Labelled[ReferenceLine]]) -> None:
        found = self.with_documents(chunk)
        earlier_references = Reference.with_unpublished.filter(
            self.visible, document__in=[document for _read, document in found]
        )
        known: dict[int, list[Reference]] = {}
        for reference in earlier_references.order_by("pk"):
            known.setdefault(reference.document_id, []).append(reference)
        new = []
        for read, document in found:
            earlier = known.setdefault(document.pk, [])
            reference = self._reference(read, document)
            if _adds_nothing(reference, earlier, self.as_of_now):
                self._restated.add(document.pk)
                self.summary.unchanged += not read.faults
                continue
            if document.pk in self._restated or any(r.batch_id == self.batch.pk for r in earlier):
                self.source.reject(read.number, repeated_id(document.key))
                continue
            reference.predecessor = earlier[-1] if earlier else None
            earlier.append(reference)
            new.append(reference)
            if read.faults:
                self.summary.for_correction += not _is_decided(document)
            elif document.gold:
                self._compare(document, document.gold, read.entries)
        Reference.with_unpublished.bulk_create(new)
        self.summary.added += sum(not reference.faults for reference in new)

    def _reference(self, read: Labelled[ReferenceLine], document: Document) -> Reference:
        return Reference(
            document=document,
            version=self.project.version,
            entries=self.project.version.pack(read.entries),
            round=document.round,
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


def _adds_nothing(
    reference: Reference, earlier: list[Reference], as_of_now: Callable[[Json], dict[str, Json]]
) -> bool:
    if reference.faults:
        return any(
            last.faults and same_json(as_of_now(last.entries), reference.entries)
            for last in earlier[-1:]
        )
    # Files that label different fields add up, so the last alone does not say what is there.
    there: dict[str, Json] = {}
    for other in earlier:
        there = {} if other.faults else there | as_of_now(other.entries)
    return all(same_json(entry, there.get(key)) for key, entry in reference.entries.items())


def _is_file_name(key: str) -> bool:
    return PurePosixPath(key).suffix.lower() in KINDS


def _is_decided(document: Document) -> bool:
    is_adjudicated = document.gold is not None and document.gold.source == Gold.Source.ADJUDICATED
    return is_adjudicated or document.stage == Document.Stage.CONTRACT_FAULT


def _is_for_another_text(line: AnswerLine, document: Document) -> bool:
    """A gold line carries its text, and the same id may name another document elsewhere."""
    return isinstance(line, ReferenceLine) and line.text not in (None, document.text)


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
