"""How much a file may hold. Each limit is far above real use: see docs/reference/limits.md."""

from extraction.errors import Fault, FaultsError, Unit
from extraction.language import _

MAX_FILE_BYTES = 4 << 30
MAX_UNPACKED_BYTES = 1 << 30
# One line, row or item is held in memory whole.
MAX_RECORD_CHARACTERS = 100_000_000
# A sheet is held in memory as a rectangle, however few of its cells are filled.
MAX_SHEET_CELLS = 5_000_000
MAX_SHEET_TEXT_BYTES = 300_000_000
MAX_METADATA_DEPTH = 100


def record_too_long(file: str, line: int, unit: Unit = "line") -> FaultsError:
    cause = _("is longer than %(limit)d characters") % {"limit": MAX_RECORD_CHARACTERS}
    return FaultsError(Fault(cause, file, line, unit=unit))
