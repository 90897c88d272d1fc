"""Commands that work on files alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from annotate.commands import printing, terminal
from annotate.commands.options import AsJson, ContractFile, Renames, SkipInvalid
from extraction import Contract
from extraction.files import loading
from extraction.files.labels import parse_renames
from extraction.files.source import Source, open_source

app = typer.Typer()


@app.command()
def agree(
    contract_file: ContractFile,
    annotations: Annotated[Path, Argument(help="Each annotator's answers.")],
    rename: Renames = None,
    skip_invalid: SkipInvalid = False,
    as_json: AsJson = False,
) -> None:
    """Measure agreement between annotators, and flag ill-defined fields."""
    contract = load_contract(contract_file)
    with reading(annotations, skip_invalid) as source:
        report = loading.agreement_in(source, contract, parse_renames(rename or [], contract))
    if as_json:
        terminal.print_json(report.to_dict())
    else:
        printing.print_agreement(report)


def load_contract(path: Path) -> Contract:
    contract = Contract.load(path)
    terminal.note(*contract.notices)
    return contract


@contextmanager
def reading(path: Path, skip_invalid: bool) -> Iterator[Source]:
    with open_source(path, skip_invalid=skip_invalid) as source:
        yield source
    terminal.note(*source.notices)
    terminal.report_skipped(len(source.skipped_lines), source.faults)
