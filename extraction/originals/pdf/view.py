"""A page as it is shown: cropped, turned, and measured from its top left."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from PIL.Image import Image

from extraction.originals.words import Point

# Left, top, right and bottom.
Box = tuple[float, float, float, float]


class View:
    def __init__(self, page: Any) -> None:
        self.page = page
        self.width, self.height = page.get_size()
        left, bottom, right, top = page.get_bbox()
        self._matrix = {
            0: (1, 0, 0, -1, -left, top),
            90: (0, 1, 1, 0, -bottom, -left),
            180: (-1, 0, 0, 1, right, -bottom),
            270: (0, -1, -1, 0, top, right),
        }[page.get_rotation()]

    def point(self, x: float, y: float) -> Point:
        a, b, c, d, e, f = self._matrix
        return a * x + c * y + e, b * x + d * y + f

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x0, y0), (x1, y1) = self.point(left, top), self.point(right, bottom)
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    def holds(self, box: Box) -> bool:
        left, top, right, bottom = box
        return bool(0 <= left + right <= 2 * self.width and 0 <= top + bottom <= 2 * self.height)

    def objects(self, kind: int) -> list[Any]:
        return [handle for handle, found, _matrix in self._objects if found == kind]

    def pictures(self) -> Iterator[tuple[Box, int]]:
        """The part of the page that each covers, and how many pixels it has."""
        for handle, kind, matrix in self._objects:
            if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                item = pypdfium2.PdfObject(handle, page=self.page)
                x0, y0, x1, y1 = self.box(*matrix.on_rect(*item.get_bounds()))
                box = max(x0, 0), max(y0, 0), min(x1, self.width), min(y1, self.height)
                if box[0] < box[2] and box[1] < box[3]:
                    width, height = item.get_px_size()
                    yield box, width * height

    def draw(self, scale: float, without: Iterable[Any] = ()) -> Image:
        left_out = list(without)
        for handle in left_out:
            pdfium.FPDFPageObj_SetIsActive(handle, False)
        with closing(self.page.render(scale)) as bitmap:
            # A copy, because closing the bitmap frees its pixels.
            image: Image = bitmap.to_pil().convert("RGB")
        for handle in left_out:
            pdfium.FPDFPageObj_SetIsActive(handle, True)
        return image

    @cached_property
    def _objects(self) -> list[tuple[Any, int, Any]]:
        """In the order of drawing, each with its kind and the matrix that places its group."""
        count = pdfium.FPDFPage_CountObjects(self.page)
        handles = [pdfium.FPDFPage_GetObject(self.page, index) for index in range(count)]
        return list(self._within(handles, pypdfium2.PdfMatrix()))

    def _within(self, handles: list[Any], matrix: Any) -> Iterator[tuple[Any, int, Any]]:
        for handle in handles:
            kind = pdfium.FPDFPageObj_GetType(handle)
            yield handle, kind, matrix
            if kind == pdfium.FPDF_PAGEOBJ_FORM:
                count = pdfium.FPDFFormObj_CountObjects(handle)
                members = [pdfium.FPDFFormObj_GetObject(handle, index) for index in range(count)]
                inner = pypdfium2.PdfObject(handle, page=self.page).get_matrix()
                yield from self._within(members, inner.multiply(matrix))
