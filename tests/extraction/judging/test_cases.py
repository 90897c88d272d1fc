import pytest

from extraction.files.lines import OutputLine
from extraction.verdicts.assessment import assess
from tests.extraction.making import CASES, case_contract, read_lines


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
