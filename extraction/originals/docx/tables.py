"""A table as text: a row on each line, in columns."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from xml.etree.ElementTree import Element

from extraction.originals import bidi
from extraction.originals.docx.markup import number

_MAX_CELL_WIDTH = 40
# Word's own limit.
_MAX_COLUMNS = 63


def text_of(table: Element, read: Callable[[Element], str]) -> str:
    """A cell that spans several columns keeps the later ones in place."""
    rows = [
        [[""]] * min(number(row, "trPr/gridBefore"), _MAX_COLUMNS)
        + [lines for cell in _within(row, "tc") for lines in _cell(cell, read)]
        for row in _within(table, "tr")
        if row.find("trPr/del") is None
    ]
    widths: dict[int, int] = {}
    for row in rows:
        for column, lines in enumerate(row):
            widths[column] = min(max(widths.get(column, 0), *map(len, lines)), _MAX_CELL_WIDTH)
    return "".join(line + "\n" for row in rows for line in _lines(row, widths))


def _lines(row: list[list[str]], widths: dict[int, int]) -> Iterator[str]:
    # However wide an inner table is, what stands beside it must line up.
    needed = [max(widths[n], *map(len, c)) if c[1:] else widths[n] for n, c in enumerate(row)]
    for texts in zip_longest(*row, fillvalue=""):
        gap = " " + bidi.cell_break("".join(texts))
        yield gap.join(map(str.ljust, texts, needed)).rstrip()


def _cell(cell: Element, read: Callable[[Element], str]) -> list[list[str]]:
    """Its line, or several if it holds a table, and then the cells that it spans."""
    text = read(cell)
    if cell.find(".//tbl") is None:
        lines = [" ".join(text.split())]
    else:
        lines = [line for line in text.expandtabs().splitlines() if line.strip()] or [""]
    return [lines] + [[""]] * (min(number(cell, "tcPr/gridSpan", 1), _MAX_COLUMNS) - 1)


def _within(parent: Element, name: str) -> Iterator[Element]:
    """Rows and cells may be wrapped in a content control."""
    for child in parent:
        if child.tag == name:
            yield child
        else:
            yield from _within(child, name)
