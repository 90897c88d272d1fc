"""The one comparison that agreement, adjudication and fidelity share."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from decimal import Context, Decimal
from typing import NamedTuple

from extraction.contract.fields import Field
from extraction.jsontext import MAX_DIGITS, Json, display, dumps, is_number
from extraction.matching import pair_by_key, pair_within_groups
from extraction.values.amounts import Amount, read_amounts
from extraction.values.dates import read_dates, read_instant, years_of
from extraction.values.loose import Loose, loose_form, read_figures, read_loosely
from extraction.values.text import is_similar, text_form

# Wide enough that subtracting any two accepted numbers is exact.
_EXACT = Context(prec=4 * MAX_DIGITS)
# Pydantic adds a slash to such an address.
_SITE_ALONE = re.compile(r"https?://[^/?#]+", re.IGNORECASE)


class Form(NamedTuple):
    """A value parsed once, so that it can be compared with many others."""

    # The part that must match exactly.
    key: Hashable
    # The parts that need only be close. Forms with the same `key` have the same fields here.
    inexact: tuple[tuple[Field, Json], ...] = ()


def is_absent(value: Json) -> bool:
    # Not `== []`, which a Decimal is slow to answer.
    return value is None or (isinstance(value, list) and not value)


def is_empty(field: Field, value: Json) -> bool:
    """Absent, or an object that holds no value. Such an object equals an absent one."""
    if isinstance(value, dict):
        return all(is_empty(f, value.get(f.name)) for f in members_of(field, value))
    return is_absent(value)


def normalised(field: Field, value: Json) -> Hashable:
    """What is left of a value once the differences that its comparison ignores are gone."""
    kind = type(value)
    if kind is str and not field.aliases and field.compare != "amount":
        return _normalised_text(field, value)
    if kind is Decimal or kind is int:
        return "number", Decimal(value)
    if is_absent(value):
        return None
    if isinstance(value, dict):
        members = ((f.name, normalised(f, value.get(f.name))) for f in members_of(field, value))
        given = frozenset(member for member in members if member[1] is not None)
        return ("object", given) if given else None
    if isinstance(value, list):
        return _list_key(field, value, normalised)
    if isinstance(value, bool):
        return "boolean", value
    if amount := as_amount(field, value):
        return "number", amount.number
    return _normalised_text(field, main_name(field, display(value)))


def is_identical(first: Json, second: Json) -> bool:
    """Whether both are the same value. Every comparison accepts that, so it is a shortcut."""
    return type(first) is type(second) and first == second and _has_same_types(first, second)


def _has_same_types(first: Json, second: Json) -> bool:
    """Of two that are `==`, which takes 1, 1.0 and true for the same."""
    if (kind := type(first)) is not type(second):
        return False
    if kind is dict:
        first, second = first.values(), map(second.get, first)
    elif kind is not list:
        return True
    for ours, theirs in zip(first, second, strict=True):
        if (kind := type(ours)) is not type(theirs):
            return False
        if (kind is dict or kind is list) and not _has_same_types(ours, theirs):
            return False
    return True


def equal(field: Field, first: Json, second: Json) -> bool:
    if is_identical(first, second):
        return True
    if is_absent(first) or is_absent(second):
        return is_empty(field, first) and is_empty(field, second)
    if isinstance(first, dict) and isinstance(second, dict):
        members = members_of(field, first, second)
        return all(equal(f, first.get(f.name), second.get(f.name)) for f in members)
    if isinstance(first, list) and isinstance(second, list):
        if len(first) != len(second):
            return False
        if field.is_ordered or len(first) == 1:
            return all(map(equal, map(field.at, range(len(first))), first, second))
        if field.element.is_transitive:
            first, second = _without_identical(first, second)
            # One row with no partner settles it, and saves reading every cell.
            if first and not any(equal(field.element, first[0], other) for other in second):
                return False
        pairs = pair_equal(field.element, dict(enumerate(first)), dict(enumerate(second)))
        return len(pairs) == len(first)
    if isinstance(first, (dict, list)) or isinstance(second, (dict, list)):
        return False
    if field.is_transitive:
        return normalised(field, first) == normalised(field, second)
    one, other = _form(field, first), _form(field, second)
    return one.key == other.key and are_close(one, other)


def match_key(field: Field, value: Json) -> Hashable:
    """Equal values share it. Of a plain value, it depends only on `Field.way_of_reading`."""
    return _form(field, value).key


def is_one_value(field: Field, first: Json, second: Json) -> bool:
    """Equal without the help of a threshold or a tolerance, so that either can stand for both."""
    if is_identical(first, second):
        return True
    ours, theirs = first, second
    if isinstance(first, list) and isinstance(second, list) and not field.positions:
        if len(first) != len(second):
            return False
        ours, theirs = _without_identical(first, second)
    return _outline(field, ours) == _outline(field, theirs) and equal(field, first, second)


def _without_identical(first: list[Json], second: list[Json]) -> tuple[list[Json], list[Json]]:
    """Two people's tables mostly have the same row in the same place."""
    rest = [pair for pair in zip(first, second, strict=True) if not is_identical(*pair)]
    return [ours for ours, _theirs in rest], [theirs for _ours, theirs in rest]


