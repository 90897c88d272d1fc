"""Made-up invoices of 30 fields and a table of about 20 rows. A number decides all of each."""

import json
from random import Random

from tests.benchmarks.speed.payslips import ANNOTATORS

_WRONG_SHARE = 0.1
_WORDS = "acme", "globex", "initech", "umbrella", "hooli", "example", "sample", "dummy", "mock"
_TYPES = {
    "text": {"type": "string"},
    "amount": {"type": "number"},
    "date": {"type": "string", "x-compare": "date"},
    "choice": {"enum": _WORDS},
    "remark": {"type": ["string", "null"]},
}
_FIELDS = {f"{kind}_{n}": kind for n in range(1, 7) for kind in _TYPES}
_COLUMNS = {"item": "text", "unit": "choice", "price": "amount", "sum": "amount"}
DISPUTED_FIELD = "text_1"


def _object(kinds, **more):
    properties = {name: _TYPES[kind] for name, kind in kinds.items()} | more
    return {"type": "object", "properties": properties, "required": list(properties)}


CONTRACT = {"title": "Invoices"} | _object(
    _FIELDS, rows={"type": "array", "items": _object(_COLUMNS)}
)


class Invoice:
    def __init__(self, number):
        draw = Random(number)
        self.number, self.id = number, f"slip-{number:07}"
        self._fields = _values(_FIELDS, draw)
        self._rows = [_values(_COLUMNS, draw) for _ in range(draw.randint(15, 25))]
        self.answer = self._fields | {"rows": self._rows}

    @property
    def document(self):
        fields = (f"{name}: {value}" for name, value in self._fields.items() if value)
        rows = ("   ".join(map(str, row.values())) for row in self._rows)
        text = "\n".join([f"Invoice {self.number}", *fields, *rows])
        return {"id": self.id, "text": text, "group": f"Vendor {self.number // 4}"}

    @property
    def annotations(self):
        other = {DISPUTED_FIELD: "John Doe"} if is_disputed(self.number) else {}
        answers = zip(ANNOTATORS, (self.answer, self.answer | other), strict=True)
        return [{"id": self.id, "annotator": name, "answer": answer} for name, answer in answers]

    def output(self, run):
        """Each value is drawn again with a chance of one in ten, so no two verdicts are alike."""
        draw = Random(f"{run} {self.number}")

        def read(values, kinds):
            wrong = {name: kind for name, kind in kinds.items() if draw.random() < _WRONG_SHARE}
            return values | _values(wrong, draw)

        rows = [read(row, _COLUMNS) for row in self._rows]
        return {"id": self.id, "output": json.dumps(read(self._fields, _FIELDS) | {"rows": rows})}


def is_disputed(number):
    return number % 50 == 3


def _values(kinds, draw):
    return {name: _value(kind, draw) for name, kind in kinds.items()}


def _value(kind, draw):
    if kind == "amount":
        return draw.randrange(100, 1_000_000) / 100
    if kind == "date":
        return f"{draw.randint(2020, 2026)}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
    if kind == "choice":
        return draw.choice(_WORDS)
    if kind == "remark" and draw.random() < 0.3:
        return None
    return f"{draw.choice(_WORDS)} {draw.choice(_WORDS)} {draw.randrange(1000)}"
