"""A page as it is shown: cropped, turned, and measured from its top left."""

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image

from extraction.originals.words import Point

# Left, top, right and bottom.
Box = tuple[float, float, float, float]


def bounds_in_group(handle: Any) -> list[float]:
    """Left, bottom, right and top, in the file's own units."""
    sides = [ctypes.c_float() for _side in range(4)]
    pdfium.FPDFPageObj_GetBounds(handle, *sides)
    return [side.value for side in sides]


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
        # Written out, because it runs twice for each letter.
        a, b, c, d, e, f = self._matrix
        x0, x1 = a * left + c * top + e, a * right + c * bottom + e
        y0, y1 = b * left + d * top + f, b * right + d * bottom + f
        if x0 > x1:
            x0, x1 = x1, x0
        return (x0, y0, x1, y1) if y0 < y1 else (x0, y1, x1, y0)

    def holds(self, box: Box) -> bool:
        left, top, right, bottom = box
        return bool(0 <= left + right <= 2 * self.width and 0 <= top + bottom <= 2 * self.height)

    def objects(self, kind: int) -> list[Any]:
        return [handle for handle, found, _matrix in self._objects if found == kind]

    def texts(self) -> list[tuple[Any, Any]]:
        """The text objects, each with the matrix that places its group."""
        wanted = pdfium.FPDF_PAGEOBJ_TEXT
        return [(handle, matrix) for handle, kind, matrix in self._objects if kind == wanted]

    def pictures(self) -> Iterator[tuple[Box, int]]:
        """The part of the page that each covers, and how many pixels it has."""
        for handle, kind, matrix in self._objects:
            if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                x0, y0, x1, y1 = self._bounds(handle, matrix)
                box = max(x0, 0), max(y0, 0), min(x1, self.width), min(y1, self.height)
                if box[0] < box[2] and box[1] < box[3]:
                    width, height = pypdfium2.PdfObject(handle, page=self.page).get_px_size()
                    yield box, width * height

    @cached_property
    def cover(self) -> float:
        """The share of the page that pictures cover."""
        area = sum((box[2] - box[0]) * (box[3] - box[1]) for box, _pixels in self.pictures())
        return float(area / (self.width * self.height))

    @cached_property
    def shapes(self) -> list[Box]:
        """The bounds of the paths that are simple enough to be a line, a rectangle or a frame."""
        return self._paths(range(11))

    def curves(self) -> list[Box]:
        """The bounds of the other paths that are simple enough to be a ring or a rounded frame."""
        return self._paths(range(11, 120))

    def draw(self, scale: float, without: Iterable[Any] = ()) -> Image.Image:
        left_out = list(without)
        for handle in left_out:
            pdfium.FPDFPageObj_SetIsActive(handle, False)
        with closing(self.page.render(scale)) as bitmap:
            size = bitmap.width, bitmap.height
            image = Image.frombytes("RGB", size, bitmap.buffer, "raw", bitmap.mode, bitmap.stride)
        for handle in left_out:
            pdfium.FPDFPageObj_SetIsActive(handle, True)
        return image

    def _paths(self, segments: range) -> list[Box]:
        return [
            self._bounds(handle, matrix)
            for handle, kind, matrix in self._objects
            if kind == pdfium.FPDF_PAGEOBJ_PATH
            and pdfium.FPDFPath_CountSegments(handle) in segments
        ]

    def _bounds(self, handle: Any, matrix: Any) -> Box:
        return self.box(*matrix.on_rect(*bounds_in_group(handle)))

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
