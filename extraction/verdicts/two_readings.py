"""Whether `1.234` or `03/04` decided a verdict, in a contract that sets no locale."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from extraction.contract.fields import Field
from extraction.equality import as_amount, equal
from extraction.jsontext import Json
from extraction.values.amounts import read_amounts
from extraction.values.dates import read_dates
from extraction.values.locales import Conventions
from extraction.verdicts.differences import Difference

_EITHER_WAY = Conventions(True, ","), Conventions(False, ".")


def failed_by_reading(difference: Difference) -> str | None:
    """The value with two readings, if a locale could make the two sides equal."""
    field, values = difference.field, (difference.expected, difference.given)
    written = next((value for value in values if _has_two_readings(field, value)), None)
    if written and any(equal(variant, *values) for variant in _variants(field)):
        return str(written)
    return None


def passed_by_reading(root: Field, reference: Json, output: Json) -> str | None:
    """Of two equal answers: an amount with two readings, if a locale could make them differ."""
    if root.conventions.decimal_mark or not _with_amounts(root):
        return None
    sides = [list(_amounts(root, side)) for side in (reference, output)]
    if sides[0] == sides[1]:
        return None
    for field in dict.fromkeys(field for side in sides for field, _value in side):
        ours, theirs = ([value for its, value in side if its is field] for side in sides)
        written = next((v for v in (*ours, *theirs) if _has_two_readings(field, v)), None)
        if written and any(_numbers(f, ours) != _numbers(f, theirs) for f in _variants(field)):
            return str(written)
    return None


def _has_two_readings(field: Field, value: Json) -> bool:
    if not isinstance(value, str):
        return False
    if field.compare == "amount":
        return field.number_in(value) is None and len(read_amounts(value, field.conventions)) > 1
    return field.compare == "date" and len(read_dates(value, field.conventions)) > 1


@lru_cache(maxsize=256)
def _variants(field: Field) -> list[Field]:
    return [replace(field, conventions=conventions) for conventions in _EITHER_WAY]


@lru_cache(maxsize=1024)
def _with_amounts(field: Field) -> list[Field]:
    return [part for part in field.parts if part.compare == "amount" or _with_amounts(part)]


def _amounts(field: Field, value: Json) -> Iterator[tuple[Field, Json]]:
    if isinstance(value, list):
        for item in value:
            yield from _amounts(field.element, item)
    elif isinstance(value, dict):
        for member in _with_amounts(field):
            yield from _amounts(member, value.get(member.name))
    elif field.compare == "amount":
        yield field, value


def _numbers(field: Field, values: list[Json]) -> Counter[Decimal]:
    return Counter(amount.number for value in values if (amount := as_amount(field, value)))
