"""Tell a table's header from the titles above it and the data below it."""

import re
from collections.abc import Sequence

from extraction.files.tables.cells import Cell, is_blank
from extraction.files.targets import fold

TOP_ROWS = 50
_MAX_NAME_LENGTH = 1000
_DIGITS = re.compile(r"\d+")

_Row = Sequence[Cell]


def find_header(top: Sequence[_Row], known: set[str]) -> tuple[int, int]:
    """Which of the first rows is the header, and how many known names it has."""
    names = [set(map(fold, _texts(row))) & known for row in top]
    filled = [sum(not is_blank(cell) for cell in row) for row in top]
    # pandas gives the column of its index no name.
    first_below = str(top[1][0]) if len(top) > 1 and top[1] else ""
    if is_blank(top[0][0]) and (first_below.isdigit() or (names[0] and first_below)):
        filled[0] += 1
    best = max(range(len(top)), key=lambda at: len(names[at]))
    # A row of data can hold a word such as "ID" too, but then it is under a row as wide.
    is_inside_table = best > 0 and filled[best - 1] >= filled[best]
    if len(names[best]) > 1:
        is_header = not is_inside_table or 2 * len(names[best]) > filled[best]
        is_header |= best < 2 or filled[best - 2] < filled[best]
    else:
        is_header = "id" in names[best] and not is_inside_table and _has_names(top[best])
    position = best if is_header else _by_shape(top, filled)
    return position, len(names[position])


def _by_shape(top: Sequence[_Row], filled: list[int]) -> int:
    """The first row of names that is as wide as the table, or else the widest above the data."""
    usual = sorted(filled)[len(filled) // 2]
    wide = [at for at, row in enumerate(top) if filled[at] >= usual and not _is_caption(row)]
    widest = None
    for at, row in enumerate(top):
        if at in wide and at + 1 < len(top) and _are_alike(row, top[at + 1]):
            break
        if _has_names(row) and at in wide:
            return at
        if _has_names(row) and filled[at] >= (2 if widest is None else filled[widest]):
            widest = at
    return next(iter(wide), 0) if widest is None else widest


def _texts(row: _Row) -> list[str]:
    return [c for c in row if isinstance(c, str) and len(c) <= _MAX_NAME_LENGTH and not is_blank(c)]


def _is_caption(row: _Row) -> bool:
    """Such as "Exported:", with a date beside it."""
    texts = _texts(row)
    return len(texts) <= 2 and any(text.rstrip().endswith(":") for text in texts[:1])


def _has_names(row: _Row) -> bool:
    words = sum(any(map(str.isalpha, text)) for text in _texts(row))
    return 2 * words > sum(not is_blank(cell) for cell in row) and not _is_caption(row)


def _are_alike(row: _Row, below: _Row) -> bool:
    """Whether a column has two values that differ only in their digits, as c1 and c2 do."""
    shapes = ([_DIGITS.sub("0", str(cell)[:100]) for cell in each] for each in (row, below))
    return any("0" in upper and upper == lower for upper, lower in zip(*shapes, strict=False))
