"""Whether `1.234`, `03/04` or a month's name decided a verdict, where no locale is set."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from extraction.contract.fields import Field
from extraction.equality import equal, normalised
from extraction.jsontext import Json
from extraction.values.amounts import read_amounts
from extraction.values.dates import languages_of, read_dates
from extraction.values.locales import Conventions
from extraction.verdicts.differences import Difference

_USUAL_WAYS = Conventions(True, ","), Conventions(False, "."), Conventions(False, ".", True)
_LOCAL = "amount", "date"


def failed_by_reading(difference: Difference) -> str | None:
    """The value with two readings, if a locale could make the two sides equal."""
    field, values = difference.field, (difference.expected, difference.given)
    if field.compare not in _LOCAL:
        return None
    ways = (*_USUAL_WAYS, *_other_languages(field, *values))
    written = next((value for value in values if _has_two_readings(field, value, ways)), None)
    if written and any(equal(_variant(field, way), *values) for way in ways):
        return str(written)
    return None


def passed_by_reading(root: Field, reference: Json, output: Json) -> str | None:
    """Of two equal answers: a value with two readings, if a locale could make them differ."""
    if root.conventions.decimal_mark or not _local_parts(root) or reference == output:
        return None
    sides = [list(_local_values(root, side)) for side in (reference, output)]
    for field in dict.fromkeys(field for side in sides for field, _value in side):
        ours, theirs = ([value for its, value in side if its is field] for side in sides)
        doubtful = (v for v in (*ours, *theirs) if _has_two_readings(field, v, _USUAL_WAYS))
        if ours != theirs and (written := next(doubtful, None)):
            variants = (_variant(field, way) for way in _USUAL_WAYS)
            if any(_meanings(one, ours) != _meanings(one, theirs) for one in variants):
                return str(written)
    return None


def _other_languages(field: Field, first: Json, second: Json) -> list[Conventions]:
    """They are slow to load, so only for two dates that differ in their month alone."""
    if field.compare != "date" or not (isinstance(first, str) and isinstance(second, str)):
        return []
    ours, theirs = (
        {(day[:4], day[8:]) for day in read_dates(text, field.conventions)}
        for text in (first, second)
    )
    if field.conventions.language or ours.isdisjoint(theirs):
        return []
    return [Conventions(language=name) for text in (first, second) for name in languages_of(text)]


def _has_two_readings(field: Field, value: Json, ways: Sequence[Conventions]) -> bool:
    if not isinstance(value, str):
        return False
    if field.compare == "amount":
        return field.number_in(value) is None and len(read_amounts(value, field.conventions)) > 1
    ways = (field.conventions, *(() if field.conventions.language else ways))
    return len({day for way in ways for day in read_dates(value, way)}) > 1


@lru_cache(maxsize=1024)
def _variant(field: Field, conventions: Conventions) -> Field:
    return replace(field, conventions=conventions)


@lru_cache(maxsize=1024)
def _local_parts(field: Field) -> list[Field]:
    return [part for part in field.parts if part.compare in _LOCAL or _local_parts(part)]


def _local_values(field: Field, value: Json) -> Iterator[tuple[Field, Json]]:
    if isinstance(value, list):
        for item in value:
            yield from _local_values(field.element, item)
    elif isinstance(value, dict):
        for member in _local_parts(field):
            yield from _local_values(member, value.get(member.name))
    elif field.compare in _LOCAL and value is not None:
        yield field, value


def _meanings(field: Field, values: list[Json]) -> Counter[Hashable]:
    return Counter(normalised(field, value) for value in values)
