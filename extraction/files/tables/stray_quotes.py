"""Detect a stray quote in a CSV file, which joins the following rows into one cell."""

import re
from collections.abc import Sequence
from typing import cast

from extraction.errors import Fault
from extraction.files.findings import Findings
from extraction.files.tables.cells import Cell
from extraction.language import _

_BREAK = re.compile(r"[\r\n]+")


class SwallowedRows:
    def __init__(self, delimiter: str, width: int, findings: Findings) -> None:
        self._delimiter, self._width, self._findings = delimiter, width, findings
        self._has_warned = False

    def faults_in(self, number: int, row: Sequence[Cell]) -> list[Fault]:
        text = self._delimiter.join(cast("Sequence[str]", row))
        if self._width < 2 or not ("\n" in text or "\r" in text):
            return []
        lines = [line.split(self._delimiter) for line in _BREAK.split(text) if line]
        if self._delimiter != "\t":
            are_rows = len(lines) > 1 and all(len(cells) == self._width for cells in lines)
            # Prose has commas too, so this is a warning and not a fault.
            is_doubtful = are_rows and not any(map(_is_prose, lines[1:]))
        elif self._may_be_rows(row, lines):
            cause = _(
                "has a quote mark that joins %(count)d rows into one. If they are rows, put quotes "
                "around the value and write its own quote marks twice; if not, save the file as CSV"
            )
            return [Fault(cause % {"count": len(lines)})]
        else:
            is_doubtful = any(map(_has_tab_and_break, row))
        if is_doubtful and not self._has_warned:
            self._has_warned = True
            notice = _(
                "Line %(line)d has a quoted cell whose lines look like rows. They were read as "
                "one text. If they are rows, look for a stray quote mark."
            )
            self._findings.notice(notice % {"line": number})
        return []

    def _may_be_rows(self, row: Sequence[Cell], lines: list[list[str]]) -> bool:
        """Whether a program that quotes nothing could have written these lines as rows."""
        first, *rest = lines or [[]]
        like_rows = sum(1 < len(cells) <= self._width for cells in rest)
        is_possible = len(first) <= self._width and any(map(_has_tab_and_break, row))
        return is_possible and like_rows > 0 and 2 * like_rows >= len(rest)


def _has_tab_and_break(cell: Cell) -> bool:
    return isinstance(cell, str) and "\t" in cell and bool(_BREAK.search(cell))


def _is_prose(cells: list[str]) -> bool:
    return " " in cells[0] or cells[1].startswith(" ")
