"""Amounts as people write them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

from extraction.values.locales import Conventions

_MAX_LENGTH = 100
_NUMBER = re.compile(r"(?:(?<![^\W\d]|/)[.,])?[0-9](?:[0-9.,'’ ]*[0-9])?")
_DASHES = str.maketrans("−–‐", "---")
# The dash in 100.- stands for the cents; it is not a minus sign.
_NO_CENTS = re.compile(r"(?<=[0-9])[.,/]-+")
_GROUPED = re.compile(r"[0-9]+|[1-9][0-9]{0,2}([.,'’ ])(?:[0-9]{2,3}\1)*[0-9]{3}")
_SIGN = re.compile(r"[-+()]")
_NOT_DIGIT = re.compile(r"\D")
_IN_TEXT = re.compile(r"[0-9]+(?:[.,'’][0-9]+)*")
_SPACED_IN_TEXT = re.compile(
    r"[0-9](?<![0-9.,].)[0-9]{0,2}(?:[ \xa0\u202f][0-9]{3})+(?:[.,][0-9]+)?"
)

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP BRL"
_SYMBOLS = {
    symbol: frozenset(codes.split())
    for symbols, codes in [
        ("$ DOLLAR DOLLARS DÓLAR DÓLARES PESO PESOS", _DOLLARS),
        ("US$ U$S", "USD"),
        ("€ EURO EUROS", "EUR"),
        ("£ POUND POUNDS", "GBP"),
        ("¥", "JPY CNY"),
        ("₹ RS", "INR"),
        ("S/ SOL SOLES", "PEN"),
        ("RM", "MYR"),
        ("R$", "BRL"),
        ("S$", "SGD"),
        ("A$", "AUD"),
        ("C$", "CAD"),
        ("HK$", "HKD"),
        ("MX$", "MXN"),
        ("BS", "BOB VES"),
        ("KR", "SEK NOK DKK ISK"),
        ("ZŁ", "PLN"),
    ]
    for symbol in symbols.split()
}


@dataclass(frozen=True)
class Amount:
    number: Decimal
    # Every currency that the symbol can mean; empty when there is no symbol.
    currencies: frozenset[str] = frozenset()

    def shares_currency(self, other: "Amount") -> bool:
        if self.currencies and other.currencies:
            return not self.currencies.isdisjoint(other.currencies)
        return True


def read_amounts(text: str, conventions: Conventions) -> list[Amount]:
    """Every reading of the text as one amount, the likeliest first."""
    return [] if len(text) > _MAX_LENGTH else list(_readings(text, conventions))


@lru_cache(maxsize=4096)
def _readings(text: str, conventions: Conventions) -> list[Amount]:
    # NFKC would turn 5² into 52.
    if not text.isascii() and any(unicodedata.category(c) == "No" for c in text):
        return []
    text = _NO_CENTS.sub("", unicodedata.normalize("NFKC", text).translate(_DASHES).strip())
    found = _NUMBER.search(text)
    if not found:
        return []
    around = f"{text[: found.start()]} {text[found.end() :]}"
    signs = "".join(_SIGN.findall(around))
    currencies = _currencies(_SIGN.sub(" ", around).strip().rstrip(". "))
    if currencies is None or signs not in ("", "+", "-", "()"):
        return []
    negative = signs in ("-", "()")
    return [
        Amount(number.copy_negate() if negative else number, currencies)
        for number in _read_numbers(found.group(), conventions.decimal_mark)
    ]


class NumbersIn:
    """The absolute value of every number in a text. Each is parsed only when it may match."""

    def __init__(self, text: str, conventions: Conventions) -> None:
        self._conventions = conventions
        self._written = {*_IN_TEXT.findall(text), *_SPACED_IN_TEXT.findall(text)}
        self._by_digits: dict[str, list[str]] = {}
        for written in self._written:
            for piece in {written, *written.split(",")}:
                self._by_digits.setdefault(_digits(piece), []).append(written)

    def __iter__(self) -> Iterator[Decimal]:
        return (number for written in self._written for number in self._read(written))

    def equal_to(self, size: Decimal) -> list[Decimal]:
        """With as many decimals as each is written with."""
        alike = self._by_digits.get(_digits(str(size).upper().partition("E")[0]), ())
        return [number for written in alike for number in self._read(written) if number == size]

    def _read(self, written: str) -> list[Decimal]:
        amounts = read_amounts(written, self._conventions)
        # Such as 5,7,9: several numbers with no space between.
        for piece in [] if amounts else written.split(","):
            amounts += read_amounts(piece, self._conventions)
        return [amount.number for amount in amounts]


def _digits(written: str) -> str:
    """What all spellings of a number share."""
    return _NOT_DIGIT.sub("", written).strip("0")


def _read_numbers(written: str, decimal_mark: str | None) -> list[Decimal]:
    readings: dict[str, Decimal] = {}
    if _GROUPED.fullmatch(written):
        readings["whole"] = Decimal(_NOT_DIGIT.sub("", written))
    split = max(written.rfind("."), written.rfind(","))
    if split >= 0:
        whole, separator, fraction = written[:split], written[split], written[split + 1 :]
        if fraction.isdigit() and separator not in whole and _GROUPED.fullmatch(whole or "0"):
            readings["fraction"] = Decimal(_NOT_DIGIT.sub("", whole) + "." + fraction)
        if len(readings) == 2 and decimal_mark:
            return [readings["fraction" if separator == decimal_mark else "whole"]]
    return list(readings.values())


def _currencies(symbol: str) -> frozenset[str] | None:
    """None when what stands around the number is not a currency."""
    if not symbol:
        return frozenset()
    spaced = re.sub(r"(?<=[A-Z]{3})\$|^\$(?=[A-Z]{3})", " $ ", symbol.upper())
    found = [_currency(word) for word in spaced.replace("US $", "US$").split()]
    return frozenset.intersection(*found) or None


def _currency(word: str) -> frozenset[str]:
    if word in _SYMBOLS:
        return _SYMBOLS[word]
    is_symbol = len(word) == 1 and unicodedata.category(word) == "Sc"
    return frozenset([word] if is_symbol or (len(word) == 3 and word in _codes()) else [])


@cache
def _codes() -> set[str]:
    from babel.numbers import list_currencies

    return list_currencies()
