"""What one upload of a Label Studio export would bring."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from extraction.contract.contract import Contract
from extraction.errors import InputError
from extraction.files.label_studio.export import LabelStudioExport
from extraction.files.label_studio.matching import KnownDocuments
from extraction.files.label_studio_upload.parts import Part, parts_of
from extraction.files.lines import AnnotationLine, DocumentLine
from extraction.files.preview import Sample, records_in, sample_of
from extraction.files.source import Source

MAX_TASKS = 1000


@dataclass
class ExportPreview:
    counts: dict[Part, int] = field(default_factory=dict)
    # Of its annotations or, if it has none, of its documents.
    sample: Sample = field(default_factory=Sample)


def preview_export(
    source: Source, contract: Contract, renames: Mapping[str, str], known: KnownDocuments
) -> ExportPreview:
    """Its answers are matched with the `known` documents, and with those that it would add."""
    source = replace(source, skip_invalid=True, documents=lambda: known)
    counts, shown = {}, []
    try:
        if isinstance(export := source.format, LabelStudioExport):
            export.max_records = MAX_TASKS
        for part in parts_of(source, contract, renames):
            records = list(records_in(source, part.shape, contract, renames))
            counts[part] = len(records)
            if part.shape is DocumentLine:
                lines = source.records(DocumentLine, contract, renames)
                known = known.with_more([(line.id, line.text) for _number, line in lines])
            if records and part.shape in (DocumentLine, AnnotationLine):
                shown = records
        is_partial = sum(1 for _row in islice(source.rows(), MAX_TASKS + 1)) > MAX_TASKS
    except InputError as error:
        return ExportPreview(sample=Sample(problems=[str(error)], notices=source.notices))
    return ExportPreview(counts, sample_of(source, shown, is_partial=is_partial))