def _outline(field: Field, value: Json) -> Hashable:
    """Like `normalised`, without what two spellings may leave open: a mark or a century."""
    if is_empty(field, value):
        return None
    if isinstance(value, dict):
        return frozenset(
            (name, _outline(f, v)) for name, f, v in parts_of(field, value) if not is_empty(f, v)
        )
    if isinstance(value, list):
        return _list_key(field, value, _outline)
    is_near = field.compare == "fuzzy" or (field.tolerance and as_amount(field, value))
    return normalised(field, value) if is_near else _form(field, value).key


def _list_key(field: Field, items: list[Json], key: Callable[[Field, Json], Hashable]) -> Hashable:
    """Repeats always count, and order only where the contract says so."""
    keys = [key(field.at(index), item) for index, item in enumerate(items)]
    return "list", tuple(keys) if field.is_ordered else frozenset(Counter(keys).items())


def members_of(field: Field, *objects: dict[str, Json]) -> tuple[Field, ...]:
    """The scored fields in contract order, then any keys that the contract does not declare."""
    declared = field.children
    for value in objects:
        if not value.keys() <= declared.keys():
            break
    else:
        return field.scored_children
    others = dict.fromkeys(name for value in objects for name in value if name not in declared)
    return (*field.scored_children, *(m for m in map(field.child, others) if m.scored))


def main_name(field: Field, text: str) -> str:
    if not field.aliases:
        return text
    if field.compare == "loose":
        return field.loose_aliases.main_name(text)
    return field.aliases.get(text_form(text), text)


def as_amount(field: Field, value: Json) -> Amount | None:
    if is_number(value):
        return Amount(Decimal(value))
    if field.compare == "amount" and isinstance(value, str):
        # Such a field may as well be an id that is a number or text, where 007 is not 7.
        if field.is_decimal and value[:1] == "0" and value[1:].isdecimal():
            return None
        if (number := field.number_in(value)) is not None:
            return Amount(number)
        return next(iter(read_amounts(main_name(field, value), field.conventions)), None)
    return None


def pair_equal(item: Field, first: dict[int, Json], second: dict[int, Json]) -> dict[int, int]:
    """As many pairs of equal items as there can be."""
    if not (first and second):
        return {}
    ours, theirs = ({i: _form(item, v) for i, v in side.items()} for side in (first, second))
    if item.is_transitive:
        return pair_by_key(ours, theirs)
    keys = [{i: (f.key, _sort_key(f)) for i, f in side.items()} for side in (ours, theirs)]
    return pair_within_groups(keys[0], keys[1], lambda i, j: are_close(ours[i], theirs[j]))


def cells_of(item: Field, row: Json) -> Iterator[tuple[str, Form]]:
    if isinstance(row, list) and not item.is_ordered:
        # A cell has no place here. Repeats are numbered, so that each matches only once.
        seen: Counter[Hashable] = Counter()
        for form in (_form(item.element, value) for value in row):
            seen[form.key] += 1
            yield str(seen[form.key]), form
        return
    yield from ((name, _form(field, value)) for name, field, value in parts_of(item, row))


