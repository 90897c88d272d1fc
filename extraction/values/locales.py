"""What a locale says of dates and amounts, for values that can be read two ways."""

from dataclasses import dataclass

from extraction.errors import InputError
from extraction.language import _
from extraction.values.date_words import is_year_first


@dataclass(frozen=True)
class Conventions:
    """`None` means unknown, so both readings are possible."""

    day_first: bool | None = None
    decimal_mark: str | None = None
    year_first: bool = False
    language: str = ""
    currency: str = ""


def conventions_of(tag: str | None) -> Conventions:
    if tag is None:
        return Conventions()
    # Imported here so that contracts without a locale start faster.
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol, get_territory_currencies

    try:
        locale = Locale.parse(tag.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        message = _("“%(tag)s” is not a known locale; write one such as es-PE or en-GB")
        raise InputError(message % {"tag": tag}) from None
    short, long = (locale.date_formats[length].pattern for length in ("short", "long"))
    # Sweden's short dates are ISO, which says nothing of how 03/04/2026 is read there.
    pattern = long if is_year_first(short) else short
    return Conventions(
        pattern.find("d") < pattern.find("M"),
        get_decimal_symbol(locale),
        is_year_first(pattern),
        locale.language,
        next(iter(get_territory_currencies(locale.territory or "")[::-1]), ""),
    )
