"""Values of Pydantic's types get the right score and the true cause."""

from decimal import Decimal

import pytest
from pydantic import SecretBytes, SecretStr, create_model

from extraction import InputError, evaluate, judge
from tests.support.contracts import object_of


def scored(kind, reference, output):
    model = create_model("Model", x=(kind, ...))
    return evaluate(model, {"a": {"x": reference}}, {"a": {"x": output}})


def wrong(report):
    return [(value["expected"], value["got"], value["cause"]) for value in report.wrong_values]


@pytest.mark.parametrize(
    ("reference", "output", "cause"),
    [
        ("1.459", 1459, "wrong_value"),
        (1459, "1.459", "wrong_value"),
        ("1.459", -1459, "wrong_value"),
        ("1.459", "-1.459", "wrong_sign"),
    ],
)
def test_a_decimals_point_is_a_point_in_its_cause(reference, output, cause):
    assert wrong(scored(Decimal, reference, output)) == [(reference, output, cause)]


@pytest.mark.parametrize("kind", [list[list[str]], list[list[str] | str], list[list[str] | None]])
def test_a_list_of_lists_is_compared_cell_by_cell(kind):
    reference = [["bolt", "12", "4.50"], ["nut", "12", "0.10"]]
    report = scored(kind, reference, [["nut", "12", "0.20"], ["bolt", "12", "4.60"]])

    assert wrong(report) == [("4.50", "4.60", "wrong_value"), ("0.10", "0.20", "wrong_value")]
    assert [report.to_dict()["recall"][key] for key in ("passed", "of")] == [4, 6]


@pytest.mark.parametrize(
    ("reference", "output"),
    [
        ("Doe Ltd", "Doe Limited"),
        ("Acme Corp", "Acme Corporation of Delaware, Inc."),
        ("Doe Manufacturing Company", "Doe Mfg. Co."),
        ("JD Inc.", "John Doe Inc."),
    ],
)
def test_an_abbreviated_item_is_one_wrong_value(reference, output):
    assert wrong(scored(list[str], [reference], [output])) == [(reference, output, "wrong_value")]


@pytest.mark.parametrize(
    ("reference", "output"), [("Acme Corp", "Bolt Corporation"), ("John Doe", "Jane Doe")]
)
def test_items_that_only_share_a_word_are_two(reference, output):
    assert wrong(scored(list[str], [reference], [output]))[0] == (reference, None, "omitted")


@pytest.mark.parametrize("kind", [SecretStr, SecretBytes])
def test_a_secret_is_compared_by_its_value(kind):
    model = create_model("Model", x=(kind, ...))

    assert judge(model, model(x="one"), model(x="one")).passed
    assert not judge(model, model(x="two"), model(x="one")).passed


@pytest.mark.parametrize("null", [{"type": "null"}, {"const": None}, {"enum": [None]}])
@pytest.mark.parametrize("types", [["integer"], ["integer", "boolean"]])
def test_a_union_is_explained_by_the_types_that_hold_a_value(null, types):
    contract = object_of(x={"anyOf": [null, *({"type": name} for name in types)]})
    verdict = judge(contract, {"x": "5"}, {"x": 5})

    assert verdict.cause == "wrong_type"
    assert f'"5" is not of type {", ".join(types)})' in verdict.explanation


@pytest.mark.parametrize(
    ("kind", "reference", "output"),
    [(float, "7.5", 7.5), (bool, "yes", True), (list[int], ["1"], [1]), (str, 7, "7")],
)
def test_judge_converts_a_reference_as_evaluate_does(kind, reference, output):
    assert judge(create_model("Model", x=(kind, ...)), {"x": output}, {"x": reference}).passed
    assert scored(kind, reference, output).wrong_values == []


def test_judge_refuses_the_reference_that_evaluate_refuses():
    with pytest.raises(InputError, match=r"reference.*x.*must be a number"):
        judge(create_model("Model", x=(float, ...)), {"x": 1}, {"x": "many"})
    with pytest.raises(InputError, match="must be a number"):
        scored(float, "many", 1)
