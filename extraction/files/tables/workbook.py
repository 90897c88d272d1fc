"""The rows of one sheet of an xlsx workbook."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from itertools import zip_longest
from math import isfinite
from pathlib import Path
from typing import IO, TYPE_CHECKING
from xml.parsers import expat

from extraction import limits
from extraction.errors import Fault, FaultsError, Unit
from extraction.files.tables.cells import Cell, Unreadable, is_blank
from extraction.files.tables.delimited import Rows
from extraction.files.tables.number_formats import as_shown, masks_by_style
from extraction.files.tables.sheet_scan import SheetScan, local_name, shared_lengths
from extraction.files.targets import fold, listed
from extraction.language import _

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# A spreadsheet keeps this many digits of a number, and shows no more.
EXACT_DIGITS = 15


@dataclass
class Workbook:
    path: Path
    name: str
    chosen: str
    unit: Unit = "row"

    def describe(self, known: set[str]) -> str:
        return _("the sheet “%(name)s” of a workbook") % {"name": self.sheet_name}

    @cached_property
    def sheets(self) -> dict[str, SheetScan]:
        """The visible sheets that have cells, and any other that is asked for by name."""
        with self._reporting_damage(), zipfile.ZipFile(self.path) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise self._error(_("is a zip file, but not an xlsx workbook"))
            self._check_size(sum(member.file_size for member in archive.infolist()))
            parts = {name.lower(): name for name in archive.namelist()}
            strings, styles = parts.get("xl/sharedstrings.xml"), parts.get("xl/styles.xml")
            shared = shared_lengths(archive.open(strings)) if strings else []
            masks = masks_by_style(archive.open(styles)) if styles else {}
            links = _elements(archive.open("xl/_rels/workbook.xml.rels"), "Relationship")
            members = {link["Id"]: posixpath.join("xl", link["Target"]) for link in links}
            scans = {}
            for sheet in _elements(archive.open("xl/workbook.xml"), "sheet"):
                if sheet.get("state", "visible") == "visible" or sheet["name"] == self.chosen:
                    xml = archive.open(members[sheet["id"]].lstrip("/"))
                    scans[sheet["name"]] = SheetScan(xml, shared, masks)
        return {name: scan for name, scan in scans.items() if scan.height}

    @cached_property
    def sheet_name(self) -> str:
        if not self.sheets:
            raise self._error(_("the file is empty"))
        if not self.chosen:
            # A cover sheet has a single column.
            return max(self.sheets, key=lambda name: self.sheets[name].width > 1)
        alike = (name for name in self.sheets if fold(name) == fold(self.chosen))
        if found := self.chosen if self.chosen in self.sheets else next(alike, ""):
            return found
        cause = _("has no sheet “%(name)s” with cells in it; it has %(names)s")
        raise self._error(cause % {"name": self.chosen, "names": listed(self.sheets)})

    @property
    def other_sheets(self) -> str:
        """What to say if the sheet was a guess."""
        if self.chosen or len(self.sheets) < 2:
            return ""
        notice = _(
            "Only the sheet “%(name)s” was read, of %(names)s. "
            "You can choose another (--sheet NAME)."
        )
        return notice % {"name": self.sheet_name, "names": listed(self.sheets)}

    def rows(self, known: set[str], *, strict: bool = True) -> Rows:
        """A cell that is merged down several rows stands in each of them."""
        merges: dict[int, dict[int, int]] = {}
        for (top, left), (bottom, _right) in self._sheet.merged_cell_ranges or ():
            merges.setdefault(top + 1, {})[left] = bottom + 1
        above: dict[int, tuple[int, Cell]] = {}
        characters = self.sheets[self.sheet_name].shared_characters
        for number, cells in self._stored_rows():
            if above and not all(map(is_blank, cells)):
                above = {at: merged for at, merged in above.items() if merged[0] >= number}
                for at, (_bottom, cell) in above.items():
                    cells += [""] * (at + 1 - len(cells))
                    cells[at] = cell
                    characters += len(str(cell))
                self._check_size(characters)
            for at, bottom in merges.get(number, {}).items():
                if at < len(cells):
                    above[at] = bottom, cells[at]
            yield number, cells

    def _stored_rows(self) -> Iterator[tuple[int, list[Cell]]]:
        sheet, scan = self._sheet, self.sheets[self.sheet_name]
        margin: list[Cell] = [""] * (sheet.start[1] if sheet.start else 0)
        stored = sheet.iter_rows() if sheet.start else ()
        for number, row in zip_longest(range(1, scan.height + 1), stored):
            cells = margin + list(map(_cell, row or ()))
            for column, mask in scan.masked.get(number, {}).items():
                cell = cells[column - 1] if column <= len(cells) else None
                if type(cell) is int and 0 <= cell < 10**EXACT_DIGITS:
                    cells[column - 1] = as_shown(cell, mask)
            for column, cause in scan.unreadable.get(number, {}).items():
                cells += [""] * (column - len(cells))
                cells[column - 1] = Unreadable(cause)
            yield number, cells

    @cached_property
    def _sheet(self) -> "CalamineSheet":
        from python_calamine import CalamineWorkbook

        scan = self.sheets[self.sheet_name]
        if scan.height * scan.width > limits.MAX_SHEET_CELLS:
            cause = _("spans more than %(limit)d cells; clear stray cells, or save it as CSV")
            raise self._error(cause % {"limit": limits.MAX_SHEET_CELLS})
        self._check_size(scan.shared_characters)
        with self._reporting_damage(), self.path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file).get_sheet_by_name(self.sheet_name)

    def _check_size(self, size: int) -> None:
        if size > limits.MAX_UNPACKED_BYTES:
            cause = _("unpacks to more than %(limit)d GiB; save it as CSV")
            raise self._error(cause % {"limit": limits.MAX_UNPACKED_BYTES >> 30})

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
    if isinstance(value, float) and isfinite(value):
        number = Decimal(format(value, f".{EXACT_DIGITS}g"))
        return int(number) if number == number.to_integral_value() else number
    if isinstance(value, datetime):
        return value.date() if value.time() == time() else value.isoformat()
    return value if isinstance(value, str | int | date) else str(value)


def _elements(file: IO[bytes], tag: str) -> list[dict[str, str]]:
    found = []

    def start(name: str, attributes: dict[str, str]) -> None:
        if local_name(name) == tag:
            found.append({local_name(key): value for key, value in attributes.items()})

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(file)
    return found
