"""The names of months in each language, and the other words that a date may hold."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from extraction.values import cldr
from extraction.values.text import ascii_digits, text_form

Words = tuple[str, ...]

_SEPARATORS = r"""\s/.,()'"°–،、־׳-"""
_TOKEN = re.compile(rf"[0-9]+|(?<=[0-9])[年月日년월일]|[^0-9{_SEPARATORS}]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_NAME_WITH_AFFIXES = re.compile(r"(?:^|(?<= ))([^\s%]*)%\((?:MMMM?|EEEE)\)s([^\s%.,]*)")
_PATTERN_FIELD = re.compile(r"%\(\w+\)s")
# CLDR's patterns have no ordinals, and none of the wording of deeds and contracts.
_CUSTOMARY = {
    "en": "st nd rd th of the this on day tues weds thur thurs",
    "es": "de del el a los dia dias mes ano º o ero ro er do to mo vo no",
    "fr": "le er",
    "de": "am den",
    "it": "il º",
    "nl": "e ste de",
    "pt": "º em",
    "pl": "r roku dnia",
    "ru": "года",
    "uk": "року",
    "th": "ค ศ",
    "zh": "号 號",
    "vi": "ngay nam",
}


@dataclass(frozen=True)
class DateWords:
    languages: Words
    # A name can be several words, as Vietnamese "tháng 3" is.
    months: dict[Words, int]
    fillers: frozenset[str]
    year_first: bool
    known: frozenset[str]


def tokens_of(text: str) -> list[str]:
    """Takes a `text` form. Accents go, as they often do in capitals and on receipts."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFD", text)).replace("ı", "i")
    return _TOKEN.findall(text)


@cache
def date_words(*languages: str) -> DateWords:
    numbers: dict[Words, set[int]] = {}
    fillers = {word for language in languages for word in _CUSTOMARY.get(language, "").split()}
    orders, affixes = [], {("", "")}
    names: set[tuple[int, str]] = set()
    weekdays: set[str] = set()
    for data in (data for language in languages for data in cldr.locale_data(language)):
        names.update(_names(data.get("months")))
        weekdays.update(name for _day, name in _names(data.get("days")))
        for length, pattern in data.get("date_formats", {}).items():
            layout = getattr(pattern, "format", "")
            fillers.update(_words(_PATTERN_FIELD.sub(" ", layout)))
            # Hebrew joins a preposition to the month, and Thai a word to the weekday.
            affixes.update(_NAME_WITH_AFFIXES.findall(layout))
            if length == "long":
                orders.append(is_year_first(getattr(pattern, "pattern", "")))
    for (month, name), (before, after) in product(names, affixes):
        numbers.setdefault(_words(before + name + after), set()).add(month)
    for name, (before, after) in product(weekdays, affixes):
        fillers.update(_words(before + name + after))
    months = {
        name: min(meant)
        for name, meant in numbers.items()
        if len(meant) == 1 and not all(map(str.isdigit, name))
    }
    # "03月" is as good as "3月".
    for words, month in list(months.items()):
        months.setdefault(tuple(w.zfill(2) if w.isdigit() else w for w in words), month)
    known = frozenset(fillers.union(*months))
    return DateWords(languages, months, frozenset(fillers), any(orders[:1]), known)


@cache
def languages_by_word(*, national: bool) -> dict[str, list[DateWords]]:
    found: dict[str, list[DateWords]] = {}
    for language in cldr.languages():
        if (language in cldr.national_languages()) == national:
            for word in (words := date_words(language)).known:
                found.setdefault(word, []).append(words)
    return found


def is_year_first(pattern: str) -> bool:
    return 0 <= pattern.find("y") < pattern.find("M") < pattern.find("d")


def _names(contexts: Any) -> Iterator[tuple[int, str]]:
    for widths in (contexts or {}).values():
        for width, names in widths.items():
            if width in ("wide", "abbreviated") and isinstance(names, dict):
                yield from names.items()


def _words(name: str) -> Words:
    return tuple(tokens_of(ascii_digits(text_form(name))))
