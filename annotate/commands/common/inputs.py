"""Open the contracts and files that commands are given."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotate.commands.common import terminal
from extraction import Contract
from extraction.files.hints import Empty, Hints, parse_columns
from extraction.files.source import Source, open_source
from extraction.originals.source import holds_originals, open_originals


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
def open_input(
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
