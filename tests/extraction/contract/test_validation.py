import json

import pytest

from extraction import Contract, jsontext, judge
from extraction.contract.validation import Validator
from extraction.errors import InputError
from extraction.verdicts.assessment import assess
from extraction.verdicts.syntax import Reply
from tests.support.contracts import NUMBER, TEXT, list_of, object_of
from tests.support.corpora import corpus

ZONELESS = "12:00:00", "12:00:00.52"
OPTIONAL = {"anyOf": [object_of(n=NUMBER) | {"required": ["n"]}, {"type": "null"}]}


@pytest.mark.parametrize(
    ("schema", "output", "cause"),
    [
        (object_of(a=TEXT) | {"required": ["b"]}, {"a": 1}, "missing_field"),
        (object_of(a=list_of(TEXT), b=OPTIONAL), {"a": [1] * 2000, "b": {}}, "missing_field"),
        (object_of(a=TEXT) | {"additionalProperties": False}, {"a": 1, "b": 1}, "extra_field"),
        ({"additionalProperties": False}, {"a": 1}, "extra_field"),
        (object_of(a=False), {"a": 1}, "extra_field"),
        (object_of(a=OPTIONAL), {"a": 5}, "wrong_type"),
        (object_of(a={"minimum": 1}, b=TEXT), {"a": 0, "b": 0}, "wrong_type"),
        (object_of(a=TEXT | {"format": "email"}), {"a": "john.doe"}, "constraint"),
        (object_of(a=TEXT | {"pattern": r"^(a+)+\1$"}), {"a": "a" * 50 + "b"}, "constraint"),
    ],
)
def test_the_schema_cause_is_the_first_that_applies(schema, output, cause):
    assert judge(Contract.from_schema(schema), json.dumps(output), {}).cause == cause


@pytest.fixture(scope="module")
def groups():
    files = sorted(corpus("json-schema-test-suite").rglob("*.json"))
    return [(f.stem, group) for f in files for group in jsontext.loads(f.read_text("utf-8"))]


def test_the_official_suite_passes_except_that_formats_are_asserted_and_need_no_zone(groups):
    differences, total = [], 0
    for name, group in groups:
        validator = Validator(group["schema"])
        for case in group["tests"]:
            total += 1
            if (not validator.violations(case["data"])) != case["valid"]:
                differences.append((name, case["description"]))

    assert total == 1438
    assert [d for d in differences if d[0] != "format" or "only an annotation" not in d[1]] == [
        ("time", "no time offset"),
        ("time", "no time offset with second fraction"),
    ]


def _takes_objects(schema, cases):
    return schema.get("type") == "object" or any(ok and isinstance(d, dict) for d, ok in cases)


def test_every_schema_of_the_suite_serves_as_a_contract_or_a_field(groups):
    judged, refused = 0, []
    for name, group in groups:
        schema = group["schema"]
        cases = [(case["data"], case["valid"]) for case in group["tests"] if name != "format"]
        uses = []
        if isinstance(schema, dict) and _takes_objects(schema, cases):
            uses.append((schema, [case for case in cases if isinstance(case[0], dict)]))
        # References start from the root, so they cannot be moved into a field.
        if "ref" not in jsontext.dumps(schema).lower():
            uses.append((object_of(a=schema), [({"a": data}, valid) for data, valid in cases]))
        for root, answers in uses:
            try:
                contract = Contract.from_schema(root)
            except InputError as error:
                refused.append((root, str(error)))
                # As a stored contract is loaded.
                contract = Contract(root)
            for answer, valid in answers:
                judged += 1
                text = jsontext.dumps(answer)
                # `judge` refuses a reference that breaks the contract.
                verdict = (
                    judge(contract, text, answer)
                    if valid
                    else assess(contract, Reply(text), answer, document=None, repair=False).verdict
                )
                is_zoneless = name == "time" and answer.get("a") in ZONELESS
                assert verdict.passed == (valid or is_zoneless), (name, group["description"])

    assert judged > 1400
    assert len(refused) == 35
    assert all("properties" not in root and "“properties”" in why for root, why in refused)
