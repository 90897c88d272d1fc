"""A PDF strikes text out by drawing a line, which only its place tells from any other."""

from collections import defaultdict

from extraction.originals.pdf.letters import Letter
from extraction.originals.pdf.view import View

# In points.
_THICKEST = 3
# As multiples of the text's height: how far the line may be from its middle, and from its ends.
_OFF_MIDDLE = 0.15
_OVERHANG = 0.6


def mark(view: View, letters: list[Letter]) -> None:
    rows = defaultdict(list)
    for letter in letters:
        if not (letter.run.direction or letter.text.isspace()):
            rows[round(letter.middle)].append(letter)
    for left, top, right, bottom in view.shapes:
        if not bottom - top < _THICKEST < right - left:
            continue
        y = (top + bottom) / 2
        crossed = [
            letter
            for row in range(round(y) - _THICKEST, round(y) + _THICKEST + 1)
            for letter in rows.get(row, ())
            if left < (letter.left + letter.right) / 2 < right
            and abs(letter.middle - y) < _OFF_MIDDLE * letter.height
        ]
        if crossed and _fits(left, right, crossed):
            for letter in crossed:
                letter.is_struck = True


def _fits(left: float, right: float, letters: list[Letter]) -> bool:
    """A table's rule or a chart's grid runs on past the text, or between one label and the next."""
    overhang = max(min(e.left for e in letters) - left, right - max(e.right for e in letters))
    is_filled = sum(letter.width for letter in letters) > (right - left) / 2
    is_text = sum(letter.text.isalnum() for letter in letters) > (len(letters) < 2)
    return is_text and is_filled and overhang < _OVERHANG * letters[0].height
