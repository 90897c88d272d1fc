"""The rows of one sheet of an xlsx workbook."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import chain, repeat
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from xml.parsers import expat

from extraction import limits
from extraction.errors import Fault, FaultsError, Unit
from extraction.files.limits import MEGABYTE
from extraction.files.tables import sheet_scan
from extraction.files.tables.cells import (
    EXACT_DIGITS,
    Cell,
    Formatted,
    Unreadable,
    column_letters,
    is_blank,
)
from extraction.files.tables.delimited import Rows
from extraction.files.tables.number_formats import with_affixes
from extraction.files.tables.sheet_scan import SheetScan, elements
from extraction.files.targets import fold, listed
from extraction.language import _

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# Empty cells cost as much as filled ones, so a small file may not span many.
_SPAN_OF_ANY_SHEET = 1_000_000
_SPAN_FOR_EACH_FILLED_CELL = 100


class _Sheet(NamedTuple):
    member: str
    is_visible: bool
    has_columns: bool


@dataclass
class Workbook:
    path: Path
    name: str
    chosen: str
    unit: Unit = "row"

    def describe(self, known: set[str]) -> str:
        return _("the sheet “%(name)s” of a workbook") % {"name": self.sheet_name}

    @cached_property
    def sheets(self) -> dict[str, _Sheet]:
        """Those that have cells."""
        with self._archive() as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
                cause = _("unpacks to more than %(limit)d GiB; save it as CSV")
                raise self._error(cause % {"limit": limits.MAX_UNPACKED_BYTES >> 30})
            folder = self._folder(archive)
            links = elements(archive.open(f"{folder}_rels/workbook.xml.rels"), "Relationship")
            members = {link["Id"]: posixpath.join(folder, link["Target"]) for link in links}
            found = {}
            for sheet in elements(archive.open(f"{folder}workbook.xml"), "sheet"):
                # A sheet of macros may have no part of its own.
                member = members.get(sheet.get("id", ""), "").lstrip("/")
                if member and (cells := sheet_scan.cells_side_by_side(archive.open(member))):
                    is_visible = sheet.get("state", "visible") == "visible"
                    found[sheet["name"]] = _Sheet(member, is_visible, cells > 1)
        return found

    @cached_property
    def sheet_name(self) -> str:
        if not self.sheets:
            raise self._error(_("the file is empty"))
        if not self.chosen:
            # A cover sheet has a single column.
            ranks = {name: (s.is_visible, s.has_columns) for name, s in self.sheets.items()}
            return max(ranks, key=ranks.__getitem__)
        alike = (name for name in self.sheets if fold(name) == fold(self.chosen))
        if found := self.chosen if self.chosen in self.sheets else next(alike, ""):
            return found
        cause = _("has no sheet “%(name)s” with cells in it; it has %(names)s")
        raise self._error(cause % {"name": self.chosen, "names": listed(self.sheets)})

    @property
    def other_sheets(self) -> str:
        others = [name for name in self.sheets if name != self.sheet_name]
        if not others:
            return ""
        notice = _(
            "Only the sheet “%(name)s” was read. Sheets left out: %(count)d, %(names)s. "
            "You can choose another (--sheet NAME)."
        )
        return notice % {"name": self.sheet_name, "count": len(others), "names": listed(others)}

    def rows(self, known: set[str], *, strict: bool = True) -> Rows:
        """A cell that is merged down several rows stands in each of them."""
        merges: dict[int, dict[int, int]] = {}
        for (top, left), (bottom, _right) in self._sheet.merged_cell_ranges or ():
            merges.setdefault(top + 1, {})[left] = bottom + 1
        above: dict[int, tuple[int, Cell]] = {}
        text_bytes = self._scan.text_bytes
        for number, cells in self._stored_rows():
            if above and not all(map(is_blank, cells)):
                above = {at: merged for at, merged in above.items() if merged[0] >= number}
                for at, (_bottom, cell) in above.items():
                    cells += [""] * (at + 1 - len(cells))
                    cells[at] = cell
                    text_bytes += len(str(cell))
                self._check_text(text_bytes)
            for at, bottom in merges.get(number, {}).items():
                if at < len(cells):
                    above[at] = bottom, cells[at]
            yield number, cells

    def _stored_rows(self) -> Iterator[tuple[int, list[Cell]]]:
        sheet, scan = self._sheet, self._scan
        margin = [""] * (sheet.start[1] if sheet.start else 0)
        stored = chain(sheet.iter_rows() if sheet.start else (), repeat([]))
        for number, row in zip(range(1, scan.height + 1), stored, strict=False):
            if (notes := scan.rows.get(number)) is None:
                continue
            values = [*margin, *row]
            cells = list(map(_cell, values))
            for at, note in notes:
                cells += [""] * (at + 1 - len(cells))
                cell = cells[at]
                if isinstance(note, Unreadable):
                    cells[at] = note
                elif isinstance(cell, int | Decimal):
                    cells[at] = Formatted(cell, cell, note)
                elif at < len(values) and isinstance(moment := values[at], date | time | timedelta):
                    cells[at] = Formatted(cell, moment, note)
                elif isinstance(cell, str) and cell and "@" in note:
                    cells[at] = with_affixes(cell, note)
            yield number, cells

    @cached_property
    def _scan(self) -> SheetScan:
        member = self.sheets[self.sheet_name].member
        with self._archive() as archive:
            parts = {name.lower(): name for name in archive.namelist()}
            folder = self._folder(archive)
            strings, styles = (parts.get(f"{folder}{p}.xml") for p in ("sharedstrings", "styles"))
            shared = sheet_scan.shared_lengths(archive.open(strings)) if strings else []
            self._check_cells(len(shared))
            self._check_text(sum(shared))
            formats = sheet_scan.formats_by_style(archive.open(styles)) if styles else {}
            settings = elements(archive.open(f"{folder}workbook.xml"), "calcPr")
            is_uncalculated = any(each.get("fullCalcOnLoad") in ("1", "true") for each in settings)
            scan = SheetScan(archive.open(member), shared, formats, is_uncalculated=is_uncalculated)
        span = scan.height * scan.width
        if span > max(_SPAN_OF_ANY_SHEET, _SPAN_FOR_EACH_FILLED_CELL * scan.filled):
            cause = _(
                "has a cell far from the others: the sheet reaches %(cells)s. Delete the rows "
                "and columns beyond the table, and save it again."
            )
            lowest = f"{column_letters(scan.lowest_column - 1)}{scan.height}"
            widest = f"{column_letters(scan.width - 1)}{scan.widest_row}"
            far = [lowest, widest] if scan.width > _SPAN_FOR_EACH_FILLED_CELL else [lowest]
            raise self._error(cause % {"cells": ", ".join(dict.fromkeys(far))})
        self._check_cells(max(span, scan.filled))
        self._check_text(scan.text_bytes)
        return scan

    @cached_property
    def _sheet(self) -> "CalamineSheet":
        from python_calamine import CalamineWorkbook

        # It refuses a sheet that would not fit in memory.
        _scan = self._scan
        with self._reporting_damage(), self.path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file).get_sheet_by_name(self.sheet_name)

    def _folder(self, archive: zipfile.ZipFile) -> str:
        for folder in "xl/", "":
            if f"{folder}workbook.xml" in archive.namelist():
                return folder
        raise self._error(_("is a zip file, but not an xlsx workbook; save it as xlsx or CSV"))

    def _check_cells(self, count: int) -> None:
        if count > limits.MAX_SHEET_CELLS:
            cause = _("spans more than %(limit)d cells; clear stray cells, or save it as CSV")
            raise self._error(cause % {"limit": limits.MAX_SHEET_CELLS})

    def _check_text(self, size: int) -> None:
        if size > limits.MAX_SHEET_TEXT_BYTES:
            cause = _("holds more than %(limit)d MB of text; save it as CSV")
            raise self._error(cause % {"limit": limits.MAX_SHEET_TEXT_BYTES // MEGABYTE})

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        with self._reporting_damage(), zipfile.ZipFile(self.path) as archive:
            yield archive

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        from python_calamine import CalamineError

        broken = zipfile.BadZipFile, zlib.error, expat.ExpatError, CalamineError, EOFError
        try:
            yield
        except FaultsError:
            raise
        except (*broken, LookupError, ValueError, RuntimeError, OSError):
            raise self._error(_("is a damaged workbook; save it again")) from None

    def _error(self, cause: str) -> FaultsError:
        return FaultsError(Fault(cause, self.name))


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return Formatted(value, value, "General")
    if isinstance(value, float) and isfinite(value):
        number = Decimal(format(value, f".{EXACT_DIGITS}g"))
        return int(number) if number == number.to_integral_value() else number
    if isinstance(value, datetime):
        return value.date() if value.time() == time() else value.isoformat()
    return value if isinstance(value, int | date) else str(value)
