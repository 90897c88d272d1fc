"""A Label Studio export as a whole: its documents, annotations, references and predictions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from pydantic import BaseModel

from extraction.contract.contract import Contract
from extraction.errors import Fault, FaultsError
from extraction.files.label_studio.export import LabelStudioExport
from extraction.files.label_studio.summary import ExportSummary
from extraction.files.lines import AnnotationLine, DocumentLine, OutputLine, ReferenceLine
from extraction.files.source import Source
from extraction.files.targets import listed
from extraction.language import _

# A model that was retrained while people annotated leaves hundreds of versions.
MAX_MODELS = 20


@dataclass(frozen=True)
class Part:
    shape: type[BaseModel]
    # For outputs: whose predictions, and whether no other model's are taken.
    model: str = ""
    is_only_model: bool = True


def parts_of(source: Source, contract: Contract, renames: Mapping[str, str]) -> Iterator[Part]:
    """Those that the export has. Read each from `source` before asking for the next."""
    export = source.format
    if not isinstance(export, LabelStudioExport):
        cause = _("is not a Label Studio export in JSON, JSON-MIN or CSV")
        raise FaultsError(Fault(cause, source.name))
    export.shared_renames = renames
    summary = export.summary(source.plan(AnnotationLine, contract, renames))
    yield Part(DocumentLine)
    if summary.answers:
        yield Part(AnnotationLine)
    if summary.ground_truths:
        yield Part(ReferenceLine)
    models = _models(source, summary)
    for model in models:
        export.hints = replace(export.hints, model_version=model)
        yield Part(OutputLine, model, is_only_model=len(models) == 1)
        if lacking := summary.tasks - summary.models[model]:
            notice = _("Tasks with no prediction from “%(name)s”: %(count)d.")
            source.notice(notice % {"name": model or "Label Studio", "count": lacking})


def _models(source: Source, summary: ExportSummary) -> list[str]:
    if summary.bare_predictions:
        source.notice(
            _(
                "Predictions were left out, because the export has only the ids of some. In Label "
                "Studio, create a snapshot with predictions in full, and upload that as a run."
            )
        )
        return []
    if chosen := source.hints.model_version:
        # If it is none of them, reading its part says so.
        return [chosen]
    if len(summary.models) > MAX_MODELS:
        notice = _(
            "Predictions were left out, because they come from more than %(limit)d models: "
            "%(names)s. Upload the export as a run, and choose one (--model-version)."
        )
        source.notice(notice % {"limit": MAX_MODELS, "names": listed(summary.models)})
        return []
    return list(summary.models)
