"""The text of a formatted cell: what the sheet shows, where that can be told."""

from extraction.errors import shorten
from extraction.files.findings import Findings
from extraction.files.tables.cells import EXACT_DIGITS, Cell, Formatted
from extraction.files.tables.number_formats import FormatError, as_shown, is_regional
from extraction.language import _
from extraction.values.locales import Conventions


def shown(cell: Cell, column: str, findings: Findings, region: Conventions | None = None) -> Cell:
    """Any other cell, and one whose format cannot be applied, gives its plain value."""
    if not isinstance(cell, Formatted):
        return cell
    if isinstance(cell.value, int) and abs(cell.value) >= 10**EXACT_DIGITS:
        return cell.value
    try:
        return as_shown(cell.stored, cell.code, region or Conventions())
    except FormatError:
        if region and is_regional(cell.code):
            notice = _(
                "In %(file)s, each computer shows the dates of “%(column)s” in its own way, so "
                "they were read as year-month-day. To read them as your region writes them, set "
                "x-locale in the contract."
            )
        else:
            notice = _(
                "In %(file)s, “%(column)s” has a format that Cotejo cannot apply, so the cells' "
                "plain values were read. To keep what the sheet shows, save it as CSV."
            )
        findings.notice(notice % {"file": findings.name, "column": shorten(column)})
        return cell.value
