"""Each line of values.jsonl is one comparison, with the verdict that it must get."""

import json

import pytest

from extraction import Contract, judge
from tests.support.contracts import CASES

FAILING = {
    "one instant in two spellings",
    "a typographic apostrophe",
    "characters that cannot be seen",
    "full-width letters",
    "loose keeps a sign",
    "loose keeps a decimal mark",
    "a French first of the month",
    "a German short month",
    "an Italian month, with no locale",
    "a Japanese date",
    "a two-digit year of birth",
    "a currency with three decimals",
    "rupiah",
    "yen",
    "a dash for no cents",
    "an item given twice",
    "a lost sign",
    "the right date in another format",
    "empty text for nothing",
}


def cases():
    for case in map(json.loads, (CASES / "values.jsonl").read_text("utf-8").splitlines()):
        marks = [pytest.mark.xfail(strict=True)] * (case["name"] in FAILING)
        yield pytest.param(case, id=case["name"], marks=marks)


@pytest.mark.parametrize("case", list(cases()))
def test_a_value_gets_its_verdict(case):
    contract, output = Contract.from_schema(case["contract"]), json.dumps(case["output"])
    verdict = judge(contract, output, case["reference"], document=case.get("document")).to_dict()
    assert {key: verdict[key] for key in case["expect"]} == case["expect"]
