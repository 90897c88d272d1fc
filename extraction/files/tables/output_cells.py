"""A row with a column for each field, as the output that the model gave."""

from collections import Counter
from collections.abc import Callable

from extraction import jsontext
from extraction.contract.contract import Contract
from extraction.contract.fields import Field, Kind
from extraction.conversion import TwoReadingsError, convert
from extraction.errors import InputError
from extraction.files.findings import Findings
from extraction.files.tables.cell_values import json_or_text
from extraction.files.tables.cells import Cell, Unreadable, plain
from extraction.files.tables.nesting import Blanks
from extraction.jsontext import Json, display
from extraction.language import _

# What a table has to respell. An option or a text is judged as the model spelt it.
_TYPED = Kind.INTEGER, Kind.NUMBER, Kind.BOOLEAN
_DATED = "date", "date-time"


class OutputCells:
    """Nothing in a cell is a fault: what does not fit its field is left for the verdict."""

    def __init__(self, contract: Contract, findings: Findings, blanks: Blanks) -> None:
        self._contract, self._findings, self._blanks = contract, findings, blanks
        self._converted: Counter[str] = Counter()

    def reader(self, field: Field | None, read: Callable[[Cell], Json]) -> Callable[[Cell], Json]:
        is_typed = field is not None and (field.kind in _TYPED or field.format in _DATED)

        def value(cell: Cell) -> Json:
            try:
                found = read(cell)
            except InputError:
                return cell.cause if isinstance(cell, Unreadable) else display(plain(cell))
            return self._typed(field, found) if field and is_typed else found

        return value

    def line(self, keys: dict[str, Json], fields: dict[str, Json]) -> dict[str, Json]:
        asked = (self._contract.root.children or fields).keys() - {"id"}
        is_empty = all(fields.get(name) is None for name in asked)
        if is_empty and (keys.get("error") or keys.get("refusal")):
            return keys | {"output": None}
        answer = self._blanks.removed(self._contract.root, fields)
        return keys | {"output": jsontext.dumps(self._contract.as_output(answer))}

    def add_notices(self) -> None:
        notice = _("Outputs' values of %(field)s converted to the contract's type: %(count)d.")
        for path, count in self._converted.items():
            self._findings.notice(notice % {"field": path, "count": count})

    def _typed(self, field: Field, value: Json) -> Json:
        if isinstance(value, dict | list):
            return value
        try:
            typed = convert(field, value)
        except TwoReadingsError:
            typed = json_or_text(value) if isinstance(value, str) else value
            if typed is not value:
                notice = _("Outputs such as 1.234 in %(field)s were read with a decimal point.")
                self._findings.notice(notice % {"field": field.path})
            return typed
        if typed is not None and typed != value and field.kind is not Kind.BOOLEAN:
            self._converted[field.path] += 1
        return typed
