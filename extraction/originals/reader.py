"""Turn one file into a document's text. PDFium and OCR load only when a file needs them."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from extraction.encoding import open_text
from extraction.errors import FaultsError
from extraction.files import limits
from extraction.files.lines import MAX_DOCUMENT_CHARACTERS
from extraction.language import _
from extraction.originals import docx, ocr
from extraction.originals.images import Images
from extraction.originals.pages import Page, Paged, Picture


class Kind(StrEnum):
    TEXT = "text"
    PDF = "pdf"
    DOCX = "docx"
    IMAGE = "image"


_IMAGES = ".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif"
KINDS = {
    ".txt": Kind.TEXT,
    ".md": Kind.TEXT,
    ".markdown": Kind.TEXT,
    ".pdf": Kind.PDF,
    ".docx": Kind.DOCX,
} | dict.fromkeys(_IMAGES, Kind.IMAGE)


@dataclass
class Reading:
    # A form feed separates pages.
    text: str
    # The width and height of each page that can be shown.
    sizes: list[list[int]] = field(default_factory=list)
    # The indexes of the pages that OCR has yet to read, and how many it did read.
    unscanned: list[int] = field(default_factory=list)
    scanned: int = 0


def read(
    path: Path, kind: Kind, on_page: Callable[[], None] = lambda: None, encoding: str = ""
) -> Reading:
    """Everything but OCR, which is slow: pass the result to `scan` if it has `unscanned` pages."""
    if kind is Kind.TEXT:
        reading = _plain_text(path, encoding)
    elif kind is Kind.DOCX:
        reading = Reading(docx.read(path))
    else:
        reading = _pages(path, kind, on_page)
    if not reading.unscanned:
        _check(reading.text)
    return reading


def scan(
    path: Path, kind: Kind, reading: Reading, on_page: Callable[[], None] = lambda: None
) -> Reading:
    texts, scanned = reading.text.split("\f"), 0
    with closing(_open(path, kind)) as file:
        for index in reading.unscanned:
            seen = ocr.read(file.image(index))
            # A title over a photograph is better taken from the text layer, which is exact.
            if _letters(seen) > 1.2 * _letters(texts[index]):
                texts[index], scanned = seen, scanned + 1
            on_page()
    text = "\f".join(texts)
    _check(text)
    return Reading(text, reading.sizes, scanned=scanned)


def picture(path: Path, kind: Kind, index: int) -> Picture:
    with closing(_open(path, kind)) as file:
        return file.picture(index)


def _open(path: Path, kind: Kind) -> Paged:
    if kind is Kind.PDF:
        from extraction.originals.pdf import Pdf

        return Pdf(path)
    if not ocr.is_installed():
        cause = _("is an image, and OCR is not installed. %(advice)s")
        raise limits.UnreadableError(cause % {"advice": ocr.how_to_install()})
    return Images(path)


def _plain_text(path: Path, encoding: str) -> Reading:
    try:
        with open_text(path, "", encoding) as file:
            text = file.read(MAX_DOCUMENT_CHARACTERS + 1)
            limits.check_length(len(text))
            # The same file, checked out on Windows, must be the same document.
            text = text.replace("\r\n", "\n").replace("\r", "\n")
            return Reading(text)
    except FaultsError as error:
        raise limits.UnreadableError(error.faults[0].cause) from None


def _pages(path: Path, kind: Kind, on_page: Callable[[], None]) -> Reading:
    pages: list[Page] = []
    length = 0
    with closing(_open(path, kind)) as file:
        limits.check_pages(len(file))
        for index in range(len(file)):
            pages.append(file.page(index))
            limits.check_length(length := length + len(pages[-1].text))
            on_page()
    scans = [index for index, page in enumerate(pages) if page.is_scan]
    if scans and not ocr.is_installed():
        cause = _("page %(page)d is a picture, and OCR is not installed. %(advice)s")
        raise limits.UnreadableError(cause % {"page": scans[0] + 1, "advice": ocr.how_to_install()})
    sizes = [[page.width, page.height] for page in pages]
    return Reading("\f".join(page.text for page in pages), sizes, scans)


def _check(text: str) -> None:
    limits.check_length(len(text))
    if not text.strip():
        raise limits.UnreadableError(_("has no text that can be read"))


def _letters(text: str) -> int:
    return len("".join(text.split()))
