"""What must be known of a sheet before calamine reads it.

calamine allocates the whole rectangle up to the last cell, and a copy of a shared text for each
cell that names it. It reads an error, or a formula that was never calculated, as an empty cell,
which here would mean "absent".
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import IO
from xml.parsers import expat

from extraction.language import _


class SheetScan:
    def __init__(
        self, sheet: IO[bytes], shared_lengths: Sequence[int], masks: Mapping[str, str]
    ) -> None:
        self.height = self.width = self.shared_characters = 0
        self._shared_lengths, self._masks = shared_lengths, masks
        # The cause, by row and column, each counted from 1.
        self.unreadable: dict[int, dict[int, str]] = {}
        # Likewise, the formats that show a number as a code.
        self.masked: dict[int, dict[int, str]] = {}
        self._row = self._column = 0
        self._type = self._style = ""
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.ParseFile(sheet)
        del self._parser

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = local_name(name)
        if tag == "c":
            self._parser.CharacterDataHandler = None
            self._type, self._style = attributes.get("t", "n"), attributes.get("s", "0")
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                self._row, self._column = int(place[len(letters) :]), _column_number(letters)
            else:
                self._column += 1
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag in ("v", "is", "f") and self._column:
            self.height, self.width = max(self.height, self._row), max(self.width, self._column)
            if self._style in self._masks:
                self.masked.setdefault(self._row, {})[self._column] = self._masks[self._style]
            if self._type == "e":
                self._reject(_("holds a spreadsheet error, such as #N/A"))
            elif tag == "v" and self._type == "s":
                self._parser.CharacterDataHandler = self._add_shared
            elif tag == "f" and self._type != "str":
                self._reject(_("holds a formula with no result; open the workbook and save it"))
            elif tag == "v" and self._column in self.unreadable.get(self._row, ()):
                self._parser.CharacterDataHandler = self._has_result

    def _add_shared(self, index: str) -> None:
        if index.strip():
            self.shared_characters += self._shared_lengths[int(index)]

    def _reject(self, cause: str) -> None:
        self.unreadable.setdefault(self._row, {})[self._column] = cause

    def _has_result(self, text: str) -> None:
        if text.strip():
            self._parser.CharacterDataHandler = None
            del self.unreadable[self._row][self._column]
            if not self.unreadable[self._row]:
                del self.unreadable[self._row]


def shared_lengths(strings: IO[bytes]) -> list[int]:
    lengths: list[int] = []

    def start(name: str, _attributes: dict[str, str]) -> None:
        if local_name(name) == "si":
            lengths.append(0)

    def add(text: str) -> None:
        if lengths:
            lengths[-1] += len(text)

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = start, add
    parser.ParseFile(strings)
    return lengths


def local_name(name: str) -> str:
    return name.rpartition(":")[2]


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError(letters)
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
