"""JSON-MIN and CSV exports: a row for each annotation, with the task's data among its columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from extraction.contract.label_studio import PATH_SEPARATOR, TRANSCRIPTION
from extraction.errors import InputError
from extraction.files.label_studio.addresses import address_in
from extraction.files.label_studio.results import (
    PLACE_KEYS,
    VALUE_KEYS,
    Result,
    is_shape,
    labels_in,
)
from extraction.files.label_studio.tasks import ID_KEYS, NAMED_KEYS, ROW_KEYS, Annotation, Task
from extraction.files.tables.cell_values import json_or_text
from extraction.files.targets import ReadPlan, fold
from extraction.jsontext import Json, as_list, display
from extraction.language import _

# JSON-MIN's `id` is the task's number. In CSV, an `id` in the task's data overwrites that.
_ROW_DETAILS = ROW_KEYS | {"id", "created_at", "updated_at", "agreement", "history"}
# In CSV, it marks data that has the name of a control.
_DATA_PREFIX = "_data_"

_NUMBERS = *ID_KEYS, "annotator"
_BY_FOLDED_NAME = {fold(name): name for name in _ROW_DETAILS}

_Row = dict[str, Json]


def is_row(names: Iterable[str]) -> bool:
    return {_BY_FOLDED_NAME.get(fold(name)) for name in names} >= ROW_KEYS


def as_exported(row: _Row) -> _Row:
    """Undo what a spreadsheet or pandas may have done to Label Studio's own columns."""
    if not row.keys() >= ROW_KEYS:
        row = {_BY_FOLDED_NAME.get(fold(name), name): cell for name, cell in row.items()}
    wholes = {n: re.fullmatch(r"([0-9]+)\.0", display(row[n])) for n in _NUMBERS if n in row}
    return row | {name: whole[1] for name, whole in wholes.items() if whole}


class RowLayout:
    """A row does not say which columns are data and which are controls, so all are looked at."""

    def __init__(
        self, rows: Iterable[_Row], plan: ReadPlan, mapped: Mapping[str, str], *, is_table: bool
    ) -> None:
        self._plan, self._is_table = plan, is_table
        total, texts, pairs, addresses = 0, Counter[str](), Counter[str](), Counter[str]()
        for row in map(as_exported, rows):
            cells = {n: cell for n, cell in self._cells(row).items() if not plan.field(n)}
            total += bool(cells)
            shapes = sum(map(len, _labelled_shapes(cells).values()))
            for name, cell in cells.items():
                texts[name] += isinstance(cell, str)
                if isinstance(cell, list) and len(cell) == shapes and _are_texts(cell):
                    pairs[name] += 1
                if address_in(cell, may_be_bare=True):
                    addresses[name] += 1
        named = {name for name in (*ID_KEYS, *NAMED_KEYS) if not plan.field(name)}
        self._data = named | {name for name, key in mapped.items() if key}
        if {"text", _DATA_PREFIX + "text"}.isdisjoint(texts) and "text" not in mapped.values():
            # Every task has its data, but only some have each answer.
            always = {name for name, count in texts.items() if count == total} - self._data
            files = {name for name, count in addresses.items() if 2 * count >= total}
            self._data |= files or (always if len(always) == 1 else set())
        self._data -= {n.removeprefix(_DATA_PREFIX) for n in texts if n.startswith(_DATA_PREFIX)}
        is_renamed = len(pairs) == 1 and TRANSCRIPTION not in texts
        self._transcriber = next(iter(pairs)) if is_renamed else TRANSCRIPTION

    def task_of(self, row: _Row) -> Task:
        row = as_exported(row)
        cells = self._cells(row)
        names = [name for name in cells if name in self._data or name.startswith(_DATA_PREFIX)]
        data = {name.removeprefix(_DATA_PREFIX): row[name] for name in names}
        if isinstance(key := row.get("id"), str) and not key.isdigit():
            data["id"] = key
        controls = {name: cell for name, cell in cells.items() if name not in names}
        unknown = {n: c for n, c in controls.items() if not self._plan.field(n)}
        task = Task(id=row.get("id"), data=data, unsorted=unknown)
        if row.get("annotation_id"):
            annotation = Annotation(
                result=list(self._results(controls)),
                completed_by=row.get("annotator"),
                updated_at=row.get("updated_at"),
            )
            task.annotations.append(annotation)
        return task

    def _cells(self, row: _Row) -> _Row:
        given = {k: v for k, v in row.items() if k not in _ROW_DETAILS and v is not None}
        return {name: _parsed(cell) for name, cell in given.items()} if self._is_table else given

    def _results(self, controls: _Row) -> Iterator[Result]:
        """Rows have no ids of regions, but each control lists its regions in the same order."""
        labelled = _labelled_shapes(controls)
        words = as_list(controls.get(self._transcriber, []))
        if labelled and words:
            places = {place for cell in controls.values() for place in _places(_shapes(cell))}
            if len(labelled) > 1 or {len(places), *map(len, labelled.values())} != {len(words)}:
                cause = _(
                    "has regions that lack a label or a transcription, and this kind of export "
                    "does not say which. Export the project as JSON"
                )
                raise InputError(cause)
        regions = [place for shapes in labelled.values() for place in _places(shapes)]
        for name, cell in controls.items():
            ids = iter(regions if name == self._transcriber else _places(_shapes(cell)))
            for item in self._items(name, cell):
                key = "choices" if isinstance(item, list) else "text"
                value = item if isinstance(item, dict) else {key: [item]}
                is_region = name == self._transcriber or is_shape(value)
                yield Result(id=next(ids, None) if is_region else None, from_name=name, value=value)

    def _items(self, name: str, cell: Json) -> list[Json]:
        """One nested choice looks like several plain ones, except to the contract."""
        field = self._plan.field(name)
        if field and isinstance(cell, list) and _are_texts(cell):
            options = (field.item or field).options
            if PATH_SEPARATOR.join(cell) in options:
                return [cell]
        return as_list(cell)


def _parsed(cell: Json) -> Json:
    """A cell is what someone typed, even if it is JSON, unless Label Studio writes such JSON."""
    if not (isinstance(cell, str) and cell.startswith(('["', "[[", "[{", '{"'))):
        return cell
    value = json_or_text(cell)
    if isinstance(value, dict):
        return value if list(value) in (["text"], ["choices"]) else cell
    objects = (item for item in as_list(value) if isinstance(item, dict))
    known = {*VALUE_KEYS, "start", "original_width", "ranker", "pairwise", "selected"}
    return value if all(is_shape(v) or not known.isdisjoint(v) for v in objects) else cell


def _are_texts(items: list[Json]) -> bool:
    return all(isinstance(item, str) for item in items)


def _shapes(cell: Json) -> list[_Row]:
    return [item for item in as_list(cell) if isinstance(item, dict) and is_shape(item)]


def _places(shapes: list[_Row]) -> Iterator[str]:
    """An id for each: its coordinates, and how many so far have had them."""
    seen = Counter[str]()
    for shape in shapes:
        place = str([shape.get(key) for key in PLACE_KEYS])
        seen[place] += 1
        yield f"{place} {seen[place]}"


def _labelled_shapes(cells: _Row) -> dict[str, list[_Row]]:
    found = {name: _shapes(cell) for name, cell in cells.items()}
    return {name: shapes for name, shapes in found.items() if any(map(labels_in, shapes))}
