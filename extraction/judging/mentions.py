"""Whether a text mentions a value, in any usual spelling."""

from decimal import Decimal
from functools import cached_property

from extraction.contract.fields import Field
from extraction.equality import as_amount, main_name
from extraction.jsontext import Json
from extraction.values.amounts import numbers_in
from extraction.values.dates import dates_in, read_dates
from extraction.values.locales import Conventions
from extraction.values.text import word_run

_SMALL = 100


class Mentions:
    def __init__(self, text: str, conventions: Conventions) -> None:
        self._text = text
        self._conventions = conventions

    def include(self, field: Field, value: Json) -> bool:
        if amount := as_amount(field, value):
            return self._has_number(amount.number.copy_abs())
        if not isinstance(value, str):
            return False
        if is_date(field) and self._dates.intersection(read_dates(value, self._conventions)):
            return True
        runs = map(word_run, spellings(field, value))
        return any(run and run in self._words for run in runs)

    def _has_number(self, size: Decimal) -> bool:
        """Where a text writes cents, a bare 2 is a quantity or a day, and no spelling of 2.00."""
        if size < _SMALL and _decimals(size) == 2 and 2 in self._numbers:
            return any(size in numbers for places, numbers in self._numbers.items() if places)
        return any(size in numbers for numbers in self._numbers.values())

    @cached_property
    def _words(self) -> str:
        return word_run(self._text)

    @cached_property
    def _numbers(self) -> dict[int, set[Decimal]]:
        """By how many decimals they are written with."""
        found: dict[int, set[Decimal]] = {}
        for number in numbers_in(self._text, self._conventions):
            found.setdefault(_decimals(number), set()).add(number)
        return found

    @cached_property
    def _dates(self) -> set[str]:
        days = set(dates_in(self._text, self._conventions))
        return days | {day[:7] for day in days}


def _decimals(number: Decimal) -> int:
    return max(0, -int(number.as_tuple().exponent))


def is_date(field: Field) -> bool:
    return field.compare == "date" or field.format in ("date", "date-time")


def spellings(field: Field, value: str) -> list[str]:
    main = main_name(field, value)
    return [value, *(other for other, its_main in field.aliases.items() if its_main == main)]
