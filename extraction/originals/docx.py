"""The text of a Word file, as it reads with tracked changes accepted."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from extraction.files import limits
from extraction.files.folders import ZIP_ERRORS

# Word wraps a file with a password in its older container.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
# In reading order.
_PARTS = r"header\d*", r"document\d*", "footnotes", "endnotes", r"footer\d*"
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, removed text, and the second copy of a text box that older programs read.
_SKIPPED = frozenset(["pPr", "rPr", "del", "moveFrom", "Fallback"])
_MAX_CELL_WIDTH = 40


class _Builder(ElementTree.TreeBuilder):
    def doctype(self, *_declared: str | None) -> None:
        """Word writes none, and its entities could expand without end."""
        raise limits.broken()


def read(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as package:
            parts = _parts(package)
            limits.check_unpacked(sum(p.file_size for p in parts), limits.MAX_DOCX_XML_BYTES)
            contents = [_unpacked(package, part) for part in parts]
            limits.check_elements(sum(xml.count(b"<") - xml.count(b"</") for xml in contents))
            texts = [_text(_parse(xml)).strip("\n") for xml in contents]
    except limits.UnreadableError:
        raise
    except (*ZIP_ERRORS, ElementTree.ParseError, LookupError, OSError):
        raise (limits.encrypted() if _is_encrypted(path) else limits.broken()) from None
    # A header is stored again for first, odd and even pages.
    return "\n\n".join(dict.fromkeys(text for text in texts if text.strip()))


def _parts(package: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = sorted(package.infolist(), key=lambda member: member.filename)
    if not any(member.filename.startswith("word/document") for member in members):
        raise limits.broken()
    return [m for p in _PARTS for m in members if re.fullmatch(rf"word/{p}\.xml", m.filename)]


def _unpacked(package: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    """Asked for no size, zipfile inflates a part that lies about its own."""
    with package.open(part) as file:
        return file.read(part.file_size + 1)


def _parse(xml: bytes) -> Element:
    return ElementTree.fromstring(xml, ElementTree.XMLParser(target=_Builder()))


def _is_encrypted(path: Path) -> bool:
    content = path.read_bytes()
    return content.startswith(_OLD_CONTAINER) and _ENCRYPTED in content


def _text(element: Element) -> str:
    name = _name(element)
    if name in _SKIPPED:
        return ""
    if name == "t":
        return element.text or ""
    if name in _CHARACTERS:
        return "\f" if "page" in element.attrib.values() and name == "br" else _CHARACTERS[name]
    if name == "tbl":
        return _table(element)
    inner = "".join(map(_text, element))
    if name != "p" or inner.endswith("\f"):
        return inner
    is_item = inner.strip() and element.find("{*}pPr/{*}numPr") is not None
    return f"- {inner}\n" if is_item else f"{inner}\n"


def _table(table: Element) -> str:
    """A row on each line, in columns. A cell that spans several keeps the later ones in place."""
    rows = [
        [text for cell in _within(row, "tc") for text in _cell(cell)]
        for row in _within(table, "tr")
    ]
    widths: dict[int, int] = {}
    for row in rows:
        for column, text in enumerate(row):
            widths[column] = min(max(widths.get(column, 0), len(text)), _MAX_CELL_WIDTH)
    return "".join(
        "  ".join(text.ljust(widths[column]) for column, text in enumerate(row)).rstrip() + "\n"
        for row in rows
    )


def _cell(cell: Element) -> list[str]:
    span = cell.find("{*}tcPr/{*}gridSpan")
    columns = 1 if span is None else int(next(iter(span.attrib.values()), 1))
    # Word's tables have at most 63 columns.
    return [" ".join(_text(cell).split())] + [""] * (min(columns, 63) - 1)


def _within(parent: Element, name: str) -> Iterator[Element]:
    """Rows and cells may be wrapped in a content control."""
    for child in parent:
        if _name(child) == name:
            yield child
        else:
            yield from _within(child, name)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
