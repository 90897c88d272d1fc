"""The text layer of a PDF page, in the order of the page and not of the file."""

import unicodedata
from collections import defaultdict
from dataclasses import replace
from itertools import product
from math import atan2, pi
from typing import Any

import pypdfium2.raw as pdfium

from extraction.originals.layout import COLUMN_GAP, Piece, lay_out, upright

_ANGLE_STEP = pi / 12
# PDFium's marks for a hyphen at the end of a line.
_HYPHENS = 0x02, 0xFFFE
_WORD_GAP = 0.2
_TOUCHING = 0.05
_RAISED = 0.2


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
    spaces, before = "", None
    for index in range(pdfium.FPDFText_CountChars(handle)):
        character = _character(pdfium.FPDFText_GetUnicode(handle, index))
        if character.isspace():
            spaces += character
            continue
        pdfium.FPDFText_GetLooseCharBox(handle, index, box)
        pdfium.FPDFText_GetMatrix(handle, index, matrix)
        # A PDF's y grows upwards.
        direction = round(atan2(-matrix.b, matrix.a) / _ANGLE_STEP) % 24
        corners = product((box.left, box.right), (-box.top, -box.bottom))
        letter = upright(character, corners, direction * _ANGLE_STEP)
        _add(found[direction], letter, before is not None and _are_apart(before, spaces, letter))
        spaces, before = "", replace(letter)
    return found


def _are_apart(before: Piece, spaces: str, letter: Piece) -> bool:
    rise = abs(before.middle - letter.middle) / (letter.height or 1)
    if spaces == "\r\n":
        # PDFium can break the line between the digits of a superscript.
        return rise > _TOUCHING or abs(before.gap_to(letter)) > _TOUCHING
    # Raised cents, or a footnote's number, are not more digits of the figure before them.
    return bool(spaces) or (rise > _RAISED and (before.text + letter.text).isdigit())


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
