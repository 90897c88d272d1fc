"""The one comparison that agreement, adjudication and fidelity share."""

from collections import Counter
from collections.abc import Hashable, Iterator
from decimal import Context, Decimal
from typing import NamedTuple

from extraction.contract.fields import Field, Kind
from extraction.jsontext import MAX_DIGITS, Json, display, dumps, is_number, same_json
from extraction.matching import Pairing, best_matching, pair_by_key
from extraction.values.amounts import Amount, read_amounts
from extraction.values.dates import read_dates, read_instant, years_of
from extraction.values.loose import Loose, loose_form, read_figures, read_loosely
from extraction.values.text import is_similar, text_form

# Wide enough that subtracting any two accepted numbers is exact.
_EXACT = Context(prec=4 * MAX_DIGITS)
# Pairing is quadratic at worst. Past these limits it takes a good pairing, not the best.
_MAX_ROW_PAIRS = 250_000
_MAX_TRIALS = 1_000_000
_PLAIN = frozenset([str, Decimal, int, bool, type(None)])

Pair = tuple[int | None, int | None]


class _Form(NamedTuple):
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
    if is_absent(value):
        return None
    if isinstance(value, Decimal):
        return "number", value
    if isinstance(value, dict):
        members = ((f.name, normalised(f, value.get(f.name))) for f in members_of(field, value))
        given = frozenset(member for member in members if member[1] is not None)
        return ("object", given) if given else None
    if isinstance(value, list):
        items = [normalised(field.at(index), item) for index, item in enumerate(value)]
        return "list", tuple(items) if field.is_ordered else frozenset(Counter(items).items())
    if isinstance(value, bool):
        return "boolean", value
    if amount := as_amount(field, value):
        return "number", amount.number
    return _normalised_text(field, main_name(field, display(value)))


def is_identical(first: Json, second: Json) -> bool:
    """Whether both are the same value. Every comparison accepts that, so it is a shortcut."""
    kind = type(first)
    if kind is not type(second) or first != second:
        return False
    return kind in _PLAIN or (kind in (dict, list) and same_json(first, second))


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
        pairs = _pair_equal(field.element, dict(enumerate(first)), dict(enumerate(second)))
        return len(pairs) == len(first)
    if isinstance(first, (dict, list)) or isinstance(second, (dict, list)):
        return False
    if field.is_transitive:
        return normalised(field, first) == normalised(field, second)
    one, other = _form(field, first), _form(field, second)
    return one.key == other.key and _is_close(one, other)


def match_key(field: Field, value: Json) -> Hashable:
    """Equal values share it. Of a plain value, it depends only on `Field.way_of_reading`."""
    return _form(field, value).key


def is_one_value(field: Field, first: Json, second: Json) -> bool:
    """Equal without the help of a threshold or a tolerance, so that either can stand for both."""
    return is_identical(first, second) or (
        _outline(field, first) == _outline(field, second) and equal(field, first, second)
    )


def _outline(field: Field, value: Json) -> Hashable:
    """Like `normalised`, without what two spellings may leave open: a mark or a century."""
    if is_empty(field, value):
        return None
    if isinstance(value, dict):
        return frozenset(
            (name, _outline(f, v)) for name, f, v in _parts(field, value) if not is_empty(f, v)
        )
    if isinstance(value, list):
        items = [_outline(field.at(index), item) for index, item in enumerate(value)]
        return "list", tuple(items) if field.is_ordered else frozenset(Counter(items).items())
    is_near = field.compare == "fuzzy" or (field.tolerance and as_amount(field, value))
    return normalised(field, value) if is_near else _form(field, value).key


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
        if (number := field.number_in(value)) is not None:
            return Amount(number)
        return next(iter(read_amounts(main_name(field, value), field.conventions)), None)
    return None


def pair_items(field: Field, first: list[Json], second: list[Json]) -> list[Pair]:
    """Positions of the items that belong together; `None` where an item has no partner."""
    if field.is_ordered:
        pairs = {i: i for i in range(min(len(first), len(second)))}
    else:
        pairs = pair_unordered(field.element, first, second)
    unpaired = sorted(set(range(len(second))) - set(pairs.values()))
    return [(i, pairs.get(i)) for i in range(len(first))] + [(None, j) for j in unpaired]


def pair_unordered(item: Field, first: list[Json], second: list[Json]) -> dict[int, int]:
    """Plain items pair with equal ones, and objects and lists so that the most parts match."""
    plain, rows = [], []
    row = (dict, list) if item.kind in (Kind.LIST, Kind.JSON) else dict
    for items in (first, second):
        rows.append({i: v for i, v in enumerate(items) if isinstance(v, row) and v != []})
        plain.append({i: value for i, value in enumerate(items) if i not in rows[-1]})
    return _pair_equal(item, *plain) | _pair_rows(item, *rows)


def _pair_equal(item: Field, first: dict[int, Json], second: dict[int, Json]) -> dict[int, int]:
    if not (first and second):
        return {}
    ours, theirs = ({i: _form(item, v) for i, v in side.items()} for side in (first, second))
    if item.is_transitive:
        return pair_by_key(ours, theirs)
    keys = [{i: (f.key, _sort_key(f)) for i, f in side.items()} for side in (ours, theirs)]
    pairing = Pairing(lambda i, j: _is_close(ours[i], theirs[j]), pair_by_key(*keys), _MAX_TRIALS)
    groups: dict[Hashable, tuple[list[int], list[int]]] = {}
    for side, by_index in enumerate(keys):
        for index, (key, _place) in by_index.items():
            groups.setdefault(key, ([], []))[side].append(index)
    for rows, columns in groups.values():
        # In sorted order a partner is usually among the first few that are tried.
        pairing.extend(
            sorted(rows, key=lambda i: keys[0][i][1]), sorted(columns, key=lambda j: keys[1][j][1])
        )
    return pairing.pairs


