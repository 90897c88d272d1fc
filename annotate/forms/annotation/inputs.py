"""The raw inputs of a form made from a contract.

A control's inputs share its name: `f1` is the text, and `f1.state`, `f1.note`, `f1.evidence`,
`f1.rows`, `f1.pick` and `f1.keep` go with it. A part of it is named `f1-<row or member>`.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property

from annotate.forms.annotation.evidence import passages_of
from annotate.forms.annotation.input_text import spell
from annotate.forms.annotation.layouts import layout_of
from extraction.answers import BOX_SCALE, Box, Entries, Entry, Span, State, part_of
from extraction.contract.fields import Field, Kind
from extraction.jsontext import Json

Inputs = dict[str, list[str]]

_MAX_SPANS = 50
_PASSAGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


@dataclass
class FormData:
    document: str
    inputs: Inputs = field(default_factory=dict)
    # For a reviewer: what the annotators gave, by control, and the rows that only some gave.
    candidates: dict[str, list[Entry]] = field(default_factory=dict)
    # For each candidate, how many people gave it.
    support: dict[str, list[int]] = field(default_factory=dict)
    contested_rows: set[str] = field(default_factory=set)
    # Stored answers, whose evidence stands as it was given.
    said: list[Entries] = field(default_factory=list)
    # Its text was read by OCR, so a value may rightly differ from its passage.
    is_scan: bool = False

    @cached_property
    def given_for(self) -> dict[Span, list[Json]]:
        """The values that each passage is evidence for in stored answers."""
        found: dict[Span, list[Json]] = {}
        for entry in (entry for entries in self.said for entry in entries.values()):
            for span, value in passages_of(entry):
                found.setdefault(span, []).append(value)
        return found

    def include(self, other: "FormData") -> None:
        self.inputs |= other.inputs
        self.candidates |= other.candidates
        self.support |= other.support
        self.contested_rows |= other.contested_rows

    def text(self, name: str) -> str:
        values = self.inputs.get(name)
        return values[-1].replace("\r\n", "\n") if values else ""

    def row_keys(self, name: str) -> list[str]:
        keys = self.inputs.get(f"{name}.rows", [])
        return list(dict.fromkeys(key for key in keys if re.fullmatch(r"[a-z0-9]{1,16}", key)))

    def spans(self, name: str) -> list[Span]:
        """A value can have several: other cells lie between the lines of a wrapped one."""
        listed = self.text(f"{name}.evidence").split()
        distinct = dict.fromkeys(listed[:_MAX_SPANS]) if listed[1:] else listed
        return [span for text in distinct if (span := self._span(text))]

    def _span(self, text: str) -> Span | None:
        if passage := _PASSAGE.fullmatch(text):
            start, end = int(passage[1]), int(passage[2])
            return Span(start, end) if start < end <= len(self.document) else None
        if not re.fullmatch(r"[0-9]{1,5}(,[0-9]{1,5}){4}", text):
            return None
        box = Box(*map(int, text.split(",")))
        is_on_page = box.left < box.right <= BOX_SCALE and box.top < box.bottom <= BOX_SCALE
        has_page = 1 <= box.page <= self.document.count("\f") + 1
        return Span(0, 0, (), box) if is_on_page and has_page else None

    def fill(self, name: str, asked: Field, entry: Entry) -> None:
        """Set the inputs that would give this entry."""
        layout = layout_of(asked, name)
        if layout and (shown := layout.shown(entry)):
            asked, entry = layout.form, shown
        if entry.state is State.UNLISTED and not entry.note:
            self.inputs[f"{name}.state"] = [State.ABSENT]
        elif entry.state is not State.VALUE:
            self.inputs |= {f"{name}.state": [entry.state], f"{name}.note": [entry.note]}
        elif asked.kind is Kind.OBJECT and isinstance(entry.value, dict):
            for number, member in enumerate(asked.scored_children):
                self.fill(f"{name}-{number}", member, part_of(entry, member.name))
        elif asked.kind is Kind.LIST and isinstance(entry.value, list):
            self.inputs[f"{name}.rows"] = [str(row) for row in range(len(entry.value))]
            for row in range(len(entry.value)):
                self.fill(f"{name}-{row}", asked.element, part_of(entry, row))
        else:
            self.inputs[name] = [spell(asked, entry.value)]
            spans = " ".join(map(written, entry.evidence))
            self.inputs[f"{name}.evidence"] = [spans] if spans else []


def written(span: Span) -> str:
    """As the page's scripts read and write it."""
    return ",".join(map(str, span.box)) if span.box else f"{span.start}-{span.end}"


def belongs_to(control: str, name: str) -> bool:
    return name == control or name.startswith((f"{control}.", f"{control}-"))