def parts_of(item: Field, row: Json) -> Iterator[tuple[str, Field, Json]]:
    if isinstance(row, list):
        yield from ((str(i), item.at(i), value) for i, value in enumerate(row))
        return
    for field in members_of(item, row):
        if field.name in item.children or not is_empty(field, row[field.name]):
            yield field.name, field, row.get(field.name)


def _form(field: Field, value: Json) -> Form:
    if field.is_transitive or is_empty(field, value):
        return Form(normalised(field, value))
    if isinstance(value, dict):
        cells = sorted(cells_of(field, value), key=lambda cell: cell[0])
        key: Hashable = tuple((name, form.key) for name, form in cells)
        return Form(("object", key), tuple(part for _n, form in cells for part in form.inexact))
    if isinstance(value, list):
        return Form(("list", len(value)), ((field, value),))
    if amount := as_amount(field, value):
        # The digits alone, since a currency on the other side can move the decimal mark.
        key = None if field.tolerance else amount.number.normalize(_EXACT).as_tuple().digits
        return Form(("number", key), ((field, amount),))
    if field.compare == "loose" and isinstance(value, str):
        loose = read_loosely(main_name(field, value), field.conventions.decimal_mark)
        return Form(("loose", loose.text), ((field, loose),))
    if field.compare == "date" and isinstance(value, str):
        text = main_name(field, value)
        if days := read_dates(text, field.conventions):
            key = tuple(day[2:] for day in days)
            return Form(("date", key), ((field, years_of(text, field.conventions)),))
    if field.compare == "fuzzy" and isinstance(value, str):
        main = text_form(main_name(field, value))
        spellings = tuple(dict.fromkeys([main, text_form(value)]))
        figures = read_figures(main, field.conventions.decimal_mark)
        return Form(("fuzzy", figures.text), ((field, spellings), (field, figures)))
    return Form(normalised(field, value))


def are_close(one: Form, other: Form) -> bool:
    """Whether two forms with the same `key` are equal."""
    for (field, ours), (_field, theirs) in zip(one.inexact, other.inexact, strict=True):
        if isinstance(ours, Amount):
            distance = _EXACT.subtract(ours.beside(theirs), theirs.beside(ours)).copy_abs()
            is_close = distance <= field.tolerance and ours.shares_currency(theirs)
        elif isinstance(ours, Loose):
            is_close = ours.has_marks_of(theirs)
        elif isinstance(ours, frozenset):
            is_close = not ours.isdisjoint(theirs)
        elif isinstance(ours, tuple):
            is_close = _is_similar_text(field, ours, theirs)
        else:
            is_close = equal(field, ours, theirs)
        if not is_close:
            return False
    return True


def _sort_key(form: Form) -> tuple[Json, ...]:
    """Orders forms that have the same `key`. Forms with the same sort key are equal."""
    return tuple(_sortable(part) for _field, part in form.inexact)


def _sortable(part: Json) -> Json:
    if isinstance(part, Amount):
        return part.number, tuple(sorted(part.currencies))
    if isinstance(part, Loose):
        return tuple(sorted(part.decimals))
    return tuple(sorted(part)) if isinstance(part, frozenset) else dumps(part)


def _normalised_text(field: Field, text: str) -> Hashable:
    if field.compare == "exact":
        return "text", text
    if field.compare == "loose":
        return "text", loose_form(text, field.conventions.decimal_mark)
    if field.compare == "date" and (readings := read_dates(text, field.conventions)):
        return "date", tuple(readings)
    # In a union, a date alone is a date, and not its midnight.
    if field.takes_times and (field.format or ":" in text) and (instant := read_instant(text)):
        return "instant", instant
    if field.format == "uri" and _SITE_ALONE.fullmatch(text):
        text += "/"
    return "text", text_form(text)


def _is_similar_text(field: Field, first: Json, second: Json) -> bool:
    """Takes the `text` forms of each value: its main name and its own spelling."""
    threshold = float(field.threshold)
    for one in first:
        for other in second:
            if is_similar(one, other, threshold):
                return True
    return False
