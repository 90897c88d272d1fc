"""What Cotejo understands of a file's first records, before anything is imported."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from pydantic import BaseModel

from extraction.answers import Entry, State
from extraction.contract.contract import Contract
from extraction.encoding import utf8_safe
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
_MAX_SHOWN = 5
_MAX_COLUMNS = 200


@dataclass
class FileInfo:
    """The file's format, columns and sheets, from which the upload form offers choices."""

    description: str = ""
    # Each name in the file, and where it goes if the user says nothing.
    targets: dict[str, Target] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    models: list[str] = field(default_factory=list)
    is_label_studio: bool = False
    # A label for each of a table's first rows, and the one that is taken for the header.
    top_rows: dict[int, str] = field(default_factory=dict)
    header_row: int = 0
    # If the file is not UTF-8: a piece of it, by each encoding that it may have.
    encodings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Cell:
    text: str
    is_value: bool = True


@dataclass
class Sample:
    header: list[str] = field(default_factory=list)
    rows: list[list[Cell]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    is_partial: bool = False


def inspect_file(source: Source, shape: type[BaseModel], contract: Contract) -> FileInfo:
    """Describe as much of the file as can be read. `read_sample` reports any error."""
    source.max_records, info = RECORDS_READ, FileInfo()
    plan = source.plan(shape, contract, {})
    try:
        container = source.container
        if isinstance(container, Table):
            if isinstance(book := container.grid, Workbook):
                info.sheets, info.sheet = list(book.sheets), book.sheet_name
            info.top_rows, info.header_row = container.top_rows(plan)
        info.description = source.format.describe(plan)
        info.targets = dict(islice(source.format.targets(plan).items(), _MAX_COLUMNS))
        if isinstance(source.format, LabelStudioExport):
            info.is_label_studio = True
            info.models = list(source.format.summary(plan).models)
    except InputError:
        pass
    return info


def read_sample(
    source: Source, shape: type[BaseModel], contract: Contract, renames: Mapping[str, str]
) -> Sample:
    source = replace(source, skip_invalid=True, max_records=RECORDS_READ)
    try:
        read = list(records_in(source, shape, contract, renames))
    except InputError as error:
        return Sample(problems=str(error).split("\n")[:_MAX_SHOWN], notices=source.notices)
    is_partial = len(read) + len(source.skipped_lines) >= RECORDS_READ
    return sample_of(source, read, is_partial=is_partial)


def sample_of(
    source: Source, read: list[dict[tuple[bool, str], Cell]], *, is_partial: bool
) -> Sample:
    header = list(dict.fromkeys(name for record in read[:_MAX_SHOWN] for name in record))
    return Sample(
        [name for _is_key, name in header],
        [[record.get(name, Cell("")) for name in header] for record in read[:_MAX_SHOWN]],
        list(dict.fromkeys(map(str, source.faults)))[:_MAX_SHOWN],
        source.notices,
        is_partial,
    )


def records_in(
    source: Source, shape: type[BaseModel], contract: Contract, renames: Mapping[str, str]
) -> Iterator[dict[tuple[bool, str], Cell]]:
    """Each record's cells, keyed by (whether it is one of Cotejo's keys, name)."""
    if shape not in (AnnotationLine, ReferenceLine):
        for _number, line in source.records(shape, contract, renames):
            keys = {key: getattr(line, key) for key in shape.model_fields if key != "metadata"}
            own = line.other_keys if isinstance(line, DocumentLine) else {}
            yield {(True, key): _cell(value) for key, value in keys.items() if value} | {
                (False, name): _cell(value) for name, value in own.items()
            }
        return
    read = read_annotations if shape is AnnotationLine else read_references
    for labelled in read(source, contract, renames):
        if not labelled.faults:
            keys = labelled.line.model_dump(include={"id", "annotator"})
            names = [*(asked.name for asked in contract.fields), *labelled.entries]
            yield {(True, key): _cell(value) for key, value in keys.items()} | {
                (False, name): _entry(labelled.entries.get(name)) for name in names
            }


def _entry(entry: Entry | None) -> Cell:
    if entry is None:
        return Cell(_("unlabelled"), is_value=False)
    words = {
        State.ABSENT: _("absent"),
        State.AMBIGUOUS: _("ambiguous"),
        State.UNLISTED: _("unlisted"),
    }
    return Cell(words[entry.state], is_value=False) if entry.state in words else _cell(entry.value)


def _cell(value: Json) -> Cell:
    return Cell(utf8_safe(shorten(display(value), 60)))
