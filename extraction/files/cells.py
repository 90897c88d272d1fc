"""How a value is spelt in a table's cell, and read back."""

import re

from extraction import jsontext
from extraction.jsontext import Json

EMPTY_TEXT = '""'
# Text that a reader would take for empty text or for no value. It gets an apostrophe in front,
# and so does the same text with apostrophes, so that removing one always gives it back.
_MISTAKABLE = r'(?:""|\s+)\Z'
_GUARDED = re.compile(rf"'*{_MISTAKABLE}")
# CSV has no types, so text that a spreadsheet would run as a formula needs the apostrophe too.
_GUARDED_IN_CSV = re.compile(rf"'*(?:\s*[=+\-@]|[\t\r]|{_MISTAKABLE})")


def spell(value: Json, *, in_csv: bool) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return jsontext.display(value)
    if (_GUARDED_IN_CSV if in_csv else _GUARDED).match(value):
        return "'" + value
    return value or EMPTY_TEXT


def unspell(cell: str, *, in_csv: bool) -> str | None:
    """The text that a cell stands for, or None if it is blank."""
    if not cell or cell.isspace():
        return None
    if cell == EMPTY_TEXT:
        return ""
    if cell[0] == "'" and (_GUARDED_IN_CSV if in_csv else _GUARDED).match(cell):
        return cell[1:]
    return cell
