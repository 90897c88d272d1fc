"""Merge several answers into one sheet, leaving open only the rows and cells that differ."""

from annotate.forms.sheet import Sheet, part_of
from extraction.answers import Entry, State
from extraction.contract.fields import Field, Kind
from extraction.equality import equal, normalised, pair_items


def distinct(field: Field, entries: list[Entry]) -> list[Entry]:
    """Values that are equal only by a threshold stay apart, since one must be chosen."""
    kept: list[Entry] = []
    for entry in entries:
        form = normalised(field, entry.value)
        if not any(
            normalised(field, other.value) == form and equal(field, other.value, entry.value)
            for other in kept
        ):
            kept.append(entry)
    return kept


def line_up(sheet: Sheet, name: str, field: Field, entries: list[Entry]) -> None:
    """Prepare the parts of an object or a list. A plain value has none."""
    if field.kind is Kind.OBJECT:
        objects = [entry for entry in entries if isinstance(entry.value, dict)]
        for number, member in enumerate(field.scored_children if objects else ()):
            _merge(sheet, f"{name}-{number}", member, [part_of(e, member.name) for e in objects])
    elif field.kind is Kind.LIST:
        rows = _rows(field, [entry for entry in entries if isinstance(entry.value, list)])
        sheet.inputs[f"{name}.rows"] = [str(number) for number in range(len(rows))]
        for number, versions in enumerate(rows):
            _merge(sheet, f"{name}-{number}", field.element, versions)
            if len(versions) < len(entries):
                sheet.contested_rows.add(f"{name}-{number}")


def _merge(sheet: Sheet, name: str, field: Field, entries: list[Entry]) -> None:
    different = distinct(field, entries)
    has_parts = field.kind in (Kind.OBJECT, Kind.LIST)
    if len(different) == 1:
        sheet.fill(name, field, different[0])
    elif has_parts and all(entry.state is State.VALUE for entry in entries):
        line_up(sheet, name, field, entries)
    else:
        sheet.candidates[name] = different


def _rows(field: Field, lists: list[Entry]) -> list[list[Entry]]:
    """For each row of the merged list, the versions of it that people gave."""
    rows: list[list[Entry]] = []
    for entry in lists:
        for row, item in pair_items(field, [versions[0].value for versions in rows], entry.value):
            if item is not None and row is not None:
                rows[row].append(part_of(entry, item))
            elif item is not None:
                rows.append([part_of(entry, item)])
    return rows
