from collections import Counter
from collections.abc import Iterator

from django.db.models import F
from django.utils.translation import gettext as _

from annotate.db.bulk import insert
from annotate.db.chunks import id_chunks
from annotate.db.lookups import one_of
from annotate.db.transactions import write_transaction
from annotate.domain.counts import add_new_documents
from annotate.domain.documents import duplicates, splits
from annotate.domain.imports.stagers.base import Row, Stager
from annotate.models import Document, Project, Variant
from annotate.models.documents import digest_of
from extraction.errors import Fault
from extraction.files.lines import DocumentLine
from extraction.jsontext import same_json
from extraction.verdicts.mentions import ScannedText

_LABELS = "family", "group", "split"


class DocumentStager(Stager[tuple[int, DocumentLine]]):
    table = Document

    def read(self) -> Iterator[tuple[int, DocumentLine]]:
        self._overlap = self.project.overlap
        self._labels: Counter[tuple[str, str]] = Counter()
        return self.source.records(DocumentLine, self.project.contract, self.renames)

    def characters(self, item: tuple[int, DocumentLine]) -> int:
        return len(item[1].text)

    def new_rows(self, chunk: list[tuple[int, DocumentLine]]) -> list[Row]:
        keys = [line.id for _number, line in chunk]
        same_ids = Document.with_unpublished.filter(
            self.visible, one_of(F("key"), keys), project=self.project
        )
        compared = same_ids.values("pk", "key", "digest", "metadata", "batch_id", *_LABELS)
        known: dict[str, Row] = {document["key"]: document for document in compared}
        taken = self._of_variants(keys)
        new, unsplit = [], []
        for number, line in chunk:
            if line.id in taken:
                cause = _("“%(id)s” is the id of an order variant") % {"id": line.id}
                self.source.reject(number, Fault(cause, field="id"))
                continue
            document = self._row(line)
            earlier = known.setdefault(line.id, document)
            if earlier is document:
                new.append(document)
                unsplit += [] if "split" in line.model_fields_set else [document]
            else:
                self._compare(number, line, document, earlier)
        texts_and_groups = [(document["digest"], document["group"]) for document in unsplit]
        for position in splits.related_to_held_out(self.project, texts_and_groups):
            unsplit[position]["split"] = Document.Split.TEST
        return new

    def write(self, chunk: list[tuple[int, DocumentLine]], rows: list[Row]) -> None:
        self._labels.update((row["family"], row["split"]) for row in rows)
        self.summary.added += insert(
            Document,
            rows,
            project_id=self.project.pk,
            version_id=self.project.version.pk,
            overlap=self._overlap,
            open_seats=self._overlap,
        )

    def after_staging(self) -> None:
        notices = duplicates.notices(self.batch)
        self._repeats_a_text = bool(notices)
        self.summary.notices += notices

    def before_publishing(self) -> None:
        if self._repeats_a_text:
            duplicates.flag_copies(self.batch)
        add_new_documents(self.project, self._overlap, self._labels)

    def is_behind(self) -> bool:
        """A change of overlap made while the file was being read could not see these rows."""
        return self._overlap != self._present_overlap()

    def update_staged_rows(self) -> None:
        self._overlap = overlap = self._present_overlap()
        for ids in id_chunks(Document.with_unpublished.filter(batch=self.batch)):
            with write_transaction():
                staged = Document.with_unpublished.filter(pk__in=ids)
                staged.update(overlap=overlap, open_seats=overlap)

    def _present_overlap(self) -> int:
        return Project.objects.values_list("overlap", flat=True).get(pk=self.project.pk)

    def _of_variants(self, keys: list[str]) -> set[str]:
        if not Variant.objects.exists():
            return set()
        # Asked for one project's, SQLite would go through all its documents.
        found = Variant.objects.filter(key__in=keys).values_list("key", "document__project")
        return {key for key, project_id in found if project_id == self.project.pk}

    def _row(self, line: DocumentLine) -> Row:
        return {
            "batch_id": self.batch.id,
            "key": line.id,
            "text": str(line.text),
            "is_scan": isinstance(line.text, ScannedText),
            "digest": digest_of(line.text),
            "family": line.family,
            "group": line.group,
            "split": line.split,
            "metadata": line.other_keys,
        }

    def _compare(self, number: int, line: DocumentLine, document: Row, earlier: Row) -> None:
        if earlier["digest"] != document["digest"]:
            is_same, cause = False, _("“%(id)s” is already in the project with a different text")
        else:
            is_same = _labels_match(line, earlier)
            cause = _(
                "“%(id)s” is already in the project with another family, group, split or metadata"
            )
        if is_same:
            self.note_repeat(earlier["batch_id"], document_id=earlier.get("pk"))
        self.met_again(number, line.id, is_same=is_same, batch_id=earlier["batch_id"], cause=cause)


def _labels_match(line: DocumentLine, document: Row) -> bool:
    given = line.model_fields_set.intersection(_LABELS)
    return all(getattr(line, label) == document[label] for label in given) and all(
        same_json(value, document["metadata"].get(key)) for key, value in line.other_keys.items()
    )
