"""PDFs, through PDFium."""

import struct
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pypdfium2
import pypdfium2.raw as pdfium

from extraction.originals import limits
from extraction.originals.pages import Page, Picture, scale_for
from extraction.originals.pdf_text import laid_out

if TYPE_CHECKING:
    from PIL.Image import Image

# PDFium must not be called from two threads at once, even for different files.
_LOCK = threading.RLock()
# A scanning app's stamp or a page number is not the page's text.
_STAMP_LETTERS = 100
_SCAN_COVER = 0.5
# Letters turned into outlines are a path each; a border or a rule is only a few.
_OUTLINE_PATHS = 20


class Pdf:
    def __init__(self, path: Path) -> None:
        with _calling():
            self._document = pypdfium2.PdfDocument(path)
            self._document.init_forms()

    def __len__(self) -> int:
        with _calling():
            return len(self._document)

    def page(self, index: int) -> Page:
        with _calling():
            self._flatten(index)
            with closing(self._document[index]) as page, closing(page.get_textpage()) as layer:
                limits.check_length(layer.count_chars())
                text = laid_out(layer)
                width, height = (max(1, round(side)) for side in page.get_size())
                return Page(text, width, height, _is_scan(page, len("".join(text.split()))))

    def image(self, index: int) -> "Image":
        from PIL import Image

        size, rows = self._render(index)
        return Image.frombytes("RGB", size, b"".join(rows))

    def picture(self, index: int) -> Picture:
        return Picture(_png(*self._render(index)), "image/png")

    def close(self) -> None:
        with _calling():
            self._document.close()

    def _flatten(self, index: int) -> None:
        """What was typed into a form is no part of the text layer until this is done."""
        with closing(self._document[index]) as page:
            if pdfium.FPDFPage_GetAnnotCount(page):
                pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)

    def _render(self, index: int) -> tuple[tuple[int, int], list[bytes]]:
        with _calling(), closing(self._document[index]) as page:
            scale = scale_for(*page.get_size())
            with closing(page.render(scale, rev_byteorder=True)) as bitmap:
                pixels, length = bytes(bitmap.buffer), 3 * bitmap.width
                starts = range(0, bitmap.stride * bitmap.height, bitmap.stride)
                return (bitmap.width, bitmap.height), [pixels[at : at + length] for at in starts]


@contextmanager
def _calling() -> Iterator[None]:
    with _LOCK:
        try:
            yield
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                raise limits.encrypted() from None
            raise limits.broken() from None


def _is_scan(page: Any, letters: int) -> bool:
    if letters >= _STAMP_LETTERS:
        return False
    covered, paths = 0.0, 0
    for thing in page.get_objects():
        paths += thing.type == pdfium.FPDF_PAGEOBJ_PATH
        if thing.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            width, height = thing.get_px_size()
            limits.check_pixels(width * height)
            left, bottom, right, top = thing.get_bounds()
            covered += (right - left) * (top - bottom)
    if letters:
        return bool(covered >= _SCAN_COVER * page.get_width() * page.get_height())
    return covered > 0 or paths >= _OUTLINE_PATHS


def _png(size: tuple[int, int], rows: list[bytes]) -> bytes:
    """Written here, because Pillow would add a tenth to an installation that reads no scans."""
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", *size, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows), 3),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