def _pair_rows(item: Field, first: dict[int, Json], second: dict[int, Json]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    # With a tolerance, keeping two equal rows together can cost other rows their partners.
    if not item.has_margin or len(first) * len(second) > _MAX_ROW_PAIRS:
        pairs = _pair_equal(item, first, second)
    first, second = _unpaired(first, second, pairs)
    if len(first) * len(second) > _MAX_ROW_PAIRS:
        return pairs | _pair_greedily(item, first, second)
    if first and second:
        rows, columns = list(first), list(second)
        scores = _match_counts(item, list(first.values()), list(second.values()))
        pairs |= {rows[i]: columns[j] for i, j in best_matching(scores).items()}
    return pairs


def _match_counts(item: Field, first: list[Json], second: list[Json]) -> list[list[int]]:
    """How many fields match, for each pair of rows."""
    rows_by_cell: dict[Hashable, list[tuple[int, _Form]]] = {}
    for j, row in enumerate(second):
        for name, form in _cells(item, row):
            rows_by_cell.setdefault((name, form.key), []).append((j, form))
    # Two objects always pair, so that a row with every cell wrong is still one row.
    scores = [[1] * len(second) for _row in first]
    for row, its_scores in zip(first, scores, strict=True):
        for name, form in _cells(item, row):
            for j, other in rows_by_cell.get((name, form.key), ()):
                its_scores[j] += not form.inexact or _is_close(form, other)
    return scores


def _pair_greedily(item: Field, first: dict[int, Json], second: dict[int, Json]) -> dict[int, int]:
    """Pair rows that match on one cell, most varied column first. Pair the rest in order."""
    columns: dict[Hashable, tuple[dict[int, Hashable], dict[int, Hashable]]] = {}
    for side, rows in enumerate((first, second)):
        for i, row in rows.items():
            for name, field, value in _parts(item, row):
                cell = normalised(field, value)
                has_place = isinstance(row, dict) or item.is_ordered
                columns.setdefault(name if has_place else cell, ({}, {}))[side][i] = cell
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for ours, theirs in sorted(columns.values(), key=lambda sides: _rows_per_value(sides[0])):
        found = pair_by_key(
            {i: cell for i, cell in ours.items() if i not in pairs},
            {j: cell for j, cell in theirs.items() if j not in taken},
        )
        pairs |= found
        taken.update(found.values())
    return pairs | dict(zip(*_unpaired(first, second, pairs), strict=False))


def _rows_per_value(column: dict[int, Hashable]) -> float:
    return len(column) / (len(set(column.values())) or 1)


def _unpaired(
    first: dict[int, Json], second: dict[int, Json], pairs: dict[int, int]
) -> tuple[dict[int, Json], dict[int, Json]]:
    taken = set(pairs.values())
    ours = {i: value for i, value in first.items() if i not in pairs}
    return ours, {j: value for j, value in second.items() if j not in taken}


def _cells(item: Field, row: Json) -> Iterator[tuple[str, _Form]]:
    if isinstance(row, list) and not item.is_ordered:
        # A cell has no place here. Repeats are numbered, so that each matches only once.
        seen: Counter[Hashable] = Counter()
        for form in (_form(item.element, value) for value in row):
            seen[form.key] += 1
            yield str(seen[form.key]), form
        return
    yield from ((name, _form(field, value)) for name, field, value in _parts(item, row))


def _parts(item: Field, row: Json) -> Iterator[tuple[str, Field, Json]]:
    if isinstance(row, list):
        yield from ((str(i), item.at(i), value) for i, value in enumerate(row))
        return
    for field in members_of(item, row):
        if field.name in item.children or not is_empty(field, row[field.name]):
            yield field.name, field, row.get(field.name)


def _form(field: Field, value: Json) -> _Form:
    if field.is_transitive or is_empty(field, value):
        return _Form(normalised(field, value))
    if isinstance(value, dict):
        cells = sorted(_cells(field, value), key=lambda cell: cell[0])
        key: Hashable = tuple((name, form.key) for name, form in cells)
        return _Form(("object", key), tuple(part for _n, form in cells for part in form.inexact))
    if isinstance(value, list):
        return _Form(("list", len(value)), ((field, value),))
    if amount := as_amount(field, value):
        # The digits alone, since a currency on the other side can move the decimal mark.
        key = None if field.tolerance else amount.number.normalize(_EXACT).as_tuple().digits
        return _Form(("number", key), ((field, amount),))
    if field.compare == "loose" and isinstance(value, str):
        loose = read_loosely(main_name(field, value), field.conventions.decimal_mark)
        return _Form(("loose", loose.text), ((field, loose),))
    if field.compare == "date" and isinstance(value, str):
        text = main_name(field, value)
        if days := read_dates(text, field.conventions):
            key = tuple(day[2:] for day in days)
            return _Form(("date", key), ((field, years_of(text, field.conventions)),))
    if field.compare == "fuzzy" and isinstance(value, str):
        main = text_form(main_name(field, value))
        spellings = tuple(dict.fromkeys([main, text_form(value)]))
        figures = read_figures(main, field.conventions.decimal_mark)
        return _Form(("fuzzy", figures.text), ((field, spellings), (field, figures)))
    return _Form(normalised(field, value))


def _is_close(one: _Form, other: _Form) -> bool:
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


def _sort_key(form: _Form) -> tuple[Json, ...]:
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
    return "text", text_form(text)


def _is_similar_text(field: Field, first: Json, second: Json) -> bool:
    """Takes the `text` forms of each value: its main name and its own spelling."""
    threshold = float(field.threshold)
    for one in first:
        for other in second:
            if is_similar(one, other, threshold):
                return True
    return False
