import hashlib
from collections.abc import Iterator

from django.utils.translation import gettext as _

from annotate.models import Document, Variant
from annotate.reports.records import same_json
from annotate.workflow import holding_out
from annotate.workflow.importing.staging import Stager
from extraction.errors import Fault
from extraction.files.lines import DocumentLine


class DocumentStager(Stager[tuple[int, DocumentLine]]):
    def read(self) -> Iterator[tuple[int, DocumentLine]]:
        return self.source.records(DocumentLine, self.project.contract, self.renames)

    def write(self, chunk: list[tuple[int, DocumentLine]]) -> None:
        keys = [line.id for _number, line in chunk]
        same_ids = Document.with_unpublished.filter(
            self.visible, project=self.project, key__in=keys
        )
        known = {document.key: document for document in same_ids.defer("text")}
        variants = Variant.objects.filter(document__project=self.project, key__in=keys)
        taken = set(variants.values_list("key", flat=True))
        new, unsplit = [], []
        for number, line in chunk:
            if line.id in taken:
                cause = _("“%(id)s” is the id of an order variant") % {"id": line.id}
                self.source.reject(number, Fault(cause, field="id"))
                continue
            document = self._document(line)
            earlier = known.setdefault(line.id, document)
            if earlier is document:
                new.append(document)
                unsplit += [] if "split" in line.model_fields_set else [document]
                continue
            if earlier.digest != document.digest:
                cause = _("“%(id)s” is already in the project with a different text")
            else:
                cause = _(
                    "“%(id)s” is already in the project with another family, group, split or "
                    "metadata"
                )
            is_same = earlier.digest == document.digest and _labels_match(line, earlier)
            self.met_again(number, line.id, is_same=is_same, batch_id=earlier.batch_id, cause=cause)
        holding_out.keep_with_kin(self.project, unsplit)
        self.summary.added += len(Document.with_unpublished.bulk_create(new))

    def before_publishing(self) -> None:
        # A change of overlap made while the file was being read could not see these rows.
        self.project.refresh_from_db(fields=["overlap"])
        overlap = self.project.overlap
        stale = Document.with_unpublished.filter(batch=self.batch).exclude(overlap=overlap)
        stale.update(overlap=overlap, open_seats=overlap)

    def _document(self, line: DocumentLine) -> Document:
        return Document(
            project=self.project,
            batch=self.batch,
            version=self.project.version,
            key=line.id,
            text=line.text,
            digest=hashlib.sha256(line.text.encode()).hexdigest(),
            family=line.family,
            group=line.group,
            split=line.split,
            metadata=line.other_keys,
            overlap=self.project.overlap,
            open_seats=self.project.overlap,
        )


def _labels_match(line: DocumentLine, document: Document) -> bool:
    given = line.model_fields_set & {"family", "group", "split"}
    return all(getattr(line, label) == getattr(document, label) for label in given) and all(
        same_json(value, document.metadata.get(key)) for key, value in line.other_keys.items()
    )
