"""Text without its spaces, punctuation and accents, but with its signs and decimal marks."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate, compress
from typing import NamedTuple

from extraction.values.signs import MINUS, with_signs_marked
from extraction.values.text import digits, text_form, unaccented, unpunctuated

# Capitals stand for what is kept, since a `text` form has none.
_DECIMAL, _PAUSE, _OVER, _AND = "D", "P", "O", "A"
# With its whole part, if it has one. Not a date, a telephone number or a serial such as 2026/001.
_FRACTION = re.compile(
    r"(?<![\d/])(?:(\d{1,3})[ -](?=\d{1,2} ?/))?([1-9]\d{0,2}) ?/ ?([1-9]\d{0,2}|10{3,9})(?!\d| ?/)"
)
_NUMBER = re.compile(r"\d++(?:[.,]\d++)++|(?<![\w.,)/])\.\d++|(?<=M)\.\d++")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# A mark with a space beside it, or any gap before more digits than a fraction usually has.
_PAUSES = re.compile(r"(?<=\d)(?:(?: ?[.,] ?)(?=\d)|[ /-]{1,3}(?=\d{4}))")
_MARKS = re.compile(f"([{_DECIMAL}{_PAUSE}])")


class Loose(NamedTuple):
    text: str
    # Positions in `text`. A pause may or may not be a decimal mark, as in "55, 57".
    decimals: frozenset[int] = frozenset()
    pauses: frozenset[int] = frozenset()

    def has_marks_of(self, other: "Loose") -> bool:
        return self.decimals ^ other.decimals <= self.pauses | other.pauses


@lru_cache(maxsize=4)
def read_loosely(text: str, decimal_mark: str | None = None) -> Loose:
    text = with_signs_marked(unaccented(text_form(text)))
    if "/" in text:
        text = _FRACTION.sub(_as_fraction, text)
    text = _NUMBER.sub(lambda found: _marked(found[0], decimal_mark), text)
    first, *rest = _MARKS.split(unpunctuated(_PAUSES.sub(_PAUSE, text)))
    marks: dict[str, set[int]] = {_DECIMAL: set(), _PAUSE: set()}
    position = len(first)
    for mark, piece in zip(rest[::2], rest[1::2], strict=True):
        marks[mark].add(position)
        position += len(piece)
    return Loose(first + "".join(rest[1::2]), frozenset(marks[_DECIMAL]), frozenset(marks[_PAUSE]))


def loose_form(text: str, decimal_mark: str | None = None) -> tuple[str, frozenset[int]]:
    """Texts with the same form are equal. So are a few others: see `Loose.has_marks_of`."""
    return read_loosely(text, decimal_mark)[:2]


def read_figures(text: str, decimal_mark: str | None = None) -> Loose:
    """The digits of a text, with their signs and marks."""
    if not digits(text):
        return Loose("")
    loose = read_loosely(text, decimal_mark)
    is_kept = [c.isdecimal() or c in (MINUS, _OVER, _AND) for c in loose.text]
    places = [0, *accumulate(is_kept)]
    return Loose(
        "".join(compress(loose.text, is_kept)),
        frozenset(places[at] for at in loose.decimals),
        frozenset(places[at] for at in loose.pauses),
    )


def _as_fraction(found: re.Match[str]) -> str:
    whole, above, below = found.groups()
    return (whole + _AND if whole else "") + above + _OVER + below


class LooseAliases:
    """Finds the alias that a text equals loosely."""

    def __init__(self, mains: Mapping[str, str], decimal_mark: str | None) -> None:
        self._decimal_mark = decimal_mark
        self._by_text: dict[str, list[tuple[Loose, str]]] = {}
        # Of two spellings that read the same, the later one wins.
        for spelling, main in reversed(list(mains.items())):
            alias = read_loosely(spelling, decimal_mark)
            self._by_text.setdefault(alias.text, []).append((alias, main))

    def main_name(self, text: str) -> str:
        given, found = read_loosely(text, self._decimal_mark), text
        for alias, main in self._by_text.get(given.text, ()):
            if alias.decimals == given.decimals:
                return main
            if found is text and alias.has_marks_of(given):
                found = main
        return found


def _marked(number: str, decimal_mark: str | None) -> str:
    split = max(number.rfind("."), number.rfind(","))
    whole, mark, fraction = number[:split], number[split], number[split + 1 :]
    if mark in whole:
        # Commas may part a list of numbers. Points part a date, a version or a telephone number.
        return number.replace(".", "")
    if _THOUSANDS.fullmatch(number) and mark != (decimal_mark or "."):
        return whole + fraction
    return unpunctuated(whole) + _DECIMAL + fraction
