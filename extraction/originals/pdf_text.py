"""The text layer of a PDF page, in the order of the page and not of the file."""

import unicodedata
from collections import defaultdict
from itertools import product
from math import atan2, pi
from typing import Any

import pypdfium2.raw as pdfium

from extraction.originals.layout import COLUMN_GAP, Piece, lay_out, upright

_ANGLE_STEP = pi / 12
# PDFium's marks for a hyphen at the end of a line.
_HYPHENS = 0x02, 0xFFFE
_WORD_GAP = 0.2


def laid_out(text_page: Any) -> str:
    """Text at another angle, such as a watermark or a note up the margin, follows the rest."""
    directions = _pieces_by_direction(text_page.raw).values()
    longest_first = sorted(directions, key=lambda pieces: -sum(len(p.text) for p in pieces))
    text = "\n\n".join(map(lay_out, longest_first))
    # Characters beyond the basic plane arrive as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _pieces_by_direction(handle: Any) -> dict[int, list[Piece]]:
    found: dict[int, list[Piece]] = defaultdict(list)
    box, matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    after_space = False
    for index in range(pdfium.FPDFText_CountChars(handle)):
        character = _character(pdfium.FPDFText_GetUnicode(handle, index))
        if character.isspace():
            after_space = True
            continue
        pdfium.FPDFText_GetLooseCharBox(handle, index, box)
        pdfium.FPDFText_GetMatrix(handle, index, matrix)
        # A PDF's y grows upwards.
        direction = round(atan2(-matrix.b, matrix.a) / _ANGLE_STEP) % 24
        corners = product((box.left, box.right), (-box.top, -box.bottom))
        _add(found[direction], upright(character, corners, direction * _ANGLE_STEP), after_space)
        after_space = False
    return found


def _add(pieces: list[Piece], letter: Piece, after_space: bool) -> None:
    last = pieces[-1] if pieces else None
    if last and last.is_level_with(letter) and (gap := last.gap_to(letter)) <= COLUMN_GAP:
        last.text += " " * (after_space or gap > _WORD_GAP) + letter.text
        last.left, last.right = min(last.left, letter.left), max(last.right, letter.right)
    else:
        pieces.append(letter)


def _character(code: int) -> str:
    if code in _HYPHENS:
        return "-"
    character = chr(code) if code <= 0x10FFFF else "\ufffd"
    is_control = unicodedata.category(character) == "Cc" and not character.isspace()
    return "\ufffd" if is_control else character
