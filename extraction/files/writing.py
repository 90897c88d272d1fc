"""Write rows as a table that is safe to open in a spreadsheet."""

import codecs
import csv
from collections.abc import Iterable, Mapping, Sequence
from typing import IO

from extraction.files.cell_values import LABEL_KEYS
from extraction.files.cells import spell
from extraction.jsontext import Json, display

Row = Mapping[str, Json]


def write_csv(file: IO[bytes], columns: Sequence[str], rows: Iterable[Row]) -> int:
    """Returns the number of rows. None or a missing key is an empty cell; lists are JSON."""
    # Without the mark, Excel reads UTF-8 as the computer's own code page.
    file.write(codecs.BOM_UTF8)
    writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"))
    writer.writerow(spell(name, in_csv=True, is_label=True) for name in columns)
    count = 0
    for row in rows:
        writer.writerow(_text(name, row.get(name), in_csv=True) for name in columns)
        count += 1
    return count


def _text(column: str, value: Json, *, in_csv: bool) -> str:
    if isinstance(value, str):
        return spell(value, in_csv=in_csv, is_label=column in LABEL_KEYS)
    return "" if value is None else display(value)
