"""What must be known of a sheet before calamine reads it.

calamine allocates the whole rectangle up to the last cell, and a copy of a shared text for each
cell that names it. It gives no number formats. It reads an error, or a formula that was never
calculated, as an empty cell, which here would mean "absent".
"""

from array import array
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import IO
from xml.parsers import expat

from extraction import limits
from extraction.files.tables.cells import Unreadable
from extraction.files.tables.number_formats import BUILT_IN
from extraction.language import _

# For the cells of a row that need one, by their column from 0: a number format, or a fault.
Notes = tuple[tuple[int, str | Unreadable], ...]


class _SeenEnoughError(Exception):
    pass


class SheetScan:
    """It stops once the sheet is past the limit on cells."""

    def __init__(
        self,
        sheet: IO[bytes],
        shared: Sequence[int],
        formats: Mapping[str, str],
        *,
        is_uncalculated: bool,
    ) -> None:
        self.height = self.width = self.filled = self.text_bytes = 0
        # The row of a cell in the last column, and the column of one in the last row.
        self.widest_row = self.lowest_column = 0
        # Each row that has cells, counted from 1.
        self.rows: dict[int, Notes] = {}
        self._shared, self._formats = shared, formats
        # XlsxWriter stores 0 for every formula, and asks whoever opens the file to calculate.
        self._placeholder = "0" if is_uncalculated else ""
        self._error = Unreadable(_("holds a spreadsheet error, such as #N/A"))
        self._no_result = Unreadable(
            _("holds a formula with no result; open the workbook and save it")
        )
        self._row = self._column = 0
        self._type = self._style = self._tag = ""
        self._is_counted = True
        self._notes: dict[int, str | Unreadable] | None = None
        # Most rows have the same notes, and share one copy.
        self._seen: dict[Notes, Notes] = {}
        _parse(sheet, self._start, self._text)
        self._end_row()

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = self._tag = local_name(name)
        if tag == "c":
            self._type, self._style = attributes.get("t", "n"), attributes.get("s", "0")
            self._is_counted = False
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                self._column = _column_number(letters)
                if (row := int(place[len(letters) :])) != self._row:
                    self._end_row()
                    self._row = row
            else:
                self._column += 1
        elif tag == "row":
            self._end_row()
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag in ("v", "is", "f") and self._column and not self._is_counted:
            self._count(tag)
        elif tag == "is" or (tag == "v" and self._type == "str"):
            # Empty text is a result too.
            self._has_result()
        elif tag == "extLst":
            # Its rules for validation have formulas too.
            self._is_counted = True

    def _count(self, tag: str) -> None:
        self._is_counted = True
        self.filled += 1
        if self._row > self.height:
            self.height, self.lowest_column = self._row, self._column
        if self._column > self.width:
            self.width, self.widest_row = self._column, self._row
        if self.filled > limits.MAX_SHEET_CELLS:
            raise _SeenEnoughError
        if self._notes is None:
            self._notes = dict(self.rows.get(self._row, ()))
        if self._type == "e":
            self._notes[self._column - 1] = self._error
        elif tag == "f":
            self._notes[self._column - 1] = self._no_result
        elif self._style in self._formats:
            self._notes[self._column - 1] = self._formats[self._style]

    def _text(self, text: str) -> None:
        if self._tag == "t" or (self._tag == "v" and self._type == "str"):
            self.text_bytes += len(text.encode())
        elif self._tag == "v" and text.strip():
            if self._type == "s":
                self.text_bytes += self._shared[int(text)]
            if text != self._placeholder or self._type != "n":
                self._has_result()

    def _has_result(self) -> None:
        if self._notes and self._notes.get(self._column - 1) is self._no_result:
            del self._notes[self._column - 1]
            if self._style in self._formats:
                self._notes[self._column - 1] = self._formats[self._style]

    def _end_row(self) -> None:
        if self._notes is not None:
            notes, self._notes = tuple(self._notes.items()), None
            self.rows[self._row] = self._seen.setdefault(notes, notes)


def cells_side_by_side(sheet: IO[bytes]) -> int:
    """Whether the fullest row has no cell, one, or two and more."""
    most = in_row = 0
    is_counted = True

    def start(name: str, _attributes: dict[str, str]) -> None:
        nonlocal most, in_row, is_counted
        tag = local_name(name)
        if tag == "row":
            in_row = 0
        elif tag in ("c", "extLst"):
            is_counted = tag != "c"
        elif tag in ("v", "is", "f") and not is_counted:
            in_row, is_counted = in_row + 1, True
            if (most := max(most, in_row)) > 1:
                raise _SeenEnoughError

    _parse(sheet, start)
    return most


def shared_lengths(strings: IO[bytes]) -> Sequence[int]:
    """In bytes. It stops once there are more texts than a sheet may have cells."""
    lengths = array("Q")

    def start(name: str, _attributes: dict[str, str]) -> None:
        if local_name(name) == "si":
            if len(lengths) > limits.MAX_SHEET_CELLS:
                raise _SeenEnoughError
            lengths.append(0)

    def add(text: str) -> None:
        if lengths:
            lengths[-1] += len(text.encode())

    _parse(strings, start, add)
    return lengths


def formats_by_style(styles: IO[bytes]) -> dict[str, str]:
    """Each format but General, under the number by which a cell names its style."""
    codes = {str(number): code for number, code in BUILT_IN.items()} | {"0": "General"}
    used: list[str] = []
    section = ""

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal section
        tag = local_name(name)
        if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            section = tag
        elif (section, tag) == ("numFmts", "numFmt"):
            codes[attributes["numFmtId"]] = attributes.get("formatCode") or "General"
        elif (section, tag) == ("cellXfs", "xf"):
            used.append(codes.get(attributes.get("numFmtId", "0"), ""))

    _parse(styles, start)
    return {
        str(style): code for style, code in enumerate(used) if code.lower() not in ("general", "@")
    }


def elements(file: IO[bytes], tag: str) -> list[dict[str, str]]:
    """The attributes of each."""
    found = []

    def start(name: str, attributes: dict[str, str]) -> None:
        if local_name(name) == tag:
            found.append({local_name(key): value for key, value in attributes.items()})

    _parse(file, start)
    return found


def local_name(name: str) -> str:
    return name.rpartition(":")[2]


def _parse(
    file: IO[bytes],
    start: Callable[[str, dict[str, str]], None],
    text: Callable[[str], None] | None = None,
) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    with suppress(_SeenEnoughError):
        parser.ParseFile(file)


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError(letters)
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
