"""Normal forms of text."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

_WORD = re.compile(r"\w+")
_DIGIT = re.compile(r"\d")


def text_form(text: str) -> str:
    folded = unicodedata.normalize("NFD", text).casefold()
    return " ".join(unicodedata.normalize("NFC", folded).split())


def loose_form(text: str) -> str:
    kept: list[str] = []
    after_latin = False
    for character in unicodedata.normalize("NFD", text_form(text)):
        category = unicodedata.category(character)[0]
        if category != "M":
            after_latin = _is_latin(character)
        # An accent decorates a Latin letter; in other scripts a mark can be a vowel.
        if category not in "PZ" and not (category == "M" and after_latin):
            kept.append(character)
    return "".join(kept)


@lru_cache(maxsize=4096)
def _is_latin(character: str) -> bool:
    return unicodedata.name(character, "").startswith("LATIN")


def is_similar(first: str, second: str, threshold: float) -> bool:
    """Whether two `text` forms reach a normalised Levenshtein similarity."""
    # Counted in whole edits, since 1 - 1/10 falls short of 0.9 in floating point.
    allowed = int(max(len(first), len(second)) * (1 - threshold) + 1e-9)
    return Levenshtein.distance(first, second, score_cutoff=allowed) <= allowed


def digits(text: str) -> list[str]:
    return _DIGIT.findall(text)


def word_run(text: str) -> str:
    """The words of a text, padded so that `in` finds whole runs of words only."""
    words = _WORD.findall(text_form(text))
    return f" {' '.join(words)} " if words else ""
