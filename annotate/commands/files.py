"""Commands that work on files alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from annotate.commands import printing, terminal
from annotate.commands.options import (
    AsJson,
    Columns,
    ContractFile,
    EmptyFields,
    Encoding,
    Renames,
    Sheet,
    SkipInvalid,
)
from extraction import Contract
from extraction.files import loading
from extraction.files.hints import Empty, Hints, parse_columns
from extraction.files.labels import parse_renames
from extraction.files.source import Source, open_source
from extraction.originals.source import holds_originals, open_originals

app = typer.Typer()


@app.command()
def agree(
    contract_file: ContractFile,
    annotations: Annotated[Path, Argument(help="Each annotator's answers.")],
    rename: Renames = None,
    skip_invalid: SkipInvalid = False,
    as_json: AsJson = False,
    column: Columns = None,
    sheet: Sheet = "",
    encoding: Encoding = "",
    empty: EmptyFields = "unlabelled",
) -> None:
    """Measure agreement between annotators, and flag ill-defined fields."""
    contract = load_contract(contract_file)
    hints = hints_of(column, sheet, encoding, empty)
    with reading(annotations, skip_invalid, hints) as source:
        report = loading.agreement_in(source, contract, parse_renames(rename or [], contract))
    if as_json:
        terminal.print_json(report.to_dict())
    else:
        printing.print_agreement(report)


def load_contract(path: Path) -> Contract:
    contract = Contract.load(path)
    terminal.note(*contract.notices)
    return contract


def hints_of(
    columns: list[str] | None,
    sheet: str,
    encoding: str,
    empty: Empty = "unlabelled",
    model_version: str = "",
) -> Hints:
    return Hints(parse_columns(columns or []), sheet, encoding, empty, model_version)


@contextmanager
def reading(
    path: Path, skip_invalid: bool, hints: Hints | None = None, *, documents: bool = False
) -> Iterator[Source]:
    """With `documents`, the path may also be a PDF, a folder or the like."""
    are_files = documents and holds_originals(path, path.name)
    with (
        open_originals(path, skip_invalid=skip_invalid)
        if are_files
        else open_source(path, skip_invalid=skip_invalid, hints=hints)
    ) as source:
        yield source
    terminal.note(*source.notices)
    terminal.report_skipped(len(source.skipped_lines), source.faults, are_files=are_files)
