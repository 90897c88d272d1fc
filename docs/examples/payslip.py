"""Extract one made-up payslip. With no server set, the model's side is scripted."""

import json
import os
from decimal import Decimal

from extraction import Contract
from extraction.loop import Call, Cut, Script, Server, Step, extract

PAYSLIP = """\
ACME S.A.C.   RUC 20481234567
Trabajador: JOHN DOE\f\
Total bruto        4,302.50
Total descuentos     548.55
Neto a pagar       3,753.95"""

AMOUNT = {"type": "number", "multipleOf": 0.01}
CONTRACT = Contract.from_schema(
    {
        "type": "object",
        "properties": {
            "ruc": {"type": "string", "pattern": r"^\d{11}$"},
            "bruto": AMOUNT,
            "descuentos": AMOUNT,
            "neto": AMOUNT,
        },
        "required": ["ruc", "bruto", "descuentos", "neto"],
        "x-checks": [{"name": "net", "assert": "bruto - descuentos == neto", "on_fail": "retry"}],
    }
)

SCRIPT = Script(
    Call("read_page", {"page": 2}),
    Call("validate_id", {"kind": "pe.ruc", "value": "20481234567"}),
    Cut('{"ruc": "20481234567", "bruto": 4302.50, "descu'),
    '{"ruc": "20481234567", "bruto": 4302.50, "descuentos": 548.55, "neto": 3753.95}',
)


def show(step: Step) -> None:
    if step.result and step.tool:
        print(f"{step.number} {step.tool} {step.sent['arguments']}: {' '.join(step.raw.split())}")
    elif step.result:
        print(f"{step.number} model: {step.result} {step.note}".rstrip())


if url := os.environ.get("COTEJO_MODEL_URL"):
    model = Server(url, os.environ["COTEJO_MODEL"], os.environ.get("COTEJO_MODEL_KEY", ""))
else:
    print("Scripted replies; the tools and the checks are real.")
    model = SCRIPT

outcome = extract(CONTRACT, PAYSLIP, model, on_step=show)
print(f"Stop: {outcome.stop}, after {outcome.model_calls} calls to the model.")
if outcome.stop == "answered":
    answer = json.loads(outcome.output, parse_float=Decimal)
    print("Confirmed: {bruto:,} - {descuentos:,} = {neto:,}".format(**answer))
