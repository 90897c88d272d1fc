"""The rows of a CSV or TSV file, with its delimiter detected."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from io import StringIO
from itertools import chain, islice
from pathlib import Path

from extraction import limits
from extraction.encoding import lines_of
from extraction.errors import Fault, FaultsError, Unit
from extraction.files.tables.cells import Cell
from extraction.files.tables.header_row import TOP_ROWS, find_header
from extraction.language import N_, _

_DELIMITERS = {",": N_("commas"), ";": N_("semicolons"), "\t": N_("tabs"), "|": N_("bars")}
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_SAMPLE = 1 << 18

Rows = Iterator[tuple[int, Sequence[Cell]]]


@dataclass
class Delimited:
    path: Path
    name: str
    encoding: str
    header_row: int = 0
    unit: Unit = "line"

    def describe(self, known: set[str]) -> str:
        delimiter = self.delimiter(known)
        name = _(_DELIMITERS[delimiter]) if delimiter in _DELIMITERS else delimiter
        return _("a table separated by %(marks)s") % {"marks": name}

    def rows(self, known: set[str], *, strict: bool = True) -> Rows:
        """Each row, with the line on which it starts."""
        delimiter = self.delimiter(known)
        is_spaced = self._is_spaced(delimiter, known)
        with self._lines() as lines:
            reader = csv.reader(
                lines,
                delimiter=delimiter,
                strict=strict,
                skipinitialspace=is_spaced,
                quoting=csv.QUOTE_NONE if self.has_bare_quotes(known) else csv.QUOTE_MINIMAL,
            )
            start = 1
            try:
                for row in reader:
                    yield start, row
                    start = reader.line_num + 1
            except csv.Error as error:
                if "field limit" in str(error):
                    raise limits.record_too_long(self.name, start) from None
                cause = _(
                    "has a quote mark that is not closed at the end of its cell; "
                    "inside a quoted cell, write each quote mark twice"
                )
                raise FaultsError(Fault(cause, self.name, start)) from None

    def has_bare_quotes(self, known: set[str]) -> bool:
        """Many programs write tabs between values and quote nothing, so a quote mark is text."""
        return self.delimiter(known) == "\t" and self._has_unpaired_quotes

    @cached_property
    def _has_unpaired_quotes(self) -> bool:
        with self._lines() as lines:
            try:
                deque(csv.reader(lines, delimiter="\t", strict=True), maxlen=0)
            except csv.Error:
                return True
        return False

    @contextmanager
    def _lines(self) -> Iterator[Iterator[str]]:
        # The limit is the whole process's, and the default refuses a long document.
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_CHARACTERS))
        with self.path.open(encoding=self.encoding, newline="") as file:
            lines = lines_of(file, self.name)
            yield chain(["\n"], islice(lines, 1, None)) if _DECLARED.match(self._start) else lines

    def _is_spaced(self, delimiter: str, known: set[str]) -> bool:
        """Typed by hand, as "id, text": the spaces are not part of the values."""
        top = self._top(delimiter)
        if not top:
            return False
        header, *body = top[self._header(top, known)[0] :]
        if len(header) > 1 and all(name.startswith(" ") for name in header[1:]):
            return True
        # The header may lack the spaces. If only one column has them, they may be intended.
        cells = [cell for row in body for cell in row[1:] if cell]
        return len(header) > 2 and bool(cells) and all(cell.startswith(" ") for cell in cells)

    @cached_property
    def _start(self) -> str:
        with self.path.open(encoding=self.encoding, newline="") as file:
            return file.read(_SAMPLE)

    def delimiter(self, known: set[str]) -> str:
        declared = _DECLARED.match(self._start)
        if declared and declared[1] not in '"\r\0':
            return declared[1]
        return max(_DELIMITERS, key=lambda delimiter: self._score(delimiter, known))

    def _score(self, delimiter: str, known: set[str]) -> tuple[int, bool, float, int]:
        """The right delimiter gives the most known names, or else the most regular rows."""
        top = self._top(delimiter)
        if not top:
            return 0, False, 0, 0
        position, names = self._header(top, known)
        width, body = len(top[position]), top[position:]
        return names, width > 1, sum(len(row) == width for row in body) / len(top), width

    def _header(self, top: list[list[str]], known: set[str]) -> tuple[int, int]:
        return find_header(top[:1] if self.header_row else top, known)

    def _top(self, delimiter: str) -> list[list[str]]:
        top: list[list[str]] = []
        with suppress(csv.Error):
            lines = islice(StringIO(self._start, newline=""), max(self.header_row - 1, 0), None)
            rows = csv.reader(lines, delimiter=delimiter)
            top.extend(islice(filter(any, rows), TOP_ROWS))
        return top
