"""The lines of documents and of gold. Each can be imported again as it is."""

from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache, partial

from annotate.domain.access import member_names
from annotate.domain.annotation.duels import counts_with
from annotate.domain.documents.page_words import Effort, EvidenceBoxes
from annotate.domain.documents.records import Record
from annotate.domain.gold.rules import document_status
from annotate.domain.verdicts.waiting import Waiting
from annotate.models import Decision, Document, Gold, Original, Project
from extraction.answers import BOX_SCALE, Box, Entries, Span, as_answer, unlabelled
from extraction.contract.contract import Contract
from extraction.files.tables.layout import RESERVED
from extraction.jsontext import Json

Line = dict[str, Json]


def document_line(document: Document) -> Line:
    labels = {"family": document.family, "group": document.group, "split": document.split}
    # The user's own keys stand apart, since they may have any name.
    optional = labels | {"metadata": dict(document.metadata)}
    return {"id": document.key, "text": document.text} | {k: v for k, v in optional.items() if v}


def as_given(line: Line) -> Line:
    """A documents line with the user's keys beside Cotejo's, where they cannot be mistaken."""
    metadata = line.pop("metadata", {})
    reserved = {name: value for name, value in metadata.items() if name in RESERVED}
    free = {name: value for name, value in metadata.items() if name not in reserved}
    return line | free | ({"metadata": reserved} if reserved else {})


class People(dict[int, str]):
    """Names by member id. Someone may join, and answer, while a long export is written."""

    def __init__(self, project: Project, pseudonyms: bool) -> None:
        self._project, self._pseudonyms = project, pseudonyms

    def __missing__(self, member_id: int) -> str:
        present = member_names(self._project)
        if self._pseudonyms:
            present = {pk: f"person-{rank}" for rank, pk in enumerate(sorted(present), 1)}
        self.update(present)
        return present[member_id]


class Evidence:
    def __init__(self, project: Project, effort: Effort) -> None:
        self._has_files = Original.objects.filter(document__project=project).exists()
        # A document's answers come one after another, and share the words of its pages.
        self._boxes_in = lru_cache(maxsize=1)(partial(EvidenceBoxes, effort=effort))

    def __call__(self, document: Document, entries: Entries) -> Line:
        evidence = {
            name: [self._span(span, document) for span in entry.evidence]
            for name, entry in entries.items()
            if entry.evidence
        }
        return {"evidence": evidence} if evidence else {}

    def _span(self, span: Span, document: Document) -> Line:
        quote = document.text[span.start : span.end]
        line: Line = {"start": span.start, "end": span.end, "quote": quote}
        if span.location:
            line["location"] = list(span.location)
        if (span.box or self._has_files) and (known := self._boxes_in(document).of(span)):
            line["boxes"] = list(map(_box, known))
        return line


class GoldLines:
    def __init__(
        self,
        project: Project,
        task_status: str | None,
        *,
        pseudonyms: bool = False,
        effort: Effort = Effort.READ,
    ) -> None:
        self.people = People(project, pseudonyms)
        self.evidence = Evidence(project, effort)
        self.task_status = task_status
        # On every line, so that whatever is scored against any of them is known to be provisional.
        self.waiting = Waiting(project).by_split

    def __call__(self, record: Record) -> Iterator[Line]:
        document, version = record.document, record.version
        if gold := document.gold:
            entries = gold.read(version)
            answer = answer_keys(version.contract, entries) | self.evidence(document, entries)
            about = {"task_status": self.task_status, "provenance": self._provenance(record, gold)}
            yield document_line(document) | answer | about

    def _provenance(self, record: Record, gold: Gold) -> Line:
        decision = next((d for d in record.decisions if d.pk == gold.decision_id), None)
        marks = {"waiting": self.waiting, "counts_with": counts_with(record.document)}
        return {
            "source": gold.source,
            "fields": document_status(record).sources,
            "annotators": [self.people[author] for author in record.latest_entries()],
            "reviewer": self.people[decision.author_id] if decision else None,
            "settled_together": bool(decision and decision.is_together),
            "sent_back": any(d.kind == Decision.Kind.SENT_BACK for d in record.decisions),
            "contract_version": record.version.number,
            "settled_at": gold.created_at.isoformat(timespec="seconds"),
        } | {key: mark for key, mark in marks.items() if mark}


def answer_keys(contract: Contract, entries: Entries) -> Line:
    return {"answer": as_answer(contract, entries), "unlabelled": unlabelled(contract, entries)}


def _box(box: Box) -> Line:
    fractions = {side: Decimal(length) / BOX_SCALE for side, length in box._asdict().items()}
    return fractions | {"page": box.page}
