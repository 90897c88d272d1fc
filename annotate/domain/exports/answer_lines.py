"""The lines of annotations. They are made as text, since most go straight to a file."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from annotate.db.instances import unsaved
from annotate.domain.annotation.duels import counts_with
from annotate.domain.documents import duplicates
from annotate.domain.documents.page_words import Effort
from annotate.domain.documents.records import Record
from annotate.domain.exports.lines import Evidence, Line, People, answer_keys
from annotate.domain.exports.snapshot import StoredAnswer
from annotate.models import Answer, ContractVersion, Document, Project
from annotate.models.documents import digest_of
from extraction.agreement.clusters import cluster_of
from extraction.answers import Entries, State
from extraction.jsontext import dumps, loads_own

_LATE = Answer.Kind.LATE.value
_FLAGS = "false", "true"


class AnnotationLines:
    """Every answer. One line for each person is `counted`: their blind answer, as in agreement."""

    def __init__(
        self,
        project: Project,
        ids: Sequence[int] | None = None,
        *,
        pseudonyms: bool = False,
        effort: Effort = Effort.READ,
    ) -> None:
        """With `ids`, it is only for those documents."""
        self.evidence = Evidence(project, effort)
        self.people = People(project, pseudonyms)
        self.versions = {version.pk: version for version in project.versions.all()}
        self._repeated = set(duplicates.repeated_texts(project, ids).iterator())

    def __call__(self, record: Record) -> Iterator[Line]:
        return map(loads_own, self._of_history(record))

    def of_stored(
        self, document: Document, version: ContractVersion, answers: Sequence[StoredAnswer]
    ) -> Iterator[str]:
        """The same lines. Mostly each person has one blind answer, which counts as it is."""
        authors = {
            answer.author_id
            for answer in answers
            if answer.is_blind and answer.kind != _LATE and answer.version_id == version.id
        }
        if len(authors) < len(answers):
            yield from self._of_history(Record(document, version, list(map(_whole, answers))))
            return
        last, content = None, ""
        for answer in answers:
            # People who agree mostly store the very same text.
            if (said := (answer.entries, answer.note)) != last:
                last, entries = said, version.unpack(loads_own(answer.entries))
                content = self._content(document, answer.note, version, entries)
            yield self._line(document, answer, version, content, is_counted=bool(entries))

    def _of_history(self, record: Record) -> Iterator[str]:
        def line(answer: Answer, version: ContractVersion, said: Entries, is_counted: bool) -> str:
            content = self._content(record.document, answer.note, version, said)
            return self._line(record.document, answer, version, content, is_counted)

        blind = record.blind_entries()
        last_blind = {answer.author_id: answer for answer in record.counted if answer.is_blind}
        counts = {answer.pk: blind.get(author) for author, answer in last_blind.items()}
        for answer in record.answers:
            version = self.versions.get(answer.version_id) or answer.version
            given, counted = answer.read(version), counts.get(answer.pk)
            # After a revision, what counts can differ from any one answer as it was given.
            if counted != given:
                yield line(answer, version, given, is_counted=False)
            if counted:
                yield line(answer, record.version, counted, is_counted=True)

    def _line(
        self,
        document: Document,
        answer: Answer | StoredAnswer,
        version: ContractVersion,
        content: str,
        is_counted: bool,
    ) -> str:
        return (
            f'{{"id": {dumps(document.key)}, "annotator": {dumps(self.people[answer.author_id])}, '
            f'{content}, "kind": {dumps(answer.kind)}, "blind": {_FLAGS[answer.is_blind]}, '
            f'"contract_version": {version.number}, "answered_at": "{_time(answer.created_at)}", '
            f'"counted": {_FLAGS[is_counted]}}}'
        )

    def _content(
        self, document: Document, note: str, version: ContractVersion, entries: Entries
    ) -> str:
        """The members that do not depend on who answered, without braces."""
        members = {
            **answer_keys(version.contract, entries),
            **self.evidence(document, entries),
            **_marks(note, entries),
            **_relation(document, self._repeated),
            **_provenance(document),
        }
        return dumps(members)[1:-1]


def _whole(answer: StoredAnswer) -> Answer:
    return unsaved(Answer, **answer._asdict() | {"entries": loads_own(answer.entries)})


def _time(time: datetime) -> str:
    """SQLite's driver gives UTC with no zone."""
    return time.isoformat(timespec="seconds") + ("" if time.tzinfo else "+00:00")


def _relation(document: Document, repeated: set[str]) -> Line:
    """Without it, `cotejo agree` would take related documents for independent ones."""
    cluster = cluster_of(document.group, document.digest if document.digest in repeated else None)
    return {"related_by": f"cluster-{digest_of(cluster)[:16]}"} if cluster else {}


def _provenance(document: Document) -> Line:
    neighbour = counts_with(document)
    return {"provenance": {"counts_with": neighbour}} if neighbour else {}


def _marks(note: str, entries: Entries) -> Line:
    marked = {name: entry for name, entry in entries.items() if entry.is_marked}
    if not (marked or note):
        return {}
    ambiguous = {name: e.note for name, e in marked.items() if e.state is State.AMBIGUOUS}
    notes = {name: why for name, why in ambiguous.items() if why}
    marks = {
        "ambiguous": list(ambiguous),
        "unlisted": {name: e.note for name, e in marked.items() if e.state is State.UNLISTED},
        "notes": (notes | ({"": note} if note else {})) if notes else note,
    }
    return {key: value for key, value in marks.items() if value}
