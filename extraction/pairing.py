"""Which items of two lists belong together, although they may not be equal."""

from collections.abc import Hashable

from extraction.contract.fields import Field, Kind
from extraction.equality import Form, are_close, cells_of, normalised, pair_equal, parts_of
from extraction.jsontext import Json
from extraction.matching import best_matching, pair_by_key

# Pairing is quadratic at worst. Past this limit it takes a good pairing, not the best.
_MAX_ROW_PAIRS = 250_000

Pair = tuple[int | None, int | None]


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
    return pair_equal(item, *plain) | _pair_rows(item, *rows)


def _pair_rows(item: Field, first: dict[int, Json], second: dict[int, Json]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    # With a tolerance, keeping two equal rows together can cost other rows their partners.
    if not item.has_margin or len(first) * len(second) > _MAX_ROW_PAIRS:
        pairs = pair_equal(item, first, second)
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
    rows_by_cell: dict[Hashable, list[tuple[int, Form]]] = {}
    for j, row in enumerate(second):
        for name, form in cells_of(item, row):
            rows_by_cell.setdefault((name, form.key), []).append((j, form))
    # Two objects always pair, so that a row with every cell wrong is still one row.
    scores = [[1] * len(second) for _row in first]
    for row, its_scores in zip(first, scores, strict=True):
        for name, form in cells_of(item, row):
            for j, other in rows_by_cell.get((name, form.key), ()):
                its_scores[j] += not form.inexact or are_close(form, other)
    return scores


def _pair_greedily(item: Field, first: dict[int, Json], second: dict[int, Json]) -> dict[int, int]:
    """Pair rows that match on one cell, most varied column first. Pair the rest in order."""
    columns: dict[Hashable, tuple[dict[int, Hashable], dict[int, Hashable]]] = {}
    for side, rows in enumerate((first, second)):
        for i, row in rows.items():
            for name, field, value in parts_of(item, row):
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
