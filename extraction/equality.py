"""The one comparison that agreement, adjudication and fidelity share."""

from collections import Counter
from collections.abc import Hashable, Iterator
from decimal import Context, Decimal

from extraction.contract.fields import Field, Kind
from extraction.jsontext import MAX_DIGITS, Json, display, is_number
from extraction.matching import best_matching
from extraction.values.amounts import Amount, read_amounts
from extraction.values.dates import read_dates
from extraction.values.text import digits, is_similar, loose_form, text_form

# Wide enough that subtracting any two accepted numbers is exact.
_EXACT = Context(prec=4 * MAX_DIGITS)

Pair = tuple[int | None, int | None]


def is_absent(value: Json) -> bool:
    return value is None or value == []


def normalised(field: Field, value: Json) -> Hashable:
    """What is left of a value once the differences that its comparison ignores are gone."""
    if is_absent(value):
        return None
    if isinstance(value, dict):
        members = ((f.name, normalised(f, value.get(f.name))) for f in members_of(field, value))
        return "object", frozenset(member for member in members if member[1] is not None)
    if isinstance(value, list):
        items = [normalised(field.element, item) for item in value]
        return "list", tuple(items) if is_ordered(field) else frozenset(Counter(items).items())
    if isinstance(value, bool):
        return "boolean", value
    if amount := as_amount(field, value):
        return "number", amount.number
    return _normalised_text(field, main_name(field, display(value)))


def equal(field: Field, first: Json, second: Json) -> bool:
    if is_absent(first) or is_absent(second):
        return is_absent(first) and is_absent(second)
    if isinstance(first, dict) and isinstance(second, dict):
        members = members_of(field, first, second)
        return all(equal(f, first.get(f.name), second.get(f.name)) for f in members)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(
            i is not None and j is not None and equal(field.element, first[i], second[j])
            for i, j in pair_items(field, first, second)
        )
    if (one := as_amount(field, first)) and (other := as_amount(field, second)):
        distance = _EXACT.subtract(one.number, other.number).copy_abs()
        return distance <= field.tolerance and one.shares_currency(other)
    if normalised(field, first) == normalised(field, second):
        return True
    return field.compare == "fuzzy" and _close_enough(field, first, second)


def members_of(field: Field, *objects: dict[str, Json]) -> Iterator[Field]:
    """The scored fields in contract order, then any keys that the contract does not declare."""
    yield from field.scored_children
    names = dict.fromkeys(name for value in objects for name in value)
    yield from (field.child(name) for name in names if name not in field.children)


def main_name(field: Field, text: str) -> str:
    return field.aliases.get(text_form(text), text) if field.aliases else text


def is_ordered(field: Field) -> bool:
    return field.ordered or (field.kind is Kind.JSON and field.compare == "exact")


def as_amount(field: Field, value: Json) -> Amount | None:
    if is_number(value):
        return Amount(Decimal(value))
    if field.compare == "amount" and isinstance(value, str):
        return next(iter(read_amounts(main_name(field, value), field.conventions)), None)
    return None


def pair_items(field: Field, first: list[Json], second: list[Json]) -> list[Pair]:
    """Positions of the items that belong together; `None` where an item has no partner."""
    if is_ordered(field):
        pairs = {i: i for i in range(min(len(first), len(second)))}
    else:
        pairs = pair_unordered(field.element, first, second)
    unpaired = sorted(set(range(len(second))) - set(pairs.values()))
    return [(i, pairs.get(i)) for i in range(len(first))] + [(None, j) for j in unpaired]


def pair_unordered(item: Field, first: list[Json], second: list[Json]) -> dict[int, int]:
    return best_matching([[_likeness(item, one, other) for other in second] for one in first])


def _likeness(item: Field, first: Json, second: Json) -> int:
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return equal(item, first, second)
    members = members_of(item, first, second)
    # Two objects always pair, so that a row with every cell wrong is still one row.
    return 1 + sum(equal(f, first.get(f.name), second.get(f.name)) for f in members)


def _normalised_text(field: Field, text: str) -> Hashable:
    if field.compare == "exact":
        return "text", text
    if field.compare == "loose":
        return "text", loose_form(text)
    if field.compare == "date" and (readings := read_dates(text, field.conventions)):
        return "date", tuple(readings)
    return "text", text_form(text)


def _close_enough(field: Field, first: Json, second: Json) -> bool:
    if not (isinstance(first, str) and isinstance(second, str)):
        return False
    one, other = (text_form(main_name(field, text)) for text in (first, second))
    return digits(one) == digits(other) and is_similar(one, other, float(field.threshold))
