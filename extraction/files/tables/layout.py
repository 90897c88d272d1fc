"""Lay lines out as a table that reads back as the same lines."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import IO

from extraction import jsontext
from extraction.contract.contract import Contract
from extraction.contract.fields import Field, Kind
from extraction.files.label_studio.tasks import ROW_KEYS
from extraction.files.lines import OWN_KEYS, PROVENANCE_KEYS
from extraction.files.tables.cell_values import AMBIGUOUS_NUMBER, holds_text, json_or_text
from extraction.files.tables.headers import PART_PATTERN, is_index
from extraction.files.targets import FIELD_PREFIX, fold
from extraction.files.writers import Row
from extraction.jsontext import Json

RESERVED = OWN_KEYS | PROVENANCE_KEYS | ROW_KEYS
_RESERVED = frozenset(map(fold, RESERVED))
_MAX_METADATA_COLUMNS = 100


@contextmanager
def tabulated(
    lines: Iterable[Row], contract: Contract, first: Sequence[str], *, with_fields: bool
) -> Iterator[tuple[list[str], Iterable[Row]]]:
    """The columns, and rows that can be gone through more than once.

    Which columns there are is known only after the last line, so the rows wait on disk.
    """
    layout = _Layout(contract, first, with_fields=with_fields)
    with tempfile.TemporaryFile() as file:
        for line in lines:
            pickle.dump(layout.row(line), file)
        yield list(layout.columns), _Spooled(file, file.tell())


class _Spooled:
    def __init__(self, file: IO[bytes], end: int) -> None:
        self._file, self._end = file, end

    def __iter__(self) -> Iterator[Row]:
        self._file.seek(0)
        while self._file.tell() < self._end:
            yield pickle.load(self._file)


class _Layout:
    def __init__(self, contract: Contract, first: Sequence[str], *, with_fields: bool) -> None:
        self._fields = contract.root.children
        self._folded = [fold(name) for name in self._fields]
        self._headers = {n: n if _is_plain(n) else FIELD_PREFIX + n for n in self._fields}
        self._metadata: dict[str, str] = {}
        scored = [self._headers[field.name] for field in contract.fields if with_fields]
        self.columns = dict.fromkeys([*first, *scored])

    def row(self, line: Row) -> Row:
        row: dict[str, Json] = {}
        for key, value in line.items():
            if key == "answer":
                row |= self._answer(value)
            elif key == "metadata":
                row |= self._metadata_cells(value)
            elif key == "notes":
                row[key] = _json_if_needed(value)
            elif value not in (None, [], {}) and (key == "text" or value != ""):
                row[key] = value
        self.columns |= dict.fromkeys(row)
        return row

    def _answer(self, answer: dict[str, Json]) -> dict[str, Json]:
        """Keys that the contract does not declare share one cell."""
        cells = {
            self._headers[name]: _field_cell(self._fields[name], value)
            for name, value in answer.items()
            if name in self._fields
        }
        rest = {name: value for name, value in answer.items() if name not in self._fields}
        return cells | ({"answer": rest} if rest else {})

    def _metadata_cells(self, metadata: dict[str, Json]) -> dict[str, Json]:
        """Text under a safe name gets its own column. All other metadata shares one JSON cell."""
        cells = {k: v for k, v in metadata.items() if isinstance(v, str) and self._has_column(k)}
        rest = {name: value for name, value in metadata.items() if name not in cells}
        return cells | ({"metadata": rest} if rest else {})

    def _has_column(self, name: str) -> bool:
        folded = fold(name)
        is_free = _is_plain(name) and folded not in self._folded
        if is_free and len(self._metadata) < _MAX_METADATA_COLUMNS:
            self._metadata.setdefault(folded, name)
        return self._metadata.get(folded) == name


def _is_plain(name: str) -> bool:
    is_special = fold(name) in _RESERVED or name.startswith(FIELD_PREFIX) or is_index(name)
    return bool(fold(name)) and not is_special and not PART_PATTERN.fullmatch(name)


def _field_cell(field: Field, value: Json) -> Json:
    if holds_text(field):
        return value
    if isinstance(value, str):
        return _json_if_needed(value)
    # With one more zero, 1.234 cannot be taken for 1234 wherever it is opened.
    is_ambiguous = field.kind is Kind.NUMBER and AMBIGUOUS_NUMBER.fullmatch(jsontext.display(value))
    return Decimal(f"{value}0") if is_ambiguous else value


def _json_if_needed(value: Json) -> Json:
    """Where a cell may hold JSON, text that would pass for JSON is quoted."""
    is_mistakable = isinstance(value, str) and json_or_text(value) != value
    return jsontext.dumps(value) if is_mistakable else value
