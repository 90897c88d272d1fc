"""Set pieces of text in plain lines, so that rows and columns stay as they were on the page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import cos, sin
from statistics import median

_MAX_COLUMNS = 200
# Distances, as multiples of the text's height.
_SAME_LINE = 0.5
COLUMN_GAP = 0.8
_PARAGRAPH_GAP = 1.7


@dataclass(slots=True)
class Piece:
    """Some words on one line. `middle` grows down the page."""

    text: str
    left: float
    right: float
    middle: float
    height: float

    def is_level_with(self, other: "Piece") -> bool:
        return abs(self.middle - other.middle) <= _SAME_LINE * min(self.height, other.height)

    def gap_to(self, other: "Piece") -> float:
        gap = max(other.left - self.right, self.left - other.right)
        return gap / (max(self.height, other.height) or 1)


def upright(text: str, corners: Iterable[Sequence[float]], angle: float) -> Piece:
    """The piece within `corners`, on a page turned so that lines at `angle` are level."""
    along, across = cos(angle), sin(angle)
    turned = [(x * along + y * across, y * along - x * across) for x, y in corners]
    xs, ys = zip(*turned, strict=True)
    return Piece(text, min(xs), max(xs), (min(ys) + max(ys)) / 2, max(ys) - min(ys))


def lay_out(pieces: Sequence[Piece]) -> str:
    if not pieces:
        return ""
    margin = min(piece.left for piece in pieces)
    width = max(piece.right for piece in pieces) - margin
    usual = median((piece.right - piece.left) / len(piece.text) for piece in pieces)
    column = max(usual, width / _MAX_COLUMNS) or 1
    written: list[str] = []
    above = None
    for line in _lines(pieces):
        first = line[0]
        if above and first.middle - above.middle > _PARAGRAPH_GAP * max(first.height, above.height):
            written.append("")
        written.append(_spaced(line, margin, column))
        above = first
    return "\n".join(written)


def _lines(pieces: Sequence[Piece]) -> list[list[Piece]]:
    lines: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        if lines and piece.is_level_with(lines[-1][0]):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return lines


def _spaced(line: list[Piece], margin: float, column: float) -> str:
    text, before = "", None
    for piece in sorted(line, key=lambda piece: piece.left):
        place = round((piece.left - margin) / column)
        if before is None:
            text = " " * place
        elif before.gap_to(piece) > COLUMN_GAP:
            text = f"{text}  ".ljust(place)
        else:
            text += " "
        text += piece.text
        before = piece
    return text
