"""Everything that has been said about a document, loaded for many documents at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet

from annotate.models import Answer, ContractVersion, Decision, Document, Project, Reference, Seat
from extraction.answers import Entries
from extraction.jsontext import Json

# Small enough that a write to SQLite never keeps an annotator waiting for long.
CHUNK = 100


@dataclass
class Record:
    """Every list is oldest first."""

    document: Document
    version: ContractVersion
    answers: list[Answer] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    seats: list[Seat] = field(default_factory=list)

    @property
    def decision(self) -> Decision | None:
        return self.decisions[-1] if self.decisions else None

    @property
    def reference(self) -> Reference | None:
        return self.references[-1] if self.references else None

    @property
    def counted(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.kind != Answer.Kind.LATE]

    @property
    def last_answer_id(self) -> int:
        return self.answers[-1].pk if self.answers else 0

    @property
    def mark(self) -> str:
        """Changes whenever something is said, so that a page can tell that it is out of date."""
        return f"{len(self.counted)}.{len(self.references)}.{len(self.decisions)}"

    @property
    def is_untouched(self) -> bool:
        skips = any(seat.skip_reason for seat in self.seats)
        return not (self.answers or self.references or self.decisions or skips)

    def latest_entries(self) -> dict[int, Entries]:
        """Each annotator's present word, by member id."""
        return entries_by_author(self.version, self.counted)

    def blind_entries(self) -> dict[int, Entries]:
        return entries_by_author(self.version, (a for a in self.counted if a.is_blind))

    def latest_by(self, member_id: int) -> Answer | None:
        return next((a for a in reversed(self.answers) if a.author_id == member_id), None)

    def seat_of(self, member_id: int) -> Seat | None:
        return next((seat for seat in self.seats if seat.member_id == member_id), None)


def same_json(one: Json, other: Json) -> bool:
    """Python's `==` alone takes 1 and true for the same."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same_json(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_json, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def entries_by_author(version: ContractVersion, answers: Iterable[Answer]) -> dict[int, Entries]:
    merged: dict[int, Entries] = {}
    for answer in answers:
        merged.setdefault(answer.author_id, {}).update(version.unpack(answer.entries))
    return merged


def load(project: Project, documents: Sequence[Document]) -> list[Record]:
    records = {document.pk: Record(document, project.version) for document in documents}
    for answer in Answer.objects.filter(document__in=records).order_by("pk"):
        records[answer.document_id].answers.append(answer)
    for reference in Reference.objects.filter(document__in=records).order_by("pk"):
        records[reference.document_id].references.append(reference)
    for decision in Decision.objects.filter(document__in=records).order_by("pk"):
        records[decision.document_id].decisions.append(decision)
    for seat in Seat.objects.filter(document__in=records).order_by("pk"):
        if seat.round == records[seat.document_id].document.round:
            records[seat.document_id].seats.append(seat)
    return list(records.values())


def load_one(project: Project, document: Document) -> Record:
    return load(project, [document])[0]


def id_chunks(documents: QuerySet[Document]) -> Iterator[list[int]]:
    """The documents' ids in order, a chunk at a time, with no cursor held open in between."""
    last = 0
    ids = documents.order_by("pk").values_list("pk", flat=True)
    while chunk := list(ids.filter(pk__gt=last)[:CHUNK]):
        yield chunk
        last = chunk[-1]
