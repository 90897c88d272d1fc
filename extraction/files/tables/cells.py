"""Escape text for a table's cell, and read it back."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache

from extraction.files.tables.number_formats import Value
from extraction.jsontext import Json

# A spreadsheet keeps this many digits of a number, and shows no more.
EXACT_DIGITS = 15
EMPTY_TEXT = '""'
# How pandas writes a whole number in a column that has a gap, and what it can write in the gap.
WHOLE_FLOAT = re.compile(r"-?(?:0|[1-9][0-9]{0,15})[.,]0")
NOTHING = "NaN", "nan", "NaT", "<NA>"
# How spreadsheet users keep a CSV's leading zeros.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


@dataclass(frozen=True)
class Unreadable:
    """A cell of a sheet that holds no usable value."""

    cause: str


@dataclass(frozen=True, slots=True)
class Formatted:
    """A cell of a sheet that shows something other than its plain value."""

    value: "Cell"
    stored: Value
    code: str

    def __str__(self) -> str:
        return str(self.value)


# CSV has only text. A sheet's cells have types, and a DataFrame's may be nested.
Cell = str | bool | int | Decimal | date | list[Json] | dict[str, Json] | Unreadable | Formatted


def escape_cell(text: str, *, in_csv: bool, is_label: bool = False) -> str:
    return "'" + text if _needs_escape(in_csv, is_label).match(text) else text or EMPTY_TEXT


def unescape_cell(cell: str, *, in_csv: bool, is_label: bool = False) -> str | None:
    """The text that a cell stands for, or None if it is blank. A label loses stray spaces."""
    if not cell or cell.isspace():
        return None
    if cell == EMPTY_TEXT:
        return ""
    if cell[0] == "'" and _needs_escape(in_csv, is_label).match(cell):
        return cell[1:]
    if in_csv and cell[0] == "=" and (formula := _TEXT_FORMULA.fullmatch(cell)):
        return formula[1]
    return cell.strip() if is_label else cell


def plain(cell: Cell) -> Cell:
    return cell.value if isinstance(cell, Formatted) else cell


def column_letters(position: int) -> str:
    """As a spreadsheet names the column, counted from 0."""
    before, last = divmod(position, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and (not cell or cell.isspace())


@cache
def _needs_escape(in_csv: bool, is_label: bool) -> re.Pattern[str]:
    """Text that would be misread, and so is written with an apostrophe in front.

    The same text after apostrophes matches too, so removing one always gives the text back.
    """
    misread = [r'(?:""|\s+)\Z']
    if in_csv:
        # With no types to say otherwise, a spreadsheet would run these as formulas.
        misread += [r"\s*[=+\-@]", r"[\t\r]"]
    if is_label:
        misread += [r"\s", r".*\s\Z"]
    if is_label and in_csv:
        misread += [rf"(?:{'|'.join([WHOLE_FLOAT.pattern, *NOTHING])})\Z"]
    return re.compile(f"'*+(?:{'|'.join(misread)})", re.DOTALL)
