"""Each line of values.jsonl is one comparison, with the verdict that it must get."""

import json

import pytest

from extraction import Contract, judge
from tests.support.contracts import CASES

LINES = (CASES / "values.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["name"])
def test_a_value_gets_its_verdict(case):
    contract, output = Contract.from_schema(case["contract"]), json.dumps(case["output"])
    verdict = judge(contract, output, case["reference"], document=case.get("document")).to_dict()
    assert {key: verdict[key] for key in case["expect"]} == case["expect"]
