"""Which rows of two people's tables are about the same thing."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher
from itertools import zip_longest

from extraction.contract.fields import Field, Kind
from extraction.equality import equal, is_absent, is_identical, normalised
from extraction.jsontext import Json
from extraction.pairing import Pair, pair_items
from extraction.values.text import resembles


def pair_rows(field: Field, first: list[Json], second: list[Json]) -> list[Pair]:
    """Scoring pairs rows that have nothing in common. To a person, those are two rows."""
    item = field.element
    if is_identical(first, second):
        return [(row, row) for row in range(len(first))]
    if not first:
        return [(None, row) for row in range(len(second))]
    name = _naming_column(item, [*first, *second])
    proposed = (
        _in_order(item, first, second) if field.ordered else _by_name(field, name, first, second)
    )
    pairs: list[Pair] = []
    for i, j in proposed:
        if i is None or j is None or _are_one_row(item, name, first[i], second[j]):
            pairs.append((i, j))
        else:
            pairs += (i, None), (None, j)
    return pairs


def among_neighbours(pairs: list[Pair]) -> list[Pair]:
    """In the first table's order. A row that it lacks goes before its next one in the second."""
    partners = {j: i for i, j in pairs if j is not None}
    places: dict[int | None, int] = {}
    place = len(pairs)
    for j in sorted(partners, reverse=True):
        places[j] = place = place if (i := partners[j]) is None else i

    def order(pair: Pair) -> tuple[int, int]:
        i, j = pair
        return (places[j], j or 0) if i is None else (i, len(pairs))

    return sorted(pairs, key=order)


def _naming_column(item: Field, rows: list[Json]) -> Field | None:
    """The column of text that best tells the rows apart."""

    def variety(column: Field) -> int:
        cells = {repr(cell := _cell(row, column)): cell for row in rows}
        return len({normalised(column, cell) for cell in cells.values()} - {None})

    varieties = {column: variety(column) for column in filter(_is_text, item.scored_children)}
    return max(filter(varieties.get, varieties), key=varieties.__getitem__, default=None)


def _is_text(column: Field) -> bool:
    return column.kind is Kind.STRING and column.compare != "amount"


def _cell(row: Json, column: Field) -> Json:
    return row.get(column.name) if isinstance(row, dict) else None


def _in_order(item: Field, first: list[Json], second: list[Json]) -> Iterator[Pair]:
    """As a diff would, so that one missing item does not shift all the others."""
    one, other = ([normalised(item, row) for row in rows] for rows in (first, second))
    diff = SequenceMatcher(None, one, other, autojunk=False)
    for _tag, start, end, other_start, other_end in diff.get_opcodes():
        yield from zip_longest(range(start, end), range(other_start, other_end))


def _by_name(field: Field, name: Field | None, first: list[Json], second: list[Json]) -> list[Pair]:
    """Rows of one name pair first, however well their numbers match another's."""
    if name is None:
        return pair_items(field, first, second)

    def among(ours: list[int], theirs: list[int]) -> Iterator[Pair]:
        rows = [first[i] for i in ours], [second[j] for j in theirs]
        # Two objects always pair, so there is nothing to compare.
        are_alone = all(len(side) == 1 and isinstance(side[0], dict) for side in rows)
        for i, j in [(0, 0)] if are_alone else pair_items(field, *rows):
            yield None if i is None else ours[i], None if j is None else theirs[j]

    named: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((first, second)):
        for position, row in enumerate(rows):
            named[normalised(name, _cell(row, name))][side].append(position)
    found = [pair for sides in named.values() for pair in among(*sides)]
    ours = [i for i, j in found if i is not None and j is None]
    theirs = [j for i, j in found if j is not None and i is None]
    pairs = [*(pair for pair in found if None not in pair), *among(sorted(ours), sorted(theirs))]
    return sorted(pairs, key=lambda pair: (pair[0] is None, pair[0] or 0, pair[1] or 0))


def _are_one_row(item: Field, name: Field | None, first: Json, second: Json) -> bool:
    if equal(item, first, second):
        return True
    filled = [
        column
        for column in item.scored_children
        if not (is_absent(_cell(first, column)) or is_absent(_cell(second, column)))
    ]
    shared = [column for column in filled if equal(column, first[column.name], second[column.name])]
    if name is None or name not in filled:
        return 2 * len(shared) > len(filled)
    # Different things often have one price, one quantity and one unit.
    return name in shared or (
        bool(shared) and resembles(str(first[name.name]), str(second[name.name]))
    )
