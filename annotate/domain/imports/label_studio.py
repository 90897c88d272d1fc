"""One upload of a Label Studio export, as an import of each part that it has."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from annotate.domain.imports.known_documents import known_documents
from annotate.domain.imports.requests import ImportRequest, ImportSummary, PartSummary, run_for
from annotate.domain.imports.stagers.base import Stager
from annotate.models import Batch, Project
from extraction.errors import InputError, shorten
from extraction.files.label_studio_upload.parts import Part, parts_of
from extraction.files.label_studio_upload.preview import ExportPreview, preview_export
from extraction.files.labels import parse_renames
from extraction.files.lines import (
    MAX_NAME_LENGTH,
    AnnotationLine,
    DocumentLine,
    OutputLine,
    ReferenceLine,
)
from extraction.files.preview import Sample
from extraction.files.source import Source

KINDS: dict[type[BaseModel], Batch.Kind] = {
    DocumentLine: Batch.Kind.DOCUMENTS,
    AnnotationLine: Batch.Kind.ANNOTATIONS,
    ReferenceLine: Batch.Kind.REFERENCES,
    OutputLine: Batch.Kind.OUTPUTS,
}


def part_requests(
    project: Project, source: Source, request: ImportRequest
) -> Iterator[ImportRequest]:
    """Documents come first. Stage each part before asking for the next."""
    renames = parse_renames(request.renames, project.contract)
    for part in parts_of(source, project.contract, renames):
        run = run_name(request.run, part)
        asked = request.model_copy(update={"kind": KINDS[part.shape], "run": run})
        if run:
            run_for(project, asked)
        yield asked


def total(stagers: list[Stager[Any]]) -> ImportSummary:
    whole = ImportSummary()
    for stager in stagers:
        part = stager.summary
        whole.added += part.added
        whole.unchanged += part.unchanged
        whole.for_correction += part.for_correction
        whole.differing += part.differing
        whole.differences += part.differences
        whole.notices += part.notices
        counts = part.model_dump(include={"added", "unchanged", "run_id"})
        whole.parts.append(PartSummary(kind=stager.batch.kind, run=stager.request.run, **counts))
    return whole


def preview(project: Project, request: ImportRequest) -> ExportPreview:
    try:
        renames = parse_renames(request.renames, project.contract)
        with request.model_copy(update={"skip_invalid": True}).open() as source:
            return preview_export(source, project.contract, renames, known_documents(project))
    except InputError as error:
        return ExportPreview(sample=Sample(problems=[str(error)]))


def run_name(given: str, part: Part) -> str:
    """A bare model's name could be that of a run from elsewhere, which these would then join."""
    if part.shape is not OutputLine:
        return ""
    model = "" if given and part.is_only_model else " ".join(part.model.split())
    return shorten(": ".join(filter(None, [given or "Label Studio", model])), MAX_NAME_LENGTH)
