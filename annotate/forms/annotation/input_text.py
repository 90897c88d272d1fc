"""Between a value and the text in its input, in both directions."""

from decimal import Decimal

from django.utils.translation import gettext as _

from extraction import jsontext
from extraction.contract.fields import Field, Kind
from extraction.conversion import TwoReadingsError, read_text
from extraction.errors import InputError
from extraction.jsontext import Json, display
from extraction.values.amounts import read_amounts
from extraction.values.dates import read_dates

# Leaves room below the parser's limit for the wrapping that storage and exports add.
_MAX_JSON_DEPTH = 100


def is_plain(field: Field) -> bool:
    """A union of plain values that takes text, which then needs no quotes."""
    types = field.shape.types
    return "string" in types and types.isdisjoint(("object", "array"))


def spell(field: Field, value: Json) -> str:
    """Text that reads back as this value. A decimal's text reads back as its number."""
    if type(value) is int:
        return str(value)
    if field.is_decimal and isinstance(value, str) and field.kind is Kind.NUMBER:
        value = value if (number := field.number_in(value)) is None else number
    if (
        isinstance(value, str)
        and is_plain(field)
        and not _needs_quotes(value)
        and _is_bare_text(field, value)
    ):
        return value
    if field.kind is Kind.JSON or isinstance(value, dict | list):
        return jsontext.dumps(value)
    if isinstance(value, Decimal) and value.as_tuple().exponent == -3 and not field.is_choice:
        # 1.234 could be read as a thousand and more; 1.2340 cannot.
        return display(value) + "0"
    return jsontext.dumps(value) if _needs_quotes(value) else display(value)


def read(field: Field, text: str) -> Json:
    if field.kind in (Kind.STRING, Kind.ENUM) and _needs_quotes(quoted := _unquoted(text)):
        return quoted
    if field.kind is Kind.JSON:
        if _is_bare_text(field, text):
            return text
        read_text(field, "[" * _MAX_JSON_DEPTH + text + "]" * _MAX_JSON_DEPTH)
    if field.is_decimal and field.kind is Kind.NUMBER:
        return _read_decimal(field, text)
    value = read_text(field, text)
    if len(readings := _readings(field, value)) > 1:
        raise TwoReadingsError(text, readings)
    return value


def echo(field: Field, text: str, value: Json) -> str:
    """What the server made of the text, where that is not plain to see."""
    if value == "":
        return _("empty text")
    if field.kind is Kind.JSON or field.is_choice or _needs_quotes(value):
        return ""
    readings = _readings(field, value)
    if not readings and isinstance(value, str) and field.compare in ("date", "amount"):
        return _("not understood, so it will be compared as text")
    understood = display(readings[0] if readings else value)
    return "" if understood == text else _("read as %(value)s") % {"value": understood}


def _is_bare_text(field: Field, text: str) -> bool:
    """Where a union takes text, whatever is not meant as JSON is text."""
    if "string" not in field.shape.types or (text.startswith(("{", "[")) and not is_plain(field)):
        return False
    try:
        jsontext.loads(text)
    except jsontext.JsonError:
        return True
    return False


def _read_decimal(field: Field, text: str) -> Json:
    """A number as people write it. The contract may also allow text that is no number."""
    if isinstance(quoted := _unquoted(text), str):
        return quoted
    try:
        return read_text(field, text)
    except InputError as error:
        if isinstance(error, TwoReadingsError) or not field.matches_pattern(text):
            raise
        return text


def _needs_quotes(value: Json) -> bool:
    """An input is trimmed, loses carriage returns, and is untouched when blank."""
    if not isinstance(value, str):
        return False
    is_tidy = value and value == value.strip() and "\r" not in value and "\0" not in value
    return not is_tidy or (value[0] == '"' and _needs_quotes(_unquoted(value)))


def _unquoted(text: str) -> Json:
    try:
        return jsontext.loads(text) if text.startswith('"') else None
    except jsontext.JsonError:
        return None


def _readings(field: Field, value: Json) -> list[Json]:
    """For dates and amounts that are stored as written."""
    if isinstance(value, str) and field.compare == "date":
        return read_dates(value, field.conventions)
    if isinstance(value, str) and (number := field.number_in(value)) is not None:
        return [number]
    if isinstance(value, str) and field.compare == "amount":
        return [amount.number for amount in read_amounts(value, field.conventions)]
    return []
