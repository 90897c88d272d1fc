"""Put a line of Arabic or Hebrew, which a page gives by position, back in reading order.

Libraries of the bidirectional algorithm go the other way, and do not say where each letter went.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

_RIGHT_TO_LEFT = re.compile(
    r"[\u05d0-\u05f4\u0620-\u064a\u066e-\u06d5\u0700-\u08c9\ufb1d-\ufdff\ufe70-\ufefc]"
)
# R and L are letters, D digits, s what joins digits, t what goes with them, and b brackets.
_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "D", "AN": "D", "CS": "s", "ES": "s", "ET": "t"}
_NUMBER = r"t?D++(?:sD++)*+[t%]?"
_RUNS_FROM_LEFT = re.compile(rf"(?:{_NUMBER})?L(?:[^R]*(?:L|D[t%]?))?|{_NUMBER}")
_RUNS_FROM_RIGHT = re.compile(r"R(?:[^L]*R)?")
_OPENING, _CLOSING = "([{«", ")]}»"


def has_right_to_left(text: str) -> bool:
    return bool(_RIGHT_TO_LEFT.search(text))


def is_mostly_right_to_left(text: str) -> bool:
    return has_right_to_left(text) and 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(
        map(str.isalpha, text)
    )


def cell_break(text: str) -> str:
    """What ends the gap between cells. Across mere spaces, a screen would reorder them."""
    return "\t" if has_right_to_left(text) else " "


def reading_order(glyphs: Sequence[str], *, is_page_from_right: bool) -> list[tuple[int, str]]:
    """Each glyph's index and text, given the glyphs of a phrase from left to right."""
    classes = "".join(map(_class_of, glyphs))
    if "R" not in classes:
        return list(enumerate(glyphs))
    letters = re.sub("[^LR]", "", classes)
    usual = max("RL", key=letters.count)
    is_from_right = usual == "R" if letters[0] == letters[-1] == usual else is_page_from_right
    order = list(range(len(glyphs)))
    runs = [(0, len(glyphs))] if is_from_right else _spans(_RUNS_FROM_RIGHT, classes)
    for start, end in runs:
        for first, last in _spans(_RUNS_FROM_LEFT, classes, start, end):
            order[first:last] = reversed(order[first:last])
        order[start:end] = reversed(order[start:end])
    return list(zip(order, _with_brackets_facing([glyphs[i] for i in order]), strict=True))


def _class_of(glyph: str) -> str:
    if glyph in _OPENING + _CLOSING:
        return "b"
    if glyph in "%٪":
        # Beside Arabic it stands to the left of its number, and is read after it.
        return "%"
    return _CLASSES.get(unicodedata.bidirectional(glyph[0]), " ")


def _spans(
    pattern: re.Pattern[str], classes: str, start: int = 0, end: int | None = None
) -> Iterator[tuple[int, int]]:
    """A run takes in the bracket that pairs with one inside it."""
    for run in pattern.finditer(classes, start, len(classes) if end is None else end):
        is_open = run.group().count("b") % 2 and classes[run.end() : end][:1] == "b"
        yield run.start(), run.end() + bool(is_open)


def _with_brackets_facing(glyphs: list[str]) -> Iterator[str]:
    """Files disagree on whether a mirrored bracket is named by its shape, so go by the spaces."""
    is_open = False
    for before, glyph, after in zip([" ", *glyphs], glyphs, [*glyphs[1:], " "], strict=False):
        if glyph not in _OPENING + _CLOSING:
            yield glyph
            continue
        starts, ends = before == " ", after in " .,:;،؛"
        is_open = starts if starts != ends else not is_open
        yield (_OPENING if is_open else _CLOSING)[(_OPENING + _CLOSING).index(glyph) % 4]
