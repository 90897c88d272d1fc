"""PDFs, through PDFium."""

import io
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from PIL.Image import Image

from extraction.files import limits
from extraction.originals.pages import Page, Picture, scale_for
from extraction.originals.pdf_text import laid_out

# PDFium must not be called from two threads at once, even for different files.
_LOCK = threading.RLock()
# A scanning app's stamp or a page number is not the page's text.
_STAMP_LETTERS = 100
_SCAN_COVER = 0.5
# Letters turned into outlines are a path each; a border or a rule is only a few.
_OUTLINE_PATHS = 20


class Pdf:
    def __init__(self, path: Path) -> None:
        with _using_pdfium():
            self._document = pypdfium2.PdfDocument(path)
            self._document.init_forms()

    def __len__(self) -> int:
        with _using_pdfium():
            return len(self._document)

    def page(self, index: int) -> Page:
        with _using_pdfium():
            self._flatten(index)
            with closing(self._document[index]) as page, closing(page.get_textpage()) as layer:
                limits.check_length(layer.count_chars())
                text = laid_out(layer)
                width, height = (max(1, round(side)) for side in page.get_size())
                return Page(text, width, height, _is_scan(page, len("".join(text.split()))))

    def image(self, index: int) -> Image:
        with _using_pdfium(), closing(self._document[index]) as page:
            with closing(page.render(scale_for(*page.get_size()))) as bitmap:
                # A copy, because closing the bitmap frees its pixels.
                image: Image = bitmap.to_pil().convert("RGB")
            return image

    def picture(self, index: int) -> Picture:
        content = io.BytesIO()
        self.image(index).save(content, "PNG", compress_level=3)
        return Picture(content.getvalue(), "image/png")

    def close(self) -> None:
        with _using_pdfium():
            self._document.close()

    def _flatten(self, index: int) -> None:
        """What was typed into a form is no part of the text layer until this is done."""
        with closing(self._document[index]) as page:
            if pdfium.FPDFPage_GetAnnotCount(page):
                pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)


@contextmanager
def _using_pdfium() -> Iterator[None]:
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
    for item in page.get_objects():
        paths += item.type == pdfium.FPDF_PAGEOBJ_PATH
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            width, height = item.get_px_size()
            limits.check_pixels(width * height)
            left, bottom, right, top = item.get_bounds()
            covered += (right - left) * (top - bottom)
    if letters:
        return bool(covered >= _SCAN_COVER * page.get_width() * page.get_height())
    return covered > 0 or paths >= _OUTLINE_PATHS
