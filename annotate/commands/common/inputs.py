"""Open the contracts and files that commands are given."""

from contextlib import AbstractContextManager
from pathlib import Path

from annotate.commands.common import terminal
from extraction import Contract
from extraction.evaluation.inputs import Inputs
from extraction.files.hints import Empty, Hints, parse_columns
from extraction.files.source import Source
from extraction.parallel import usable_cores


def load_contract(path: Path) -> Contract:
    contract = Contract.load(path)
    terminal.note(*contract.notices)
    return contract


def hints_of(
    columns: list[str] | None,
    sheet: str,
    header_row: int,
    encodings: list[str] | None,
    empty: Empty = "unlabelled",
    model_version: str = "",
) -> Hints:
    by_file = dict(given.rpartition("=")[::2] for given in encodings or [])
    encoding = by_file.pop("", "")
    matches = parse_columns(columns or [])
    return Hints(matches, sheet, encoding, empty, model_version, header_row, by_file)


def inputs_of(hints: Hints, renames: list[str] | None, skip_invalid: bool) -> Inputs:
    return Inputs(hints, renames or [], skip_invalid, terminal.note, usable_cores())


def open_input(
    path: Path, skip_invalid: bool, hints: Hints | None = None, *, documents: bool = False
) -> AbstractContextManager[Source]:
    """With `documents`, the path may also be a PDF, a folder or the like."""
    inputs = inputs_of(hints or Hints(), None, skip_invalid)
    return inputs.open(path, path.name, may_be_originals=documents)
