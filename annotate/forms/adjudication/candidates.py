"""Merge several answers into one form, leaving open only the rows and cells that differ."""

from collections.abc import Iterator
from typing import NamedTuple

from annotate.domain.adjudication.evidence import with_evidence
from annotate.domain.adjudication.rows import among_neighbours, pair_rows
from annotate.forms.annotation.inputs import FormData
from annotate.forms.annotation.layouts import layout_of
from extraction.answers import Entry, State, as_gold, part_of
from extraction.contract.fields import Field, Kind
from extraction.equality import is_one_value


class Agreed(NamedTuple):
    """A part to which everyone gave one value."""

    name: str
    field: Field
    entries: list[Entry]

    def fill(self, form_data: FormData) -> None:
        entry = with_evidence(self.field, self.entries[0], self.entries)
        form_data.fill(self.name, self.field, entry)


def offer(
    form_data: FormData, name: str, field: Field, entries: list[Entry], given: list[Entry]
) -> None:
    """Make the distinct `entries` a control's candidates, and count those `given` for each."""
    groups = _alike(field, entries)
    form_data.candidates[name] = [with_evidence(field, group[0], group) for group in groups]
    chosen = [
        next((n for n, group in enumerate(groups) if _belongs(field, entry, group)), None)
        for entry in given
    ]
    form_data.support[name] = [chosen.count(number) for number in range(len(groups))]


def line_up(form_data: FormData, name: str, field: Field, entries: list[Entry]) -> Iterator[Agreed]:
    """Offer the parts of an object or a list that differ, and yield the others."""
    entries = [e if e.value is None else as_gold(field, e) for e in entries]
    if layout := layout_of(field, name):
        field, entries = layout.form, [layout.shown(e) or Entry.of(None) for e in entries]
    if field.kind is Kind.OBJECT:
        objects = [entry for entry in entries if isinstance(entry.value, dict)]
        for number, member in enumerate(field.scored_children if objects else ()):
            versions = [part_of(entry, member.name) for entry in objects]
            yield from _merge(form_data, f"{name}-{number}", member, versions)
    elif field.kind is Kind.LIST:
        rows = _rows(field, [entry for entry in entries if isinstance(entry.value, list)])
        form_data.inputs[f"{name}.rows"] = [str(number) for number in range(len(rows))]
        for number, versions in enumerate(rows):
            yield from _merge(form_data, f"{name}-{number}", field.element, versions)
            if len(versions) < len(entries):
                form_data.contested_rows.add(f"{name}-{number}")


def _merge(form_data: FormData, name: str, field: Field, entries: list[Entry]) -> Iterator[Agreed]:
    has_parts = field.kind in (Kind.OBJECT, Kind.LIST) or layout_of(field, name)
    if len(_alike(field, entries)) == 1:
        yield Agreed(name, field, entries)
    elif has_parts and all(entry.state is State.VALUE for entry in entries):
        yield from line_up(form_data, name, field, entries)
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
        pairs = pair_rows(field, [versions[0].value for versions in rows], entry.value)
        rows = [
            ([] if row is None else rows[row]) + ([] if item is None else [part_of(entry, item)])
            for row, item in (pairs if field.is_ordered else among_neighbours(pairs))
        ]
    return rows
