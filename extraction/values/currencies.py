"""Which currencies a code, a symbol or a name can mean."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

from extraction.values import cldr
from extraction.values.locales import Conventions
from extraction.values.text import text_form, unaccented

Codes = frozenset[str]
_Table = dict[str, set[str]]

_MAX_WORDS = 4
_WORD_BREAK = re.compile(r"[\s-]+")
_NOT_IN_KEY = re.compile(r"[ .-]")
_NOT_IN_A_CURRENCY = re.compile(r"[\d%#,:;&@]")
_CODE_BESIDE_DOLLAR = re.compile(r"(?<=[a-z]{3})\$|^\$(?=[a-z]{3})")
# In wide use, but not in CLDR, or only in one of the languages that share them.
_CUSTOMARY = {
    "$": "BND SRD",
    "fcfa": "XAF XOF",
    "bs": "BOB VES VEF",
    "¥": "JPY CNY",
    "元": "CNY TWD HKD",
    "rs": "INR PKR LKR NPR MUR SCR",
    "rmb": "CNY",
    "u$s": "USD",
    "s$": "SGD",
    "c$": "CAD NIO",
    "fr": "CHF FRF BEF XAF XOF",
    "sfr": "CHF",
    "tl": "TRY",
    "руб": "RUB BYN",
}
_PLAIN_SYMBOLS = frozenset(["rm", "rmb", "rs", "rp", "kr", "s/"])
# Each is some country's symbol or code. After a number it is likelier a unit or a multiplier.
_UNITS = frozenset(["cr", "dr", "db", "ft", "km", "kg", "mt", "nt", "pt", "cup"])


@lru_cache(maxsize=1024)
def currencies_of(symbol: str, conventions: Conventions, *, is_after: bool) -> Codes | None:
    """None when what stands beside a number is not a currency."""
    whole, language, own = _key(symbol), conventions.language, conventions.currency
    words = _CODE_BESIDE_DOLLAR.sub(" $ ", text_form(symbol)).split()
    if not whole or len(words) > _MAX_WORDS or _NOT_IN_A_CURRENCY.search(whole):
        return None
    if own and own in _symbols(language).get(whole, ()):
        return frozenset([own])
    is_letter = len(whole) == 1 and whole != whole.upper()
    if is_after and (is_letter or whole in _UNITS) and symbol not in _codes():
        return None
    codes = _meaning(whole, language)
    if not codes and len(words) > 1:
        codes = frozenset.intersection(*(_meaning(_key(word), language) for word in words))
    # Where several countries share a symbol or a name, it means the locale's own currency.
    return frozenset([own]) if own in codes else codes or None


@lru_cache(maxsize=256)
def has_three_decimals(codes: Codes) -> bool:
    from babel.numbers import get_currency_precision

    return all(get_currency_precision(code) == 3 for code in codes)


def is_plainly_money(word: str) -> bool:
    """Whether a `text` form is a code or a symbol that is seldom anything else, as R or S is."""
    has_sign = any(unicodedata.category(character) == "Sc" for character in word)
    return has_sign or word in _PLAIN_SYMBOLS or (len(word) == 3 and word.upper() in _codes())


def _meaning(word: str, language: str) -> Codes:
    if word.upper() in _codes():
        return frozenset([word.upper()])
    usual = [name for name in (language, *cldr.USUAL_LANGUAGES) if name]
    found = set(_CUSTOMARY.get(word, "").split())
    if any(unicodedata.category(character) == "Sc" for character in word):
        found.update(*(_symbols(name).get(word, ()) for name in usual))
        return frozenset(found or _at_home().get(word) or [word] * (len(word) == 1))
    found.update(*(_names(name).get(word, ()) for name in usual))
    if not found and language:
        found.update(_symbols(language).get(word, ()))
    return frozenset(found or _at_home().get(word) or ())


@cache
def _codes() -> set[str]:
    from babel.numbers import list_currencies

    return list_currencies()


@cache
def _tender() -> dict[str, set[str]]:
    """The money of each country, past and present, without its units of account."""
    from babel.core import get_global

    return {
        territory: {code for code, _start, _end, is_tender in used if is_tender}
        for territory, used in get_global("territory_currencies").items()
    }


@cache
def _symbols(language: str) -> _Table:
    table = _table(_symbols_in([*cldr.locale_data("root"), *cldr.locale_data(language)]))
    # "$" is short for each of "HK$", "R$" and the like.
    table["$"] = set().union(*(codes for symbol, codes in table.items() if "$" in symbol))
    return table


@cache
def _names(language: str) -> _Table:
    return _table(_names_in(list(cldr.locale_data(language)), set().union(*_tender().values())))


@cache
def _at_home() -> _Table:
    """What each language calls the currencies of the countries where it is written."""
    pairs: list[tuple[str, str]] = []
    for language in cldr.languages():
        variants = list(cldr.locale_data(language))
        territories = {data["locale_id"].rpartition("_")[2] for data in variants}
        own = {code for name in territories for code in _tender().get(name, ())}
        pairs += (pair for pair in _symbols_in(variants) if pair[1] in own)
        pairs += _names_in(variants, own)
    return _table(pairs)


def _symbols_in(variants: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for data in variants:
        yield from ((symbol, code) for code, symbol in data["currency_symbols"].items())


def _names_in(variants: list[dict[str, Any]], codes: set[str]) -> Iterator[tuple[str, str]]:
    """Each name in full, and without its country: "Swiss francs" and "francs"."""
    names: dict[str, str] = next(
        (d["currency_names"] for d in variants if "CAD" in d["currency_names"]), {}
    )
    canadian, australian = (names.get(code, "").split()[:1] for code in ("CAD", "AUD"))
    noun = 0 if canadian == australian else -1
    for data in variants:
        for code in codes & (data["currency_names"].keys() | data["currency_names_plural"].keys()):
            plurals = data["currency_names_plural"].get(code, {}).values()
            for name in filter(None, {data["currency_names"].get(code), *plurals}):
                yield name, code
                # Brackets hold the years of a currency that has been replaced.
                if names and "(" not in name and not code.startswith("X"):
                    word = _WORD_BREAK.split(name)[noun]
                    if len(word) > 1 or not word.isascii():
                        yield word, code


def _table(pairs: Iterable[tuple[str, str]]) -> _Table:
    table: _Table = {}
    for word, code in set(pairs):
        table.setdefault(_key(word), set()).add(code)
    return table


def _key(symbol: str) -> str:
    return _NOT_IN_KEY.sub("", unaccented(text_form(unicodedata.normalize("NFKC", symbol))))
