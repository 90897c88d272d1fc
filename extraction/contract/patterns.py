"""What a string's schema shows it to be. Tools write many patterns, so each is tried on samples."""

from functools import lru_cache

from extraction.contract.dialects import Schema
from extraction.contract.validation import Validator

# A version or a code may look like a decimal too, but has no sign.
_DECIMALS = ("-0.5", "-0.50", "-0.500", "-0.5000", "-0.0", "-1.5", "-1.50")
_NOT_DECIMALS = ("a", "-1a", "-1.5a", "1.2.3", "1-2", "1 5", "1,5", "1,500.50", "1:2", "$1.50")
# Some versions of Pydantic leave out an anchor, so that their pattern accepts more.
_PYDANTIC_DECIMAL = "^(?!^[-+.]*$)"
_TIMES = tuple(
    f"{day}14:30{rest}"
    for day in ("", "2026-05-05T")
    for rest in ("", ":00", "Z", ":00Z", ":00.000", ":00.000Z")
)
_NOT_TIMES = ("a", "1", "99:99", "99:99:99", "2026-05-05T99:99:99Z")


def is_decimal_text(schema: Schema) -> bool:
    pattern = schema.get("pattern", "")
    is_named = schema.get("format") == "decimal" or pattern.startswith(_PYDANTIC_DECIMAL)
    return is_named or _tells_apart(pattern, _DECIMALS, _NOT_DECIMALS)


def is_time_text(schema: Schema) -> bool:
    """A time or a length of time. zod gives a time with no zone a pattern and no `format`."""
    is_named = schema.get("format") in ("date-time", "time", "duration")
    return is_named or _tells_apart(schema.get("pattern", ""), _TIMES, _NOT_TIMES)


@lru_cache(maxsize=1024)
def validator_of(pattern: str) -> Validator:
    return Validator({"pattern": pattern})


@lru_cache(maxsize=1024)
def _tells_apart(pattern: str, some_of: tuple[str, ...], none_of: tuple[str, ...]) -> bool:
    accepts = validator_of(pattern).accepts
    return any(map(accepts, some_of)) and not any(map(accepts, none_of))
