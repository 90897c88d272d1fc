"""Read a file as a command would."""

import openpyxl

from extraction.files.hints import Hints
from extraction.files.source import open_source


def read(path, loader, *arguments, skip_invalid=False, **hints):
    """What the loader gives, and the notices."""
    with open_source(path, path.name, skip_invalid=skip_invalid, hints=Hints(**hints)) as source:
        return loader(source, *arguments), source.notices


def write_workbook(path, **sheets):
    """With another library than Cotejo's own."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
