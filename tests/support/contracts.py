"""Small contracts and files for tests."""

import json
from pathlib import Path

from hypothesis import HealthCheck, settings

from extraction import Contract, jsontext, judge
from extraction.verdicts.assessment import assess
from extraction.verdicts.syntax import Reply

CASES = Path(__file__).parents[1] / "cases"
TEXT = {"type": "string"}
NUMBER = {"type": "number"}

# The same examples on every run, and no verdict that depends on the machine's speed.
quick = settings(
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def object_of(**properties):
    return {"type": "object", "properties": properties}


def list_of(item):
    return {"type": "array", "items": item}


def contract_of(**properties):
    return Contract.from_schema(object_of(**properties))


def field_of(schema, locale=None):
    root = {"x-locale": locale} if locale else {}
    return Contract.from_schema(object_of(value=schema) | root).root.children["value"]


def case_contract(name):
    return Contract.load(CASES / "contracts" / f"{name}.json")


def assessed(contract, output, reference, document=None, **options):
    text = output if isinstance(output, str | None) else json.dumps(output)
    expected = jsontext.from_python(reference)
    return assess(contract, Reply(text), expected, document=document, **{"repair": False} | options)


def outcomes(contract, output, reference, document="ACME order."):
    verdict = judge(contract, json.dumps(output), reference, document=document)
    assert verdict.schema, verdict
    return verdict.fields


def read_lines(path):
    return [jsontext.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def write_lines(path, *lines):
    texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
    path.write_text("".join(f"{text}\n" for text in texts), "utf-8")
    return path
