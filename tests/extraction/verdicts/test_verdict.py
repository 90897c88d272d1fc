import json
from datetime import date

import pytest

from extraction import Contract, InputError, judge
from extraction.files.lines import OutputLine
from extraction.verdicts.assessment import assess
from tests.support.contracts import (
    CASES,
    NUMBER,
    TEXT,
    case_contract,
    contract_of,
    list_of,
    object_of,
    read_lines,
)

ORDER = case_contract("order")


def test_a_verdict_is_a_plain_dictionary():
    assert judge(ORDER, '{"number": 2}', {"number": 1}, document="Order 1 of 2").to_dict() == {
        "syntax": True,
        "schema": True,
        "fidelity": False,
        "cause": "wrong_role",
        "fields": {"number": "wrong_role"},
        "failed_checks": [],
        "explanation": (
            "number is 2, which plays another part in the document; the reference has 1."
        ),
    }


def test_a_reference_may_hold_floats_and_dates():
    contract = contract_of(price=NUMBER, day=TEXT)
    reference = {"price": 548.55, "day": date(2026, 9, 5)}

    assert judge(contract, '{"price": 548.55, "day": "2026-09-05"}', reference).passed


@pytest.mark.parametrize("reference", [{"weight": float("inf")}, {"route": object()}, ["a"]])
def test_a_reference_that_is_not_json_is_refused(reference):
    with pytest.raises(InputError, match="reference"):
        judge(ORDER, "{}", reference)


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (None, "empty"),
        ({"number": 1}, None),
        (b'{"number": 1}', None),
        (b'{"remark": "\xff"}', "malformed"),
        ({"number": float("inf")}, "malformed"),
        ({"number": object}, "malformed"),
    ],
)
def test_an_output_of_any_type_gets_a_verdict(output, cause):
    assert judge(ORDER, output, {"number": 1}).cause == cause


@pytest.mark.parametrize(
    "schema", [{"required": ["a"]}, object_of(a={}), object_of(a={"x-compare": "fuzzy"})]
)
@pytest.mark.parametrize(
    ("opening", "closing", "times"),
    [("[", "]", 63), ("[0, ", "]", 63), ('{"a": ', "}", 63), ('[0, {"a": ', "}]", 31)],
)
def test_the_deepest_output_that_parses_is_compared(schema, opening, closing, times):
    contract = Contract.from_schema(schema)
    one, two = (f'{{"a": {opening * times}{leaf}{closing * times}}}' for leaf in (1, 2))

    assert judge(contract, one, json.loads(one)).fidelity is True
    assert judge(contract, one, json.loads(two)).fidelity is False
    assert judge(contract, one, {}).fidelity is False
    assert judge(contract, f'{{"b": [{one}]}}', {}).cause == "malformed"


@pytest.mark.parametrize("number", ["1e999", "1e-999", "9" * 999], ids=["large", "small", "long"])
def test_an_extreme_number_gets_a_verdict(number):
    contract = contract_of(a=NUMBER | {"maximum": 5, "multipleOf": 0.01})

    assert judge(contract, f'{{"a": {number}}}', {"a": 1}).cause == "constraint"


@pytest.mark.parametrize("unit", ["ñandú, ", "\u0301\u0323"])
def test_a_very_long_value_gets_a_verdict(unit):
    output = json.dumps({"address": unit * 30_000})

    assert judge(ORDER, output, {"address": "Lima"}, document="Lima").cause == "not_in_document"


def test_a_very_long_list_is_compared_in_any_order():
    tags = [f"tag {n}" for n in range(20_000)]

    assert judge(
        contract_of(tags=list_of(TEXT)), json.dumps({"tags": tags[::-1]}), {"tags": tags}
    ).passed


@pytest.mark.parametrize("repair", [False, True], ids=["strict", "repair"])
@pytest.mark.parametrize("case", read_lines(CASES / "verdicts.jsonl"), ids=lambda c: c["name"])
def test_each_case_gets_its_verdict(case, repair):
    reply = case["line"] and OutputLine(id="1", **case["line"]).reply
    expected = case.get("expect_with_repair", case["expect"]) if repair else case["expect"]

    verdict = assess(
        case_contract(case["contract"]),
        reply,
        case["reference"],
        document=case["document"],
        repair=repair,
    ).verdict

    assert {key: verdict.to_dict()[key] for key in expected} == expected
