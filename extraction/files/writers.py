"""Write rows as JSON Lines, or as a table that is safe to open in a spreadsheet."""

import codecs
import csv
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import IO

from extraction import limits
from extraction.encoding import utf8_safe
from extraction.errors import InputError
from extraction.files.tables.cell_values import LABEL_KEYS
from extraction.files.tables.cells import EXACT_DIGITS, escape_cell
from extraction.files.tables.headers import PART
from extraction.jsontext import Json, display, dumps, is_number
from extraction.language import _

Row = Mapping[str, Json]

_MAX_ROWS = 1_048_575
_MAX_COLUMNS = 16_384
# A cell holds 32,767 UTF-16 units, and a character may take two.
_MAX_PART_LENGTH = 16_000
# Text that spells one of the format's own escapes, such as _x000D_, is not always read back as it
# was written, so a cell ends inside it.
_CUT = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4}(?:[\x00-\x08\x0b-\x1f\ufffe\uffff]|_x[0-9A-Fa-f]{4}))")


def write_json_lines(file: IO[bytes], rows: Iterable[Row]) -> int:
    return write_text_lines(file, map(dumps, rows))


def write_text_lines(file: IO[bytes], lines: Iterable[str]) -> int:
    count = 0
    for line in lines:
        file.write(line.encode() + b"\n")
        count += 1
    return count


def write_csv(file: IO[bytes], columns: Sequence[str], rows: Iterable[Row]) -> int:
    """Returns the number of rows. None or a missing key is an empty cell; lists are JSON."""
    write, count = start_csv(file, columns), 0
    for row in rows:
        write(row)
        count += 1
    return count


def start_csv(file: IO[bytes], columns: Sequence[str]) -> Callable[[Row], object]:
    """Writes the header, and returns the function that writes a row."""
    # Without a byte order mark, Excel reads UTF-8 as the computer's own code page.
    file.write(codecs.BOM_UTF8)
    writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"))
    writer.writerow(escape_cell(name, in_csv=True, is_label=True) for name in columns)
    return lambda row: writer.writerow(_text(name, row.get(name), in_csv=True) for name in columns)


def write_xlsx(file: IO[bytes], columns: Sequence[str], rows: Iterable[Row]) -> int:
    """Like `write_csv`, but `rows` is gone through twice. No cell is a formula or a link."""
    import xlsxwriter

    widths, count = _measure(columns, rows)
    with tempfile.TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder})
        book.use_zip64()
        sheet = book.add_worksheet()
        # As text, so that a cell stays text when someone edits it.
        style: Callable[[str], object] = cache(lambda code: book.add_format({"num_format": code}))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, sum(widths) - 1, 18)
        bold = book.add_format({"bold": True})
        for position, name in enumerate(_header(columns, widths)):
            sheet.write_string(0, position, name, bold)
        for number, row in enumerate(rows, 1):
            position = 0
            for name, width in zip(columns, widths, strict=True):
                value: Json = row.get(name)
                if isinstance(value, bool):
                    sheet.write_boolean(number, position, value)
                elif code := _number_format(value):
                    sheet.write_number(number, position, float(value), style(code))
                else:
                    for offset, part in enumerate(_parts(name, value)):
                        sheet.write_string(number, position + offset, part, style("@"))
                position += width
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    return count


def check_sheet_rows(count: int) -> None:
    if count > _MAX_ROWS:
        raise _too_large()


def _measure(columns: Sequence[str], rows: Iterable[Row]) -> tuple[list[int], int]:
    """How many cells each column needs, and the number of rows."""
    widths, count, size = [1] * len(columns), 0, 0
    for row in rows:
        count += 1
        for position, name in enumerate(columns):
            parts = _parts(name, row.get(name))
            widths[position] = max(widths[position], len(parts))
            size += sum(len(part.encode()) for part in parts)
    is_too_wide = sum(widths) > _MAX_COLUMNS or sum(widths) * (count + 1) > limits.MAX_SHEET_CELLS
    if is_too_wide or size > limits.MAX_SHEET_TEXT_BYTES:
        raise _too_large()
    check_sheet_rows(count)
    return widths, count


def _too_large() -> InputError:
    return InputError(_("That is too much for a workbook. Export it as CSV or JSON Lines."))


def _header(columns: Sequence[str], widths: list[int]) -> Iterable[str]:
    for column, width in zip(columns, widths, strict=True):
        parts = (PART.format(name=column, number=number) for number in range(2, width + 1))
        yield from (escape_cell(name, in_csv=False, is_label=True) for name in (column, *parts))


def _number_format(value: Json) -> str | None:
    """None unless it is a number that a spreadsheet holds exactly. Others are written as text."""
    if not is_number(value):
        return None
    whole, _point, places = display(value).lstrip("-").partition(".")
    if len(whole + places) > EXACT_DIGITS:
        return None
    return "0." + "0" * len(places) if places else "0"


def _parts(column: str, value: Json) -> list[str]:
    text = utf8_safe(_text(column, value, in_csv=False))
    return [
        piece[start : start + _MAX_PART_LENGTH]
        for piece in (_CUT.split(text) if "_x" in text else [text])
        for start in range(0, len(piece), _MAX_PART_LENGTH)
    ]


def _text(column: str, value: Json, *, in_csv: bool) -> str:
    if isinstance(value, str):
        return escape_cell(value, in_csv=in_csv, is_label=column in LABEL_KEYS)
    return "" if value is None else display(value)
