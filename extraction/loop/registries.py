"""Read a table for the lookup tool. Its first column is the key."""

from collections.abc import Callable
from pathlib import Path

from extraction import jsontext
from extraction.errors import Fault, FaultsError
from extraction.files.hints import Hints
from extraction.files.lines import MAX_NAME_LENGTH
from extraction.files.source import open_source
from extraction.jsontext import Json
from extraction.language import _
from extraction.values.text import text_form

MAX_ROWS = 100_000


def read_registry(
    path: Path, name: str, encoding: str, notify: Callable[[str], object]
) -> dict[str, dict[str, Json]]:
    rows: dict[str, dict[str, Json]] = {}
    column = ""
    with open_source(path, name, hints=Hints(encoding=encoding)) as source:
        for number, row in source.rows():
            column = column or next(iter(row), "")
            written = "" if row.get(column) is None else jsontext.display(row[column])
            key = text_form(written)
            if not (0 < len(key) <= MAX_NAME_LENGTH and key.isprintable()):
                cause = _("a key needs 1 to %(limit)d printable characters")
                source.reject(number, Fault(cause % {"limit": MAX_NAME_LENGTH}, field=column))
            elif rows.setdefault(key, row) != row:
                cause = _("the key “%(key)s” is on an earlier row, with other values")
                source.reject(number, Fault(cause % {"key": written}, field=column))
            if len(rows) > MAX_ROWS:
                cause = _("a registry takes at most %(limit)d rows") % {"limit": MAX_ROWS}
                raise FaultsError(Fault(cause, name))
    if not rows:
        raise FaultsError(Fault(_("the file is empty"), name))
    for notice in source.notices:
        notify(notice)
    return rows
