"""Tables whose columns have types: DataFrames and Parquet files."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from math import isfinite
from pathlib import Path
from typing import Any, ClassVar

from extraction.errors import Fault, FaultsError, Unit
from extraction.files.tables.cells import EXACT_DIGITS, Cell, Unreadable, escape_cell
from extraction.files.tables.delimited import Rows
from extraction.files.tables.headers import PARQUET_INDEX
from extraction.language import _
from extraction.verdicts.python_values import NOT_JSON, to_json

_PARQUET_BATCH_ROWS = 1000


@dataclass
class TypedGrid(ABC):
    name: str
    unit: ClassVar[Unit] = "row"

    @abstractmethod
    def _columns(self) -> list[tuple[str, bool]]:
        """Each column's name, and whether it holds 32-bit floats."""

    @abstractmethod
    def _values(self) -> Iterable[Sequence[object]]: ...

    def describe(self, known: set[str]) -> str:
        return _("a Parquet file")

    def rows(self, known: set[str], *, strict: bool = True) -> Rows:
        """The header, which has no number, and then each row."""
        columns = self._columns()
        yield 0, [name for name, _is_single in columns]
        for number, row in enumerate(self._values(), 1):
            pairs = zip(row, columns, strict=True)
            yield number, [_cell(_shortest(v) if is_single else v) for v, (_n, is_single) in pairs]


@dataclass
class Frame(TypedGrid):
    # As narwhals wraps it.
    frame: Any

    @classmethod
    def of(cls, data: Any, name: str) -> "Frame | None":
        """None for anything but a DataFrame."""
        # Slow to import, and of no use to the commands.
        import narwhals

        try:
            frame = narwhals.from_native(data, pass_through=True)
        except narwhals.exceptions.DuplicateError:
            raise FaultsError(Fault(_("has two columns with one name"), name)) from None
        if isinstance(frame, narwhals.LazyFrame):
            frame = frame.collect()
        if not isinstance(frame, narwhals.DataFrame):
            return None
        index = narwhals.maybe_get_index(frame)
        if index is not None and all(n is not None and n not in frame.columns for n in index.names):
            frame = narwhals.from_native(data.reset_index())
        elif index is not None and (index.name, index.inferred_type) == (None, "string"):
            frame = narwhals.from_native(data.rename_axis(PARQUET_INDEX).reset_index())
        return cls(name, frame)

    def _columns(self) -> list[tuple[str, bool]]:
        return [(str(name), str(kind) == "Float32") for name, kind in self.frame.schema.items()]

    def _values(self) -> Iterable[Sequence[object]]:
        rows: Iterable[Sequence[object]] = self.frame.iter_rows()
        return rows


@dataclass
class Parquet(TypedGrid):
    path: Path

    def _columns(self) -> list[tuple[str, bool]]:
        with self._open() as file:
            return [(column.name, str(column.type) == "float") for column in file.schema_arrow]

    def _values(self) -> Iterable[Sequence[object]]:
        with self._open() as file:
            for batch in file.iter_batches(_PARQUET_BATCH_ROWS):
                columns = [column.to_pylist(maps_as_pydicts="strict") for column in batch.columns]
                yield from zip(*columns, strict=True)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        try:
            from pyarrow import ArrowException, parquet
        except ImportError:
            cause = _("is a Parquet file; to read it, install Cotejo with its extra [parquet]")
            raise FaultsError(Fault(cause, self.name)) from None
        try:
            with self.path.open("rb") as raw, parquet.ParquetFile(raw) as file:
                yield file
        except (ArrowException, OSError, ValueError, KeyError, OverflowError):
            cause = _("is damaged, or is not the kind of file that its name says")
            raise FaultsError(Fault(cause, self.name)) from None


def _cell(value: object) -> Cell:
    try:
        plain = to_json(value)
    except NOT_JSON:
        cause = _("holds a value that is not JSON: %(type)s")
        return Unreadable(cause % {"type": type(value).__name__})
    if plain is None:
        return ""
    if isinstance(value, date):
        return value
    if isinstance(plain, str):
        return escape_cell(plain, in_csv=False)
    if isinstance(plain, Decimal) and not plain.is_finite():
        return str(plain)
    # One empty cell makes pandas hold a column of ids or postcodes as floats.
    if isinstance(value, float) and value.is_integer():
        plain = int(plain)
    # Only in a spreadsheet has a long integer lost its digits.
    is_long = type(plain) is int and abs(plain) >= 10**EXACT_DIGITS
    cell: Cell = Decimal(plain) if is_long else plain
    return cell


def _shortest(value: object) -> object:
    """A 32-bit float comes as a double, in which 7.42 has become 7.420000076."""
    if not isinstance(value, float) or not isfinite(value):
        return value
    packed = struct.pack("f", value)
    spellings = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next(
        (near for near in spellings if abs(near) < 3.4e38 and struct.pack("f", near) == packed),
        value,
    )
