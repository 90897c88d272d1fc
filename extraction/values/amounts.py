"""Amounts as people write them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from extraction.values.currencies import currencies_of, has_three_decimals
from extraction.values.locales import Conventions
from extraction.values.text import ascii_digits, visible

_MAX_LENGTH = 100
_NUMBER = re.compile(r"(?:(?<![^\W\d]|/)[.,])?[0-9](?:[0-9.,'’ ]*[0-9])?")
_MARKS = str.maketrans("−–—‐٫٬،", "----.,,")
# The dash in 100.- stands for the cents; it is not a minus sign.
_NO_CENTS = re.compile(r"(?<=[0-9])[.,/]-+")
_GROUPED = re.compile(r"[0-9]+|[1-9][0-9]{0,2}([.,'’ ])(?:[0-9]{2,3}\1)*[0-9]{3}")
# With three decimals, the point could separate thousands.
_PLAIN = re.compile(r"[0-9]+(?:\.[0-9]{1,2})?")
# Not the hyphen in "US-Dollar".
_SIGN = re.compile(r"[+()]|(?<![^\W\d])-|-(?![^\W\d])")
_NOT_DIGIT = re.compile(r"\D")
_MARK_BUT_COMMA = re.compile(r"[^0-9,\n]")
# Not `[0-9]+`, with which the search for a start is slower.
_IN_TEXT = re.compile(r"[0-9][0-9]*(?:[.,'’][0-9]+)*")
_SPACED_IN_TEXT = re.compile(
    r"[0-9](?<![0-9.,].)[0-9]{0,2}(?:[ \xa0\u202f][0-9]{3})+(?:[.,][0-9]+)?"
)


@dataclass(slots=True, unsafe_hash=True)
class Amount:
    """Never changed once made. It is not frozen, which would triple the time to make one."""

    number: Decimal
    # Every currency that the symbol can mean; empty when there is no symbol.
    currencies: frozenset[str] = frozenset()
    # The other reading of 1.250, when no locale says which is meant.
    as_fraction: Decimal | None = None

    def beside(self, other: "Amount") -> Decimal:
        """The number, read as the currency of the other amount would have it."""
        if self.as_fraction is None or self.currencies or not other.currencies:
            return self.number
        return self.as_fraction if has_three_decimals(other.currencies) else self.number

    def shares_currency(self, other: "Amount") -> bool:
        if self.currencies and other.currencies:
            return not self.currencies.isdisjoint(other.currencies)
        return True


def read_amounts(text: str, conventions: Conventions) -> list[Amount]:
    """Every reading of the text as one amount, the likeliest first."""
    if len(text) > _MAX_LENGTH:
        return []
    return [Amount(Decimal(text))] if _PLAIN.fullmatch(text) else list(_readings(text, conventions))


@lru_cache(maxsize=4096)
def _readings(text: str, conventions: Conventions) -> list[Amount]:
    # NFKC would turn 5² into 52.
    if not text.isascii() and any(unicodedata.category(c) == "No" for c in text):
        return []
    # Arabic has separators of its own, which cannot be taken for each other.
    decimal_mark = "." if "٫" in text or "٬" in text else conventions.decimal_mark
    if not text.isascii():
        text = ascii_digits(unicodedata.normalize("NFKC", visible(text))).translate(_MARKS)
    text = _NO_CENTS.sub("", text.strip())
    found = _NUMBER.search(text)
    if not found:
        return []
    before, written, after = text[: found.start()], found.group(), text[found.end() :]
    signs = "".join(_SIGN.findall(f"{before} {after}"))
    if signs not in ("", "+", "-", "()"):
        return []
    numbers = _read_numbers(written, decimal_mark)
    currencies: frozenset[str] | None = frozenset()
    if numbers and (symbol := _SIGN.sub(" ", f"{before} {after}").strip().rstrip(". ")):
        currencies = currencies_of(symbol, conventions, is_after=not before.strip("-+( "))
    if currencies is None:
        return []
    if signs in ("-", "()"):
        numbers = [number.copy_negate() for number in numbers]
    if len(numbers) == 2 and "." in written:
        if currencies and has_three_decimals(currencies):
            return [Amount(numbers[1], currencies)]
        return [Amount(numbers[0], currencies, numbers[1]), Amount(numbers[1], currencies)]
    return [Amount(number, currencies) for number in numbers]


class NumbersIn:
    """The absolute value of every number in a text. Each is parsed only when it may match."""

    def __init__(self, text: str, conventions: Conventions) -> None:
        self._conventions = conventions
        self._written = {*_IN_TEXT.findall(text), *_SPACED_IN_TEXT.findall(text)}
        self._bare = _MARK_BUT_COMMA.sub("", "\n".join(self._written))
        self._digits = self._bare.replace(",", "")

    def __iter__(self) -> Iterator[Decimal]:
        return (number for written in self._written for number in self._read(written))

    def equal_to(self, size: Decimal) -> list[Decimal]:
        """With as many decimals as each is written with."""
        digits = significant_digits(str(size).upper().partition("E")[0])
        alike = self._by_digits.get(digits, ()) if digits in self._digits else ()
        return [number for written in alike for number in self._read(written) if number == size]

    @cached_property
    def _by_digits(self) -> dict[str, list[str]]:
        """By `significant_digits`: of each number, and of each piece between its commas."""
        found: dict[str, list[str]] = {}
        for written, bare in zip(self._written, self._bare.split(), strict=True):
            for piece in {bare.replace(",", ""), *bare.split(",")} if "," in bare else (bare,):
                found.setdefault(piece.strip("0"), []).append(written)
        return found

    def _read(self, written: str) -> list[Decimal]:
        amounts = read_amounts(written, self._conventions)
        # Such as 5,7,9: several numbers with no space between.
        for piece in [] if amounts else written.split(","):
            amounts += read_amounts(piece, self._conventions)
        return [amount.number for amount in amounts]


def significant_digits(written: str) -> str:
    """What all spellings of a number share."""
    found = ascii_digits(written).replace(".", "").replace(",", "")
    return (found if found.isdecimal() else _NOT_DIGIT.sub("", found)).strip("0")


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
