"""One control for each part of a contract. A control shows its inputs, and reads them."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _

from annotate.forms.annotation import input_text
from annotate.forms.annotation.evidence import is_misread, supports
from annotate.forms.annotation.inputs import FormData
from annotate.forms.annotation.layouts import Layout, Location, layout_of
from extraction.answers import Entry, Span, State, absence
from extraction.contract.fields import Field, Kind
from extraction.contract.sketches import sketches
from extraction.conversion import TwoReadingsError
from extraction.errors import InputError
from extraction.jsontext import Json, display, dumps

# One for each number key.
_MAX_RADIOS = 9


class Control:
    template: str
    echo = ""
    # The text has been changed to a value that its passage does not bear out.
    has_left_its_evidence = False

    def __init__(
        self,
        field: Field,
        name: str,
        form_data: FormData,
        *,
        is_cell: bool = False,
        layout: Layout | None = None,
    ) -> None:
        self.field = field
        self.layout = layout
        # The field whose members or items the control's parts ask for.
        self.form = layout.form if layout else field
        self.value: Json = None
        self.name = name
        self.form_data = form_data
        # In a table a blank cell means absent, as it would in a spreadsheet.
        self.is_cell = is_cell
        self.error = ""

    @property
    def state(self) -> str:
        return self.form_data.text(f"{self.name}.state")

    @property
    def note(self) -> str:
        return self.form_data.text(f"{self.name}.note")

    @property
    def pick(self) -> str:
        return self.form_data.text(f"{self.name}.pick")

    @property
    def candidates(self) -> list[Entry]:
        return self.form_data.candidates.get(self.name, [])

    @property
    def choices(self) -> list[tuple[Entry, int]]:
        """Each candidate, with how many gave it."""
        return list(zip(self.candidates, self.form_data.support.get(self.name, []), strict=True))

    @property
    def has_remark(self) -> bool:
        """Whether reading it gave the page something to show."""
        return bool(self.error or self.echo or self.has_left_its_evidence)

    @property
    def may_be_left_blank(self) -> bool:
        """A blank item is no item, so only the cells of a row can be absent."""
        return self.is_cell and self.field.may_be_absent and not self.field.path.endswith("[]")

    @property
    def is_blank(self) -> bool:
        raise NotImplementedError

    @property
    def parts(self) -> list["Control"]:
        return []

    def walk(self) -> list["Control"]:
        found = [self]
        for part in self.parts:
            found += part.walk()
        return found

    def at(self, location: Location) -> "Control":
        """The control for a place in the value that `read` gave."""
        return self._at(self.layout.place(self.value, location) if self.layout else location)

    def _at(self, location: Location) -> "Control":
        return self

    def read(self) -> Entry | None:
        """None when something here is wrong or untouched; the `error`s then say what."""
        pick, candidates = self.pick, self.candidates
        for number, entry in enumerate(candidates):
            if pick == str(number):
                return entry
        if State.ABSENT in (self.state, pick):
            return Entry(State.ABSENT)
        if candidates and not pick and (self.is_blank or self.parts):
            return self._refuse(_("Choose one."))
        if not self.is_blank:
            return self._from_layout(self._read_inputs())
        return Entry(State.ABSENT) if self.is_cell else self._refuse(self._untouched())

    def _read_inputs(self) -> Entry | None:
        raise NotImplementedError

    def _from_layout(self, entry: Entry | None) -> Entry | None:
        if not (entry and self.layout):
            return entry
        try:
            entry = self.layout.read(entry)
        except InputError as error:
            return self._refuse(str(error))
        self.value = entry.value
        return entry

    def _untouched(self) -> str:
        is_part = "-" in self.name
        if self.candidates or (is_part and not self.field.may_be_absent):
            return _("Give a value.")
        return _("Give a value, or choose Absent.")

    def _refuse(self, message: str) -> Entry | None:
        self.error = message
        return None


class TextControl(Control):
    template = "annotation/controls/text.html"
    # When the text can be read two ways: a spelling of each reading that allows only one.
    readings: tuple[str, ...] = ()

    def walk(self) -> list[Control]:
        return [self]

    @property
    def text(self) -> str:
        return self.form_data.text(self.name)

    @property
    def evidence(self) -> str:
        return self.form_data.text(f"{self.name}.evidence")

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    @property
    def expects(self) -> str:
        """What a click in the document and the completions should look for."""
        field = self.field
        if field.kind in (Kind.INTEGER, Kind.NUMBER) or field.compare == "amount":
            return "number"
        if field.compare == "date" or field.format == "date":
            return "date"
        if field.kind is Kind.JSON and not input_text.is_plain(field):
            return "json"
        return "option" if field.kind is Kind.ENUM else "text"

    @property
    def sketches(self) -> list[str]:
        return sketches(self.field) if self.expects == "json" else []

    @property
    def suggestions(self) -> str:
        listed = self.field.options or self.field.catalogue
        return dumps([input_text.spell(self.field, value) for value in listed]) if listed else ""

    def _read_inputs(self) -> Entry | None:
        text = self.text.strip()
        try:
            value = input_text.read(self.field, text)
        except TwoReadingsError as error:
            self.readings = tuple(input_text.spell(self.field, value) for value in error.readings)
            return self._refuse(f"{error}. " + _("Which is it?"))
        except InputError as error:
            return self._refuse(str(error))
        self.echo = input_text.echo(self.field, text, value)
        return Entry.of(value, self._evidence_for(text, value))

    def _evidence_for(self, text: str, value: Json) -> tuple[Span, ...]:
        if not (spans := self.form_data.spans(self.name)):
            return ()
        quote = " ".join([self.form_data.document[span.start : span.end] for span in spans])
        if quote == text or spans[0].box or (self.form_data.is_scan and is_misread(quote, text)):
            return tuple(spans)
        if supports(self.field, quote, value, self.form_data.given_for.get(spans[0], [])):
            return tuple(spans)
        self.has_left_its_evidence = True
        return ()


class ChoiceControl(TextControl):
    template = "annotation/controls/choice.html"

    @property
    def options(self) -> list[tuple[str, str]]:
        if self.field.kind is Kind.BOOLEAN:
            return [("true", _("Yes")), ("false", _("No"))]
        return [(input_text.spell(self.field, o), display(o)) for o in self.field.options]

    @property
    def are_digits(self) -> bool:
        """Then each option is its own key: on a scale from 0, the key 3 must not give 2."""
        return all(len(value) == 1 and value.isdigit() for value, _label in self.options)

    def _untouched(self) -> str:
        return _("Choose one, or choose Absent.")


class ObjectControl(Control):
    template = "annotation/controls/object.html"

    @cached_property
    def parts(self) -> list[Control]:
        are_cells = self.is_cell or self.layout is not None
        return [
            control_for(member, f"{self.name}-{number}", self.form_data, is_cell=are_cells)
            for number, member in enumerate(self.form.scored_children)
        ]

    @property
    def is_blank(self) -> bool:
        return all(
            part.is_blank and not part.candidates and (part.is_cell or not part.state)
            for part in self.parts
        )

    def _at(self, location: Location) -> Control:
        inside = (part for part in self.parts if (part.field.name,) == location[:1])
        return next((part.at(location[1:]) for part in inside), self)

    def _read_inputs(self) -> Entry | None:
        read = [(part.field, part.read()) for part in self.parts]
        value: dict[str, Json] = {}
        evidence: list[Span] = []
        for member, entry in read:
            if entry is None:
                return None
            value |= {member.name: entry.value} if entry.state is State.VALUE else absence(member)
            evidence += _within(member.name, entry)
        return Entry(State.VALUE, value, "", tuple(evidence))


@dataclass
class Row:
    key: str
    control: Control

    @property
    def cells(self) -> list[Control]:
        return self.control.parts if isinstance(self.control, ObjectControl) else [self.control]

    @property
    def room(self) -> int:
        """In columns. A list takes about three."""
        return sum(3 if isinstance(cell, ListControl) else 1 for cell in self.cells)

    @property
    def has_columns(self) -> bool:
        return isinstance(self.control, ObjectControl)

    @property
    def is_contested(self) -> bool:
        return self.control.name in self.control.form_data.contested_rows

    @property
    def keep(self) -> str:
        return self.control.form_data.text(f"{self.control.name}.keep")

    @property
    def is_left_out(self) -> bool:
        return self.keep == "no" or (self.control.is_blank and not self.control.candidates)


class ListControl(Control):
    template = "annotation/controls/list.html"
    # Until then, nothing in its rows has a remark.
    is_read = False

    @cached_property
    def rows(self) -> list[Row]:
        return [self._row(key) for key in self.form_data.row_keys(self.name) or ["0"]]

    @property
    def blank_row(self) -> Row:
        """The page copies this to add a row, putting a fresh key in place of this one."""
        return self._row(f"__{self.name.count('-')}__")

    @cached_property
    def parts(self) -> list[Control]:
        return [row.control for row in self.rows]

    @property
    def is_blank(self) -> bool:
        return all(row.is_left_out and not row.keep for row in self.rows)

    def _at(self, location: Location) -> Control:
        if location and isinstance(row := location[0], int) and row < len(self._kept):
            return self._kept[row].control.at(location[1:])
        return self

    @cached_property
    def _kept(self) -> list[Row]:
        self.is_read = True
        return [row for row in self.rows if not row.is_left_out]

    def _read_inputs(self) -> Entry | None:
        if any(row.is_contested and not row.keep for row in self._kept):
            return self._refuse(_("Keep or drop each row that only some gave."))
        read = [row.control.read() for row in self._kept]
        items = [entry for entry in read if entry is not None]
        if len(items) < len(read):
            return None
        evidence = (span for row, item in enumerate(items) for span in _within(row, item))
        return Entry.of([item.value for item in items], tuple(evidence))

    def _untouched(self) -> str:
        return _("Fill in a row, or choose Absent.")

    def _row(self, key: str) -> Row:
        item = control_for(self.form.element, f"{self.name}-{key}", self.form_data, is_cell=True)
        return Row(key, item)


def control_for(field: Field, name: str, form_data: FormData, *, is_cell: bool = False) -> Control:
    kind: type[Control] = TextControl
    # JSON that was typed, as earlier drafts hold it, stays in its input.
    layout = layout_of(field, name)
    if layout and form_data.text(name).strip():
        layout = None
    form = layout.form if layout else field
    if form.kind is Kind.OBJECT:
        kind = ObjectControl
    elif form.kind is Kind.LIST:
        kind = ListControl
    elif field.is_choice and len(field.options) <= _MAX_RADIOS:
        kind = ChoiceControl
    return kind(field, name, form_data, is_cell=is_cell, layout=layout)


def _within(step: str | int, entry: Entry) -> list[Span]:
    return [span.within(step) for span in entry.evidence]
