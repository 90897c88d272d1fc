"""A long table is sent with its rows folded: one input for each row, in place of its controls.

static/js/tables/folding.js gives a row its cells when it comes into view, by copying the blank row.
"""

import re
from functools import cached_property
from urllib.parse import parse_qsl, quote

from django.conf import settings
from django.core.exceptions import TooManyFieldsSent

from annotate.forms.annotation.controls import Control, ListControl, Row, TextControl
from annotate.forms.annotation.inputs import Inputs
from annotate.forms.annotation.layouts import layout_of

_MAX_OPEN_CELLS = 500
# All that a query string or a page would change. Quoting every character is slow.
_SPECIAL = re.compile(r"[%&+\r\n\0\ud800-\udfff]")
_ENDING = ".folded"
# It is repeated in the name of each of the row's inputs.
_LONGEST_ROW_NAME = 300


class FoldedRow:
    def __init__(self, row: Row, like: "FoldedRow | None" = None) -> None:
        """A row that has just the inputs of another, `like` it, needs no controls for its cells."""
        self.row, self._like = row, like
        # As text, since a template is slow to localise a number.
        self.width: str = like.width if like else str(len(row.cells) + 1)
        self._parts = [] if like else row.control.walk()
        self.remarked = [part for part in self._parts if part.has_remark]
        self.is_wrong = any(part.error for part in self.remarked)
        # Those that a copy of the blank row cannot stand for, each with its column.
        cells = enumerate(row.cells if any(map(_is_unlike_blank, self._parts)) else ())
        self.own_cells = [
            (at, cell) for at, cell in cells if any(map(_is_unlike_blank, cell.walk()))
        ]

    @property
    def is_undecided(self) -> bool:
        rows = [self.row, *(r for p in self._parts if isinstance(p, ListControl) for r in p.rows)]
        return any(row.is_contested and not row.keep for row in rows) or any(
            part.candidates and not part.pick
            for _at, cell in self.own_cells
            for part in cell.walk()
        )

    @property
    def inputs(self) -> str:
        """As a query string, with each name cut down to what follows the row's own."""
        row, text = self.row.control.name, self.row.control.form_data.text
        names = (self._like or self).names
        given = [(name, value) for name, fixed in names if (value := fixed or text(row + name))]
        if _SPECIAL.search("".join([value for _name, value in given])):
            given = [(name, _SPECIAL.sub(_escaped, value)) for name, value in given]
        return "&".join([f"{name}={value}" for name, value in given])

    @cached_property
    def names(self) -> list[tuple[str, str]]:
        """Each with its value, if it is a key. Not the marks: a blank cell is absent."""
        start, found = len(self.row.control.name), [(".keep", "")]
        for part in self._parts:
            name = part.name[start:]
            if part.candidates:
                found.append((f"{name}.pick", ""))
            if isinstance(part, TextControl):
                found += (name, ""), (f"{name}.evidence", "")
            for row in part.rows if isinstance(part, ListControl) else ():
                found += (f"{name}.rows", row.key), (f"{name}-{row.key}.keep", "")
        return found


class Table:
    """A list's rows as the page gets them. A list inside a row is never folded."""

    def __init__(self, control: ListControl) -> None:
        self._control, self._blank = control, control.blank_row
        cells = sum(not part.parts for part in self._blank.control.walk())
        self.long_past = 0 if control.is_cell else max(_MAX_OPEN_CELLS // cells, 1)
        is_long = 0 < self.long_past < len(control.rows)
        self.open_rows = control.rows[:1] if is_long else control.rows
        folded = control.rows[len(self.open_rows) :]
        plain = self._plain_rows() if folded else ()
        self.folded_rows = [
            FoldedRow(row, self.blank_rows[0] if row.key in plain else None) for row in folded
        ]

    @cached_property
    def blank_rows(self) -> list[FoldedRow]:
        return [FoldedRow(self._blank)]

    def _plain_rows(self) -> set[str]:
        """The keys of those that have the blank row's inputs, and nothing else to show."""
        control = self._control
        parts = self._blank.control.walk()
        if control.is_read or any(p.layout or isinstance(p, ListControl) for p in parts):
            return set()
        inside = (name.removeprefix(f"{control.name}-") for name in control.form_data.candidates)
        return {row.key for row in control.rows} - {name.partition("-")[0] for name in inside}


def unfolded(posted: Inputs) -> Inputs:
    """With each folded row's inputs under their own names."""
    inputs: Inputs = {}
    room = settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
    for name, values in posted.items():
        row = name.removesuffix(_ENDING)
        if row == name or len(row) > _LONGEST_ROW_NAME:
            inputs[name] = values
            continue
        if (room := room - values[-1].count("&") - 1) < 0:
            raise TooManyFieldsSent
        for rest, value in parse_qsl(values[-1]):
            inputs.setdefault(row + rest, []).append(value)
    return inputs


def _escaped(character: re.Match[str]) -> str:
    return quote(character[0], errors="replace")


def _is_unlike_blank(part: Control) -> bool:
    if isinstance(part, ListControl) and any(row.is_contested for row in part.rows):
        return True
    is_typed_as_json = not part.layout and layout_of(part.field, part.name)
    return bool(part.candidates or is_typed_as_json)
