"""Dates as people write them, in any language. No missing part is ever filled in."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import lru_cache
from operator import mul

from extraction.values import cldr
from extraction.values.date_words import DateWords, date_words, languages_by_word, tokens_of
from extraction.values.locales import Conventions
from extraction.values.text import ascii_digits, text_form

_MAX_LENGTH = 100
_MAX_NAME_WORDS = 4
_YEARS_AHEAD = 20
_TIME = re.compile(
    r"(?:(?<=\d)t|[ ,]+(?:at |a las? |à |às |um |alle |om |kl\.? |- |\()?)\d{1,2}"
    r"(?:[:h]\d\d(?::\d\d(?:[.,]\d+)?)?|(?:\.\d\d)?(?= ?(?:[ap]\.? ?m|h)))"
    r"(?: ?(?:[ap]\.? ?m\.?|hrs?\.?|h|horas))?(?: ?(?:z|utc|gmt|[a-z]{1,2}[sd]?t))?"
    r"(?: ?[+-]\d\d(?::?\d\d)?)?\)?$"
)

_DURATION = re.compile(
    r"(-?)P(?=T?\d)(?:(\d{1,9})Y)?(?:(\d{1,9})M)?(?:(\d{1,9})W)?(?:(\d{1,9})D)?"
    r"(?:T(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,12}(?:\.\d{1,9})?)S)?)?"
)
# In a week, a day, an hour, a minute and a second.
_SECONDS = (604_800, 86_400, 3600, 60, 1)

# Letters, and the marks that are vowels in the scripts of India and South-East Asia.
_WORD = r"(?:[^\W\d_]|[\u0900-\u0dff\u0e31-\u0e4e](?<!\d))"
_MONTH = rf"(?:th(?:áng|g) \d\d?|{_WORD}{{3,15}}+\.?)"
_DAY = r"\d{1,2}(?:st|nd|rd|th|er|º|°)?"
_GAP = r"(?:[ ,/.-]{1,3}(?:(?:day of|of|del?|năm) |d['’])?)?"
# What has the shape of a date. `read_dates` says whether it is one.
_IN_TEXT = re.compile(
    rf"(?<![A-Za-z0-9])(?:\d{{1,4}}\u200f?[/.-]\d\d?\u200f?[/.-]\d{{1,4}}"
    rf"|\d\d?\. \d\d?\. \d{{4}}|\d{{4}}\. \d\d?\. \d\d?"
    rf"|\d{{4}} ?[年년] ?\d\d? ?[月월](?: ?\d\d? ?[日일])?|\d{{4}}\. ?{_MONTH} ?\d\d?"
    rf"|{_DAY}{_GAP}{_MONTH}{_GAP}(?:\d{{4}}|\d\d(?![,.]? \d{{4}}))"
    rf"|(?<!{_WORD}){_MONTH}{_GAP}(?:{_DAY}[ ,/.-]{{1,3}})?\d{{4}}(?![/.-]\d| ?[年년])"
    rf"|\d{{4}}[/-]\d\d|\d\d?[/-]\d{{4}}|\d{{8}})(?!\d)",
    re.IGNORECASE,
)


def read_dates(text: str, conventions: Conventions) -> list[str]:
    """Every reading of the text as a day (`2026-09-05`) or a month (`2026-09`), day first."""
    return [] if len(text) > _MAX_LENGTH else list(_readings(text, conventions)[0])


def languages_of(text: str) -> list[str]:
    """Every language, however rare, in which a date with words can be read. It loads them all."""
    if not read_dates(text, Conventions()) or all(map(str.isdigit, tokens := _tokens(text))):
        return []
    found = (_by_language(tokens, Conventions(), national=n) for n in (True, False))
    return [language for readings in found for language in readings]


def years_of(text: str, conventions: Conventions) -> frozenset[str]:
    """The years that a date can mean. Two digits a little ahead may also be a year of birth."""
    readings, is_short = _readings(text, conventions)
    year = int(readings[0][:4])
    years = [year, year - 100] if is_short and year > datetime.now(UTC).year else [year]
    return frozenset(map(str, years))


def time_of(text: str) -> str:
    """The time that follows a date, which `read_dates` ignores. Empty if there is none."""
    found = _TIME.search(ascii_digits(text_form(text)))
    return found.group().lstrip("t, ") if found else ""


def read_instant(text: str) -> str | None:
    """An ISO date and time, a time or a duration, in one spelling. A zone becomes UTC."""
    written = text.strip().upper()
    if duration := _DURATION.fullmatch(written):
        years, months, *rest = (Decimal(part or 0) for part in duration.groups()[1:])
        # A month has no fixed number of days.
        seconds = sum(map(mul, rest, _SECONDS), Decimal()).normalize()
        return f"{duration[1]}P{years * 12 + months}M{seconds:f}S"
    try:
        moment = datetime.fromisoformat(f"2000-01-02T{written}" if written[2:3] == ":" else written)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return moment.timetz().isoformat() if written[2:3] == ":" else moment.isoformat()


def dates_in(text: str, conventions: Conventions) -> Iterator[str]:
    for found in written_dates(text, conventions):
        yield from read_dates(found.group(), conventions)


def written_dates(text: str, conventions: Conventions) -> Iterator[re.Match[str]]:
    """With a locale, only those in its language or the usual ones."""
    position = 0
    while found := _IN_TEXT.search(text, position):
        is_date = bool(_readings(found.group(), conventions, not conventions.language)[0])
        if is_date:
            yield found
        # What only looks like a date may overlap a real one, as in "3 items 12 May 2026".
        position = found.end() if is_date else found.start() + 1


# Each cell of a table is read for pairing and again for its outcome, and cells repeat.
@lru_cache(maxsize=4096)
def _readings(
    text: str, conventions: Conventions, any_language: bool = True
) -> tuple[list[str], bool]:
    """And whether the year has only two digits."""
    tokens = _tokens(text)
    sizes = [len(token) for token in tokens if token.isdigit()]
    if not 0 < len(sizes) <= 3 or not {*sizes} <= {1, 2, 4, 8} or sum(sizes) < 3:
        return [], False
    if len(sizes) == len(tokens):
        readings = _read(tokens, None, conventions)
    else:
        readings = _read_words(tokens, conventions, any_language)
    return readings, max(sizes) == 2


def _tokens(text: str) -> list[str]:
    return tokens_of(_TIME.sub("", ascii_digits(text_form(text))).replace("primero", "1"))


def _read_words(tokens: list[str], conventions: Conventions, any_language: bool) -> list[str]:
    """In the locale's language, or the usual ones, or else in each language that has its words."""
    words = {token for token in tokens if not token.isdigit()}
    own = [(conventions.language,)] if conventions.language else []
    for languages in (*own, cldr.USUAL_LANGUAGES):
        language = date_words(*languages)
        if words <= language.known and (readings := _read(tokens, language, conventions)):
            return readings
    # "Sat" and "no" are months somewhere, but much likelier to be what they seem.
    if not any_language or words <= date_words(*cldr.USUAL_LANGUAGES).known:
        return []
    found = _by_language(tokens, conventions, national=True)
    if cldr.WIDELY_WRITTEN.isdisjoint(found):
        found |= _by_language(tokens, conventions, national=False)
    distinct = sorted({tuple(readings) for readings in found.values()})
    days = list(dict.fromkeys(day for readings in distinct for day in readings))
    return days if len(days) <= 2 else []


