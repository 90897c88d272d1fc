"""Wrong values as lines: one for each wrong, missing or extra value."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO

from extraction.files.writers import start_csv, write_json_lines
from extraction.jsontext import Json
from extraction.verdicts.fidelity import WrongValue

# Takes a document's id and its wrong values.
OnValues = Callable[[str, list[WrongValue]], None]

_COLUMNS = ("id", *WrongValue._fields)


def value_lines(key: str, values: Iterable[WrongValue]) -> Iterator[dict[str, Json]]:
    return (dict(zip(_COLUMNS, (key, *value), strict=True)) for value in values)


def value_writer(file: IO[bytes], *, as_csv: bool) -> OnValues:
    write = start_csv(file, _COLUMNS) if as_csv else lambda line: write_json_lines(file, [line])

    def take(key: str, values: list[WrongValue]) -> None:
        for line in value_lines(key, values):
            write(line)

    return take
