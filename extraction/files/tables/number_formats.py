"""Show a cell's value as its number format does (ECMA-376, part 1, 18.8.31)."""

import operator
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from locale import windows_locale
from typing import TYPE_CHECKING

from extraction.values.locales import Conventions

if TYPE_CHECKING:
    from babel import Locale

# Each computer shows it as its region writes a date.
SHORT_DATE = "[$-short]"
# A file names these by their numbers alone.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: SHORT_DATE,
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: f"{SHORT_DATE} h:mm",
    37: "#,##0 ;(#,##0)",
    38: "#,##0 ;(#,##0)",
    39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
}

_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|e[+-]|y+|m+|d+|h+|s+|(?<=s)\.0{1,3}|.',
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_COLOUR = re.compile(r"\[(?:black|blue|cyan|green|magenta|red|white|yellow|color ?[0-9]+)\]")
_CURRENCY = re.compile(r"\[\$([^-]*)(?:-(.*))?\]")
_DIGITS = "0", "#", "?"
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_DAY_ZERO = datetime.combine(date(1899, 12, 31), time())
_END_OF_TIME = datetime.combine(date.max, time.max)
_MAX_CODE_LENGTH = 255
# Enough for the largest number that a sheet holds, in the longest format.
_ROUNDING = Context(prec=1200, rounding=ROUND_HALF_UP)

Value = int | Decimal | date | time | timedelta
# A code in lower case, or "" with text that stands for itself.
_Part = tuple[str, str]


class FormatError(ValueError):
    """The format asks for something that is not done here, such as a fraction."""


@dataclass
class _Section:
    parts: list[_Part]
    condition: tuple[str, Decimal] | None = None
    locale: str = ""

    def has(self, *codes: str) -> bool:
        return any(code in codes for code, _text in self.parts)


def is_regional(code: str) -> bool:
    return code.startswith(SHORT_DATE)


def as_shown(value: Value, code: str, conventions: Conventions) -> str:
    """Without the spaces that only line a column up. `conventions` stand for the region."""
    if isinstance(value, bool):
        return str(value).upper()
    if is_regional(code):
        code = code.replace(SHORT_DATE, _short_date(conventions))
    sections = _sections(code)
    if isinstance(value, int | Decimal):
        shown = _signed_number(Decimal(value), sections, conventions)
    else:
        shown = _moment(value, sections[0], conventions)
    if not shown.strip():
        raise FormatError
    return shown.strip()


def with_affixes(text: str, code: str) -> str:
    """Text is shown as it is, unless its format adds words, as `"No. "@` does."""
    parts = _sections(code)[-1].parts if len(code) <= _MAX_CODE_LENGTH else []
    words = "".join(word for kind, word in parts if kind != "@")
    if ("@", "@") not in parts or not words.strip():
        return text
    return "".join(text if kind == "@" else word for kind, word in parts)


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    if not 0 < len(code) <= _MAX_CODE_LENGTH:
        raise FormatError
    sections = [_Section([])]
    for token in _TOKEN.findall(code):
        section, lower = sections[-1], token.lower()
        if token == ";":
            sections.append(_Section([]))
        elif condition := _CONDITION.fullmatch(token):
            section.condition = condition[1], Decimal(condition[2])
        elif currency := _CURRENCY.fullmatch(token):
            section.parts.append(("", currency[1]))
            section.locale = currency[2] or ""
        elif token[0] in '"\\':
            section.parts.append(
                ("", token[1:].removesuffix('"') if token[0] == '"' else token[1:])
            )
        elif token[0] not in "_*" and not _COLOUR.fullmatch(lower):
            is_code = token[0] in "0#?.,%/@[" or (token.isascii() and token[0].isalpha())
            section.parts.append((lower if is_code else "", token))
    return sections


