"""Made-up payslips, with people's answers and a model's outputs. A number decides all of each."""

import json
import re
from random import Random

from stdnum.pe.ruc import calc_check_digit

TEXTS, AMOUNTS = ("ruc", "worker", "period"), ("gross", "deductions", "net")
FIELDS = TEXTS + AMOUNTS
ANNOTATORS = "John Doe", "Jane Doe"
CONTRACT = {
    "title": "Payslips",
    "type": "object",
    "properties": {
        "ruc": {"type": "string", "pattern": r"^\d{11}$"},
        "worker": {"type": "string"},
        "period": {"type": "string", "pattern": r"^\d{4}-\d{2}$", "x-compare": "date"},
        **{name: {"type": "number", "minimum": 0, "multipleOf": 0.01} for name in AMOUNTS},
    },
    "required": FIELDS,
    "additionalProperties": False,
    "x-checks": [{"name": "net_adds_up", "assert": "abs(gross - deductions - net) < 0.01"}],
}
# Finds a payslip's number in its text, in Python and in JavaScript.
NUMBER = r"Boleta (\d{7})"

_WORKERS = "JOHN DOE", "JANE DOE", "RICHARD ROE", "MARY MAJOR", "JOHN STILES"
_TEXT = """\
ACME MINERA S.A.C. (empresa inventada)
RUC: {ruc}    nomina@example.org
Boleta {number:07}    Periodo: {period}
Apellidos y nombres: {worker}
Puesto: Auxiliar de almacén    Horas: 192

INGRESOS
  Sueldo del mes             S/ {salary:>10,.2f}
  Horas extra                S/ {overtime:>10,.2f}
  Suma de ingresos           S/ {gross:>10,.2f}
RETENCIONES
  Fondo de pensión           S/ {pension:>10,.2f}
  Adelanto de quincena       S/ {advance:>10,.2f}
  Suma de retenciones        S/ {deductions:>10,.2f}

LÍQUIDO A RECIBIR            S/ {net:>10,.2f}
Abonado en la cuenta 000-000000-00 del Banco Ejemplo.
"""


class Payslip:
    def __init__(self, number):
        draw = Random(number)
        salary, overtime = draw.randrange(120_000, 950_000), draw.randrange(1_000, 60_000)
        pension, advance = salary * 13 // 100, draw.randrange(1_000, 40_000)
        gross, deductions = salary + overtime, pension + advance
        cents = {"salary": salary, "overtime": overtime, "gross": gross, "pension": pension}
        cents |= {"advance": advance, "deductions": deductions, "net": gross - deductions}
        self.number, self.id = number, f"slip-{number:07}"
        self._printed = {name: amount / 100 for name, amount in cents.items()} | {
            "ruc": _impossible_ruc(f"20{number:08}"),
            "worker": draw.choice(_WORKERS),
            "period": f"{draw.randint(2020, 2026)}-{draw.randint(1, 12):02}",
        }
        self.answer = {name: self._printed[name] for name in FIELDS}

    @classmethod
    def shown_in(cls, text):
        found = re.search(NUMBER, text)
        assert found, f"No payslip is shown in: {text[:2000]}"
        return cls(int(found[1]))

    @property
    def text(self):
        return _TEXT.format(number=self.number, **self._printed)

    @property
    def typed(self):
        """The answer as a person types it."""
        return self.answer | {name: f"{self.answer[name]:.2f}" for name in AMOUNTS}

    @property
    def second_answer(self):
        """The same answer, or in a dispute another value for one of the texts."""
        if not is_disputed(self.number):
            return self.answer
        slips = {"ruc": _impossible_ruc(f"10{self.number:08}"), "worker": "ACME MINERA"}
        name = "ruc" if self.number // 10 % 2 else "worker"
        return self.answer | {name: slips[name]}

    @property
    def predicted(self):
        """The values that the model meant, whether or not its output can be read."""
        changes = {
            "another figure of the payslip": {"gross": self._printed["salary"]},
            "a figure that is nowhere": {"net": round(self.answer["net"] + 9, 2)},
            "another name": {"worker": "ACME MINERA S.A.C."},
        }.get(self._mistake, {})
        left_out = "deductions" if self._mistake == "a missing field" else None
        return {name: value for name, value in (self.answer | changes).items() if name != left_out}

    @property
    def output(self):
        text = json.dumps(self.predicted)
        return {
            "cut short": text[:-20],
            "in a code fence": f"```json\n{text}\n```",
        }.get(self._mistake, text)

    @property
    def _mistake(self):
        return _MISTAKES[self.number // 5 % len(_MISTAKES)] if is_wrong(self.number) else None


_MISTAKES = (
    "another figure of the payslip",
    "a figure that is nowhere",
    "another name",
    "a missing field",
    "cut short",
    "in a code fence",
)


def is_disputed(number):
    return number % 10 == 3


def is_wrong(number):
    return number % 5 == 1


def right_among(numbers):
    return sum(not is_wrong(number) for number in numbers)


def _impossible_ruc(digits):
    return digits + str((int(calc_check_digit(digits)) + 1) % 10)
