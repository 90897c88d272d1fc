"""Rows that have more cells than the header names, or fewer."""

from collections.abc import Sequence

from extraction.errors import Fault
from extraction.files.findings import CountingNotice, Findings
from extraction.files.tables.cells import Cell, column_letters, is_blank
from extraction.files.tables.headers import Column
from extraction.language import _


class RowWidths:
    def __init__(
        self, columns: list[Column], header_length: int, findings: Findings, *, in_csv: bool
    ) -> None:
        self._named = {position for column in columns for position in column.positions}
        self.width = max(self._named, default=-1) + 1
        self._header_length, self._in_csv = header_length, in_csv
        self._short = CountingNotice(
            findings,
            _(
                "In %(file)s, rows shorter than the header were read with their last cells "
                "empty: %(count)d (%(places)s)."
            ),
        )
        self._stray = CountingNotice(
            findings,
            _("In %(file)s, cells under no header were left out: %(count)d (%(places)s)."),
        )

    def faults_in(self, number: int, row: Sequence[Cell]) -> list[Fault]:
        if len(row) == len(self._named) == self.width:
            return []
        stray = [at for at, cell in enumerate(row) if at not in self._named and not is_blank(cell)]
        if self._in_csv and stray and stray[-1] >= self.width and len(row) > self._header_length:
            cause = _("has more cells than the header; put quotes around a value with a separator")
            return [Fault(cause)]
        if self._in_csv and len(row) == 1 < self.width:
            return [Fault(_("has no separator, so it is not a row of the table"))]
        for at in stray:
            self._stray.add(f"{column_letters(at)}{number}")
        if self._in_csv and len(row) < self.width:
            self._short.add(number)
        return []
