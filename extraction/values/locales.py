"""The date order and decimal separator of a locale, for values that can be read two ways."""

from dataclasses import dataclass

from extraction.errors import InputError
from extraction.language import _


@dataclass(frozen=True)
class Conventions:
    """`None` means unknown, so both readings are possible."""

    day_first: bool | None = None
    decimal_mark: str | None = None


def conventions_of(tag: str | None) -> Conventions:
    if tag is None:
        return Conventions()
    # Imported here so that contracts without a locale start faster.
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        locale = Locale.parse(tag.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        message = _("“%(tag)s” is not a known locale; write one such as es-PE or en-GB")
        raise InputError(message % {"tag": tag}) from None
    pattern = locale.date_formats["short"].pattern
    return Conventions(pattern.find("d") < pattern.find("M"), get_decimal_symbol(locale))