def _signed_number(number: Decimal, sections: list[_Section], conventions: Conventions) -> str:
    sections = [section for section in sections[:3] if not section.has("@")]
    if not sections:
        return _general(number, conventions)
    if any(section.condition for section in sections):
        fitting = (s for s in sections if not s.condition or _meets(number, *s.condition))
        # Where the sign then goes differs between spreadsheets.
        if number < 0 or not (section := next(fitting, None)):
            raise FormatError
        return _number(number, section, conventions)
    if number < 0 and len(sections) > 1:
        return _number(-number, sections[1], conventions)
    section = sections[2 if number == 0 and len(sections) > 2 else 0]
    shown = _number(abs(number), section, conventions)
    is_negative = number < 0 and shown != _number(Decimal(0), section, conventions)
    return "-" * is_negative + shown


def _meets(number: Decimal, comparison: str, bound: Decimal) -> bool:
    return bool(_COMPARISONS[comparison](number, bound))


def _general(number: Decimal, conventions: Conventions) -> str:
    return f"{number:f}".replace(".", conventions.decimal_mark or ".")


def _number(number: Decimal, section: _Section, conventions: Conventions) -> str:
    parts, codes = section.parts, [code for code, _text in section.parts]
    if not set(codes) <= {*_DIGITS, "", ".", ",", "%", "e+", "e-", "general"}:
        raise FormatError
    if "general" in codes:
        return "".join(_general(number, conventions) if c == "general" else t for c, t in parts)
    end = next((at for at, code in enumerate(codes) if code in ("e+", "e-")), len(codes))
    point = codes.index(".") if "." in codes[:end] else end
    whole, decimals = parts[:point], parts[point + 1 : end]
    # A comma between digits groups them, and each one after the last divides by a thousand.
    pattern = "".join(code or " " for code in codes[:end])
    is_grouped = bool(re.search(r"[0#?],+[0#?]", pattern))
    thousands = sum(map(len, re.findall(r"(?<=[0#?]),+(?![0#?,])", pattern)))
    number = number.scaleb(2 * codes.count("%") - 3 * thousands)
    places, exponent = sum(code in _DIGITS for code, _text in decimals), ""
    if end < len(parts):
        if sum(code in _DIGITS for code, _text in whole) != 1:
            raise FormatError
        power = Context(places + 1, ROUND_HALF_UP).plus(number).adjusted() if number else 0
        sign = "-" if power < 0 else "+" * (codes[end] == "e+")
        exponent = parts[end][1][0] + sign + _whole(str(abs(power)), parts[end + 1 :], "")
        number = number.scaleb(-power)
    rounded = number.quantize(Decimal(1).scaleb(-places), context=_ROUNDING)
    before, _point, after = f"{rounded:f}".partition(".")
    shown = _whole(before.lstrip("0"), whole, _group_mark(conventions) * is_grouped)
    if point < end:
        if not any(code in _DIGITS for code, _text in whole):
            shown += before.lstrip("0")
        shown += (conventions.decimal_mark or ".") + _decimals(after.rstrip("0"), decimals)
    return shown + exponent


def _whole(digits: str, parts: list[_Part], group_mark: str) -> str:
    """Digits fill the places from the right, and the first place takes all that are left."""
    left, shown, count = list(digits), [], 0
    places = sum(code in _DIGITS for code, _text in parts)
    for code, text in reversed(parts):
        if code not in _DIGITS:
            shown.append("" if code == "," else text)
            continue
        places -= 1
        taken = [left.pop()] if left else ["0"] * (code == "0")
        for digit in taken if places else taken + left[::-1]:
            shown.append(digit + group_mark * (count > 0 and count % 3 == 0))
            count += 1
    return "".join(reversed(shown))


def _decimals(digits: str, parts: list[_Part]) -> str:
    left = iter(digits)
    return "".join(
        next(left, "0" * (code == "0")) if code in _DIGITS else text
        for code, text in parts
        if code != ","
    )