def _by_language(
    tokens: list[str], conventions: Conventions, *, national: bool
) -> dict[str, list[str]]:
    words = {token for token in tokens if not token.isdigit()}
    return {
        language.languages[0]: readings
        for language in languages_by_word(national=national).get(min(words), ())
        if words <= language.known and (readings := _read(tokens, language, conventions))
    }


def _read(tokens: list[str], language: DateWords | None, conventions: Conventions) -> list[str]:
    parts = list(_parts(tokens, language))
    # "mar" is Tuesday as well as March.
    if len(parts) == 4 and language and parts[0][0] == "M" and tokens[0] in language.fillers:
        del parts[0]
    shape, numbers = "".join(part[0] for part in parts), [part[1] for part in parts]
    # In "5 Sat 2026", the word is a month in another language.
    if language and shape in ("nY", "Yn"):
        return []
    is_year_first = language.year_first if language and "M" in shape else conventions.year_first
    if is_year_first and shape in ("nnn", "nMn") and (day := _iso(*numbers)):
        return [day]
    orders = _orders(shape, numbers)
    readings = list(dict.fromkeys(filter(None, (_iso(*order) for order in orders))))
    if len(readings) == 2 and conventions.day_first is not None:
        return [readings[0 if conventions.day_first else 1]]
    return readings


def _parts(tokens: list[str], language: DateWords | None) -> Iterator[tuple[str, str]]:
    """Each number and month, with a letter for its shape."""
    months, start = language.months if language else {}, 0
    while start < len(tokens):
        names = (tuple(tokens[start : start + size]) for size in range(_MAX_NAME_WORDS, 0, -1))
        name = next((name for name in names if name in months), ()) if months else ()
        token = tokens[start]
        if name:
            yield "M", str(months[name])
        elif token.isascii() and token.isdigit():
            yield {4: "Y", 8: "8"}.get(len(token), "n"), token
        elif not (language and token in language.fillers):
            yield "?", token
        start += len(name) or 1


def _orders(shape: str, numbers: list[str]) -> list[tuple[str, str, str | None]]:
    """The numbers as (year, month, day), in each order that they allow."""
    match shape, numbers:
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
        case "YnM", [year, day, month]:
            return [(year, month, day)]
        case "nMY" | "nMn", [day, month, year]:
            return [(year, month, day)]
        case "MnY" | "Mnn", [month, day, year]:
            return [(year, month, day)]
        case "nnY" | "nnn", [first, second, year]:
            return [(year, second, first), (year, first, second)]
    return []


def _iso(year: str, month: str, day: str | None) -> str | None:
    if len(year) == 1:
        return None
    full_year = int(year)
    if len(year) == 2:
        latest = datetime.now(UTC).year + _YEARS_AHEAD
        full_year = latest - (latest - full_year) % 100
    try:
        written = date(full_year, int(month), int(day or 1)).isoformat()
    except ValueError:
        return None
    return written if day else written[:7]
