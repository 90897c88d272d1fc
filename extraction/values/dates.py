"""Dates as people write them in English and Spanish. No missing part is ever filled in."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import lru_cache

from extraction.values.locales import Conventions
from extraction.values.text import text_form

_MAX_LENGTH = 100
_MONTH_NAMES = [
    "january jan enero ene",
    "february feb febrero",
    "march mar marzo",
    "april apr abril abr",
    "may mayo",
    "june jun junio",
    "july jul julio",
    "august aug agosto ago",
    "september sep sept septiembre setiembre set",
    "october oct octubre",
    "november nov noviembre",
    "december dec diciembre dic",
]
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_FILLER = re.compile(
    r"de|del|el|a|los|d[ií]as?|mes|año|of|the|this|on|day|st|nd|rd|th|º|o|e?ro|er|do|to|mo|vo|no"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|lun(?:es)?|martes|mi[eé](?:rcoles)?|jue(?:ves)?|vie(?:rnes)?|s[aá]b(?:ado)?|dom(?:ingo)?"
)
_TIME = re.compile(
    r"(?:(?<=\d)t|[ ,]+(?:at |a las? |- |\()?)\d{1,2}"
    r"(?:[:h]\d\d(?::\d\d(?:[.,]\d+)?)?|(?:\.\d\d)?(?= ?(?:[ap]\.? ?m|h)))"
    r"(?: ?(?:[ap]\.? ?m\.?|hrs?\.?|h|horas))?(?: ?(?:z|utc|gmt|[a-z]{1,2}[sd]?t))?"
    r"(?: ?[+-]\d\d(?::?\d\d)?)?\)?$"
)
_TOKEN = re.compile(r"[0-9]+|[^\W\d_]+|[^\s/.,()'’°–-]")

_MONTH = "(?:" + "|".join(sorted(_MONTHS, key=len, reverse=True)) + r")\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|º|°)?"
_GAP = r"(?:[ ,/.-]{1,3}(?:(?:day of|of|del?) )?)?"
DATE_IN_TEXT = re.compile(
    rf"(?<![^\W_])(?:\d{{1,4}}[/.-]\d{{1,2}}[/.-]\d{{1,4}}|{_DAY}{_GAP}{_MONTH}{_GAP}\d{{2,4}}"
    rf"|{_MONTH}{_GAP}(?:{_DAY}[ ,/.-]{{1,3}})?\d{{4}}|\d{{4}}[/-]\d\d|\d\d?[/-]\d{{4}}|\d{{8}})"
    r"(?!\d)",
    re.IGNORECASE,
)


def read_dates(text: str, conventions: Conventions) -> list[str]:
    """Every reading of the text as a day (`2026-09-05`) or a month (`2026-09`), day first."""
    return [] if len(text) > _MAX_LENGTH else list(_readings(text, conventions))


# Each cell of a table is read for pairing and again for its outcome, and cells repeat.
@lru_cache(maxsize=4096)
def _readings(text: str, conventions: Conventions) -> list[str]:
    words = _TOKEN.findall(_TIME.sub("", text_form(text)).replace("primero", "1"))
    tokens = [word for word in words if not _FILLER.fullmatch(word)]
    if len(tokens) == 4 and tokens[0] == "mar":  # martes, before a whole date
        del tokens[0]
    readings = list(dict.fromkeys(filter(None, (_iso(*parts) for parts in _orders(tokens)))))
    if len(readings) == 2 and conventions.day_first is not None:
        return [readings[0 if conventions.day_first else 1]]
    return readings


def dates_in(text: str, conventions: Conventions) -> Iterator[str]:
    for written in set(DATE_IN_TEXT.findall(text)):
        yield from read_dates(written, conventions)


def _orders(tokens: list[str]) -> list[tuple[str, str, str | None]]:
    """The tokens as (year, month, day), in each order that they allow."""
    match "".join(map(_shape, tokens)), tokens:
        case "8", [run]:
            if _iso(run[:4], run[4:6], run[6:]) and run[:2] in ("19", "20"):
                return [(run[:4], run[4:6], run[6:])]
            return [(run[4:], run[2:4], run[:2]), (run[4:], run[:2], run[2:4])]
        case "Yn" | "YM", [year, month]:
            return [(year, month, None)]
        case "nY" | "MY", [month, year]:
            return [(year, month, None)]
        case "Ynn" | "YMn", [year, month, day]:
            return [(year, month, day)]
        case "nMY" | "nMn", [day, month, year]:
            return [(year, month, day)]
        case "MnY" | "Mnn", [month, day, year]:
            return [(year, month, day)]
        case "nnY" | "nnn", [first, second, year]:
            return [(year, second, first), (year, first, second)]
    return []


def _shape(token: str) -> str:
    if token.isascii() and token.isdigit():
        return {1: "n", 2: "n", 4: "Y", 8: "8"}.get(len(token), "?")
    return "M" if token in _MONTHS else "?"


def _iso(year: str, month: str, day: str | None) -> str | None:
    if len(year) == 1:
        return None
    full_year = int(year)
    if len(year) == 2:
        latest = datetime.now(UTC).year + 20
        full_year = latest - (latest - full_year) % 100
    try:
        written = date(full_year, _MONTHS.get(month) or int(month), int(day or 1)).isoformat()
    except ValueError:
        return None
    return written if day else written[:7]
