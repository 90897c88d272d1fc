"""What Cotejo understands of a file's first records, before anything is imported."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from pydantic import BaseModel

from extraction.answers import Entry, State
from extraction.contract.contract import Contract
from extraction.errors import InputError, shorten
from extraction.files.label_studio.export import LabelStudioExport
from extraction.files.labels import read_annotations, read_references
from extraction.files.lines import AnnotationLine, DocumentLine, ReferenceLine
from extraction.files.source import Source
from extraction.files.tables.reader import Table
from extraction.files.tables.workbook import Workbook
from extraction.files.targets import Target
from extraction.jsontext import Json, display
from extraction.language import _

RECORDS_READ = 200
_SHOWN = 5
_MAX_COLUMNS = 200


@dataclass
class Outline:
    """What there is to choose from."""

    description: str = ""
    # Each name in the file, and where it goes if the user says nothing.
    targets: dict[str, Target] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    models: list[str] = field(default_factory=list)
    is_label_studio: bool = False
    is_unicode: bool = True


@dataclass(frozen=True)
class Shown:
    text: str
    is_value: bool = True


@dataclass
class Sample:
    header: list[str] = field(default_factory=list)
    rows: list[list[Shown]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    is_partial: bool = False


def outline_of(source: Source, shape: type[BaseModel], contract: Contract) -> Outline:
    """As much as can be told. Whatever stops it is reported by `sample_of`."""
    source.most, outline = RECORDS_READ, Outline(is_unicode=False)
    wanted = source.wanted(shape, contract, {})
    try:
        container = source.container
        reader = container.grid if isinstance(container, Table) else container
        outline.is_unicode = isinstance(reader, Workbook) or reader.encoding.startswith("utf")
        if isinstance(reader, Workbook):
            outline.sheets, outline.sheet = list(reader.sheets), reader.sheet_name
        outline.description = source.format.describe(wanted)
        outline.targets = dict(islice(source.format.targets(wanted).items(), _MAX_COLUMNS))
        if isinstance(source.format, LabelStudioExport):
            outline.is_label_studio = True
            outline.models = list(source.format.census(wanted).models)
    except InputError:
        pass
    return outline


def sample_of(
    source: Source, shape: type[BaseModel], contract: Contract, renames: Mapping[str, str]
) -> Sample:
    source = replace(source, skip_invalid=True, most=RECORDS_READ)
    try:
        read = list(_records(source, shape, contract, renames))
    except InputError as error:
        return Sample(problems=str(error).split("\n")[:_SHOWN], notices=source.notices)
    header = list(dict.fromkeys(name for record in read[:_SHOWN] for name in record))
    return Sample(
        [name for _is_key, name in header],
        [[record.get(name, Shown("")) for name in header] for record in read[:_SHOWN]],
        [str(fault) for fault in source.faults[:_SHOWN]],
        source.notices,
        is_partial=len(read) + len(source.skipped_lines) >= RECORDS_READ,
    )


def _records(
    source: Source, shape: type[BaseModel], contract: Contract, renames: Mapping[str, str]
) -> Iterator[dict[tuple[bool, str], Shown]]:
    """Each value under whether it is one of Cotejo's keys, and its name."""
    if shape not in (AnnotationLine, ReferenceLine):
        for _number, line in source.records(shape, contract, renames):
            keys = {key: getattr(line, key) for key in shape.model_fields if key != "metadata"}
            own = line.other_keys if isinstance(line, DocumentLine) else {}
            yield {(True, key): _shown(value) for key, value in keys.items() if value} | {
                (False, name): _shown(value) for name, value in own.items()
            }
        return
    read = read_annotations if shape is AnnotationLine else read_references
    for labelled in read(source, contract, renames):
        if not labelled.faults:
            keys = labelled.line.model_dump(include={"id", "annotator"})
            names = [*(asked.name for asked in contract.fields), *labelled.entries]
            yield {(True, key): _shown(value) for key, value in keys.items()} | {
                (False, name): _entry(labelled.entries.get(name)) for name in names
            }


def _entry(entry: Entry | None) -> Shown:
    if entry is None:
        return Shown(_("unlabelled"), is_value=False)
    words = {
        State.ABSENT: _("absent"),
        State.AMBIGUOUS: _("ambiguous"),
        State.UNLISTED: _("unlisted"),
    }
    return (
        Shown(words[entry.state], is_value=False) if entry.state in words else _shown(entry.value)
    )


def _shown(value: Json) -> Shown:
    return Shown(shorten(display(value), 60).encode("utf-8", "replace").decode())
