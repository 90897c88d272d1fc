"""Check boxes that are no fields, as in a form that was printed to PDF or ticked with a pen."""

from dataclasses import dataclass
from itertools import product

from extraction.originals import symbols
from extraction.originals.pdf.letters import Letter
from extraction.originals.pdf.view import Box, View
from extraction.originals.pdf.visibility import Visibility
from extraction.originals.words import Phrase, Place, Word, place_of

# In points.
_MIN_SIDE, _MAX_SIDE = 5, 20
_LABEL_REACH = 40
# More squares than this are a chart or a pattern.
_MAX_SQUARES = 300
_CONTRAST = 60
_TICKS = "xX×✓✔✕✖✗✘"
_BOX_CHARACTERS = "☐□❏❐❑❒◻"


@dataclass
class _Square:
    place: Place
    is_ticked: bool
    is_solid: bool
    # A tick that was typed into it.
    typed: list[Letter]
    # That of its label.
    order: int


def find(view: View, text: Visibility, fields: list[Phrase]) -> tuple[list[Phrase], list[Letter]]:
    """The boxes, and the letters that are left without the ticks that were typed in them."""
    taken = [place_of(field.words[0].corners, 0) for field in fields]
    shown = _with_characters_ticked(text, taken)
    boxes = {_spot(box): box for box in view.shapes if _is_small_square(box) and view.holds(box)}
    if not 0 < len(boxes) <= _MAX_SQUARES:
        return [], shown
    letters = [e for e in shown if not (e.text.isspace() or e.run.direction)]
    squares: list[_Square] = []
    for box in sorted(boxes.values(), key=lambda box: box[0] - box[2]):
        square = _square(box, text, letters)
        if square and not any(_overlap(square.place, other) for other in taken):
            squares.append(square)
            taken.append(square.place)
    # Squares that touch are a grid. A solid one is a bullet, unless an empty one is like it.
    squares = [
        a for a in squares if not any(_touch(a.place, b.place) for b in squares if b is not a)
    ]
    empty = [square.place.width for square in squares if not square.is_ticked]
    squares = [
        square
        for square in squares
        if not square.is_solid or any(abs(square.place.width - side) < 1 for side in empty)
    ]
    typed = {letter.order for square in squares for letter in square.typed}
    return (
        [_phrase(square) for square in squares],
        [letter for letter in shown if letter.order not in typed],
    )


def _with_characters_ticked(text: Visibility, fields: list[Place]) -> list[Letter]:
    """A box that is a character stays empty in the file, whatever is put on top of it."""
    ticks = [letter for letter in text.letters if letter.text in _TICKS]
    spent = set()
    for box in [letter for letter in text.letters if letter.text in _BOX_CHARACTERS][:_MAX_SQUARES]:
        typed = {tick.order for tick in ticks if _is_centred_in(tick.ink, box.ink)}
        if any(_overlap(box, field) for field in fields):
            spent.add(box.order)
        elif box.run.is_painted and (typed or text.has_print(box.ink, 0.4)):
            box.text = symbols.TICKED
            spent |= typed
    return [letter for letter in text.letters if letter.order not in spent]


def _is_centred_in(one: Box, other: Box) -> bool:
    return all(other[n] < (one[n] + one[n + 2]) / 2 < other[n + 2] for n in (0, 1))


def _phrase(square: _Square) -> Phrase:
    sign = symbols.TICKED if square.is_ticked else symbols.UNTICKED
    return Phrase([Word(sign, square.place.corners(0))], 0, square.order)


def _spot(box: Box) -> tuple[int, ...]:
    return tuple(map(round, box))


def _is_small_square(box: Box) -> bool:
    width, height = box[2] - box[0], box[3] - box[1]
    return _MIN_SIDE <= width <= _MAX_SIDE and abs(width - height) <= 0.15 * width


def _square(box: Box, text: Visibility, letters: list[Letter]) -> _Square | None:
    left, top, right, bottom = box
    x, y, side = (left + right) / 2, (top + bottom) / 2, right - left
    ink = max(text.shades((left - 2, top - 2, right + 2, bottom + 2))) - _CONTRAST
    points = set(product((left + 0.5, x, right - 0.5), (top + 0.5, y, bottom - 0.5))) - {(x, y)}
    if any(min(text.shades((a - 1, b - 1, a + 1, b + 1)), default=255) > ink for a, b in points):
        return None
    beside = [
        e for e in letters if abs(e.middle - y) < side * 0.6 and abs(e.left - x) < _LABEL_REACH
    ]
    typed = [letter for letter in beside if left < (letter.left + letter.right) / 2 < right]
    if len(typed) == len(beside) or any(letter.text not in _TICKS for letter in typed):
        return None
    inside = text.shades((x - side / 5, y - side / 5, x + side / 5, y + side / 5))
    if not typed and ink < min(inside) <= max(inside) < ink + _CONTRAST / 2:
        # Tinted, like a chart's key or bar.
        return None
    label = min((e for e in beside if e not in typed), key=lambda letter: abs(letter.left - x))
    place = Place(left, right, label.middle, label.height)
    return _Square(place, bool(typed) or min(inside) <= ink, max(inside) <= ink, typed, label.order)


def _overlap(one: Place, other: Place) -> bool:
    return one.is_level_with(other) and one.gap_to(other) < -0.2


def _touch(one: Place, other: Place) -> bool:
    return one.is_level_with(other) and one.gap_to(other) < 0.15
