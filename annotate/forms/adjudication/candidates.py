"""Merge several answers into one form, leaving open only the rows and cells that differ."""

from difflib import SequenceMatcher
from itertools import zip_longest

from annotate.forms.annotation.inputs import FormData, part_of
from annotate.forms.annotation.layouts import layout_of
from extraction.answers import Entry, State, as_gold
from extraction.contract.fields import Field, Kind
from extraction.equality import equal, is_absent, is_one_value, normalised
from extraction.jsontext import Json
from extraction.pairing import Pair, pair_items


def offer(
    form_data: FormData, name: str, field: Field, entries: list[Entry], given: list[Entry]
) -> None:
    """Make the distinct `entries` a control's candidates, and count those `given` for each."""
    groups = _alike(field, entries)
    form_data.candidates[name] = [group[0] for group in groups]
    chosen = [
        next((n for n, group in enumerate(groups) if _belongs(field, entry, group)), None)
        for entry in given
    ]
    form_data.support[name] = [chosen.count(number) for number in range(len(groups))]


def line_up(form_data: FormData, name: str, field: Field, entries: list[Entry]) -> None:
    """Prepare the parts of an object or a list. A plain value has none."""
    entries = [e if e.value is None else as_gold(field, e) for e in entries]
    if layout := layout_of(field, name):
        field, entries = layout.form, [layout.shown(e) or Entry.of(None) for e in entries]
    if field.kind is Kind.OBJECT:
        objects = [entry for entry in entries if isinstance(entry.value, dict)]
        for number, member in enumerate(field.scored_children if objects else ()):
            _merge(
                form_data, f"{name}-{number}", member, [part_of(e, member.name) for e in objects]
            )
    elif field.kind is Kind.LIST:
        rows = _rows(field, [entry for entry in entries if isinstance(entry.value, list)])
        form_data.inputs[f"{name}.rows"] = [str(number) for number in range(len(rows))]
        for number, versions in enumerate(rows):
            _merge(form_data, f"{name}-{number}", field.element, versions)
            if len(versions) < len(entries):
                form_data.contested_rows.add(f"{name}-{number}")


def _merge(form_data: FormData, name: str, field: Field, entries: list[Entry]) -> None:
    has_parts = field.kind in (Kind.OBJECT, Kind.LIST) or layout_of(field, name)
    if len(_alike(field, entries)) == 1:
        form_data.fill(name, field, entries[0])
    elif has_parts and all(entry.state is State.VALUE for entry in entries):
        line_up(form_data, name, field, entries)
    else:
        offer(form_data, name, field, entries, entries)


def _alike(field: Field, entries: list[Entry]) -> list[list[Entry]]:
    """Groups in which every two are one value. "55, 57" must not join "55,57" to "5557"."""
    groups: list[list[Entry]] = []
    for entry in entries:
        if group := next((group for group in groups if _belongs(field, entry, group)), None):
            group.append(entry)
        else:
            groups.append([entry])
    return groups


def _belongs(field: Field, entry: Entry, group: list[Entry]) -> bool:
    """Values that are equal only by a threshold stay apart, since one must be chosen."""
    value = as_gold(field, entry).value
    return all(is_one_value(field, value, as_gold(field, other).value) for other in group)


def _rows(field: Field, lists: list[Entry]) -> list[list[Entry]]:
    """For each row of the merged list, the versions of it that people gave."""
    rows: list[list[Entry]] = []
    for entry in lists:
        so_far, items = [versions[0].value for versions in rows], entry.value
        pairs = (
            _in_order(field, so_far, items) if field.ordered else pair_items(field, so_far, items)
        )
        merged: list[list[Entry]] = []
        for row, item in pairs:
            old = [] if row is None else rows[row]
            new = [] if item is None else [part_of(entry, item)]
            are_one_row = old and new and _overlap(field.element, old[0].value, new[0].value)
            merged += [old + new] if are_one_row else filter(None, [old, new])
        rows = merged
    return rows


def _in_order(field: Field, first: list[Json], second: list[Json]) -> list[Pair]:
    """As a diff would, so that one missing item does not shift all the others."""
    one, other = ([normalised(field.element, item) for item in items] for items in (first, second))
    pairs: list[Pair] = []
    for _tag, start, end, other_start, other_end in SequenceMatcher(
        None, one, other, autojunk=False
    ).get_opcodes():
        pairs += zip_longest(range(start, end), range(other_start, other_end))
    return pairs


def _overlap(item: Field, first: Json, second: Json) -> bool:
    """Rows that share no cell are two rows, each to keep or drop."""
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return equal(item, first, second)
    cells = (
        (member, first.get(member.name), second.get(member.name)) for member in item.scored_children
    )
    return equal(item, first, second) or any(
        not is_absent(a) and equal(f, a, b) for f, a, b in cells
    )
