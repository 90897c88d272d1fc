"""The command that measures agreement in a file, with no database."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from annotate.commands.common import printer, terminal
from annotate.commands.common.inputs import hints_of, load_contract, open_input
from annotate.commands.common.options import (
    AsJson,
    Columns,
    ContractFile,
    EmptyFields,
    Encodings,
    HeaderRow,
    Renames,
    Sheet,
    SkipInvalid,
)
from extraction.files import loaders
from extraction.files.labels import parse_renames
from extraction.parallel import usable_cores

app = typer.Typer()


@app.command()
def agree(
    contract_file: ContractFile,
    annotations: Annotated[Path, Argument(help="Each annotator's answers.")],
    documents: Annotated[
        Path | None, Option(help="For groups and texts: related documents count for less.")
    ] = None,
    rename: Renames = None,
    skip_invalid: SkipInvalid = False,
    as_json: AsJson = False,
    column: Columns = None,
    sheet: Sheet = "",
    header_row: HeaderRow = 0,
    encoding: Encodings = None,
    empty: EmptyFields = "unlabelled",
) -> None:
    """Measure agreement between annotators, and flag ill-defined fields."""
    contract = load_contract(contract_file)
    hints = hints_of(column, sheet, header_row, encoding, empty)
    renames, texts = parse_renames(rename or [], contract), None
    if documents:
        with open_input(documents, skip_invalid, hints, documents=True) as source:
            texts = loaders.load_documents(source)
    with open_input(annotations, skip_invalid, hints) as source:
        report = loaders.agreement_in(source, contract, renames, texts, usable_cores())
    if as_json:
        terminal.print_json(report.to_dict())
    else:
        printer.print_agreement(report)