def _group_mark(conventions: Conventions) -> str:
    if conventions.decimal_mark != ",":
        return ","
    from babel.numbers import get_group_symbol

    return " " if get_group_symbol(_locale(conventions.language)).isspace() else "."


def _short_date(conventions: Conventions) -> str:
    if conventions.year_first:
        return "yyyy-mm-dd"
    if conventions.day_first is None:
        raise FormatError
    return "dd/mm/yyyy" if conventions.day_first else "m/d/yyyy"


@lru_cache(maxsize=256)
def _date_separator(language: str) -> str:
    """What a slash stands for: German Excel stores TT.MM.JJJJ as dd/mm/yyyy."""
    mark = re.search(r"[./-]", _locale(language).date_formats["short"].pattern)
    return mark[0] if mark else "/"


def _moment(value: date | time | timedelta, section: _Section, conventions: Conventions) -> str:
    units = [code.strip("[]")[:1] for code, _text in section.parts]
    if not set(units) & set("ymdhs") or (not isinstance(value, date) and set(units) & set("yd")):
        raise FormatError
    places = max(len(code) - 1 if code.startswith(".0") else 0 for code, _text in section.parts)
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    elif isinstance(value, time):
        moment = datetime.combine(_DAY_ZERO, value)
    elif timedelta() <= value < _END_OF_TIME - _DAY_ZERO:
        moment = _DAY_ZERO + value
    else:
        raise FormatError
    # Half of the last place, so that cutting the rest off rounds.
    moment += min(timedelta(seconds=0.5 / 10**places), _END_OF_TIME - moment)
    locale = _locale(section.locale or conventions.language)
    shown = []
    for at, (code, text) in enumerate(section.parts):
        if code in ("m", "mm") and _is_minutes(units, at):
            shown.append(str(moment.minute).zfill(len(code)))
        elif code == "/":
            shown.append(_date_separator(conventions.language or section.locale))
        elif code in ("", ".", ","):
            shown.append(text)
        else:
            shown.append(_unit(moment, code, section, locale))
    return "".join(shown)


def _is_minutes(units: list[str], at: int) -> bool:
    before, after = ([u for u in side if u.isalpha()] for side in (units[:at], units[at + 1 :]))
    return before[-1:] == ["h"] or after[:1] == ["s"]


def _unit(moment: datetime, code: str, section: _Section, locale: "Locale") -> str:
    hour = (moment.hour % 12 or 12) if section.has("am/pm") else moment.hour
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    width = "abbreviated" if len(code) == 3 else "wide"
    if code[0] == "y":
        return f"{moment.year:04}"[2 if len(code) <= 2 else 0 :]
    if code[0] in numbers and len(code) <= 2:
        return str(numbers[code[0]]).zfill(len(code))
    if code in ("mmm", "mmmm"):
        months = locale.months["format" if section.has("d", "dd") else "stand-alone"]
        return str(months[width][moment.month]).rstrip(".")
    if code in ("ddd", "dddd"):
        return str(locale.days["format"][width][moment.weekday()]).rstrip(".")
    if code == "am/pm":
        return "AM" if moment.hour < 12 else "PM"
    if code.startswith(".0"):
        return f".{moment.microsecond:06}"[: len(code)]
    if re.fullmatch(r"\[(?:h+|m+|s+)\]", code):
        return str((moment - _DAY_ZERO) // timedelta(seconds=_SECONDS_IN[code[1]])).zfill(
            len(code) - 2
        )
    raise FormatError


@lru_cache(maxsize=256)
def _locale(name: str) -> "Locale":
    """By its tag, or by the number that Windows gives it. Other calendars have no such number."""
    from babel import Locale, UnknownLocaleError

    if re.fullmatch(r"[0-9A-F]*[0-9][0-9A-F]*", name, re.IGNORECASE):
        name = windows_locale.get(int(name, 16), name)
    try:
        return Locale.parse(re.split("[-_]", name)[0] or "en")
    except (ValueError, UnknownLocaleError):
        raise FormatError from None
