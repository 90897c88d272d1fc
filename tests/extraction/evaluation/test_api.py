import json
from datetime import date, datetime
from decimal import Decimal
from enum import Enum

import numpy as np
import pandas as pd
import pytest
from pydantic import BaseModel, ConfigDict, Field, computed_field, field_serializer

from extraction import InputError, compare, evaluate, judge
from tests.support.command_line import cotejo_without_django
from tests.support.contracts import object_of, write_lines


class Currency(Enum):
    EUR = "EUR"
    USD = "USD"


class Item(BaseModel):
    name: str
    quantity: int = Field(alias="qty")


class Receipt(BaseModel):
    model_config = ConfigDict(extra="forbid")

    shop: str = Field(validation_alias="shopName", serialization_alias="shop_name")
    day: date | None = None
    total: Decimal
    currency: Currency = Currency.EUR
    items: list[Item] = []
    note: str = None

    @computed_field
    def count(self) -> int:
        return len(self.items)

    @field_serializer("day")
    def _as_printed(self, day):
        return day and day.strftime("%d/%m/%y")


ANSWER = {
    "shopName": "ACME",
    "day": "2026-03-04",
    "total": 1.459,
    "currency": "USD",
    "items": [{"name": "Bolt", "qty": 2}],
}
RECEIPT = Receipt.model_validate(ANSWER)


@pytest.mark.parametrize(
    "answer",
    [
        RECEIPT,
        ANSWER | {"items": RECEIPT.items, "currency": Currency.USD, "total": Decimal("1.459")},
        ANSWER | {"total": np.float32(1.459), "day": np.datetime64("2026-03-04")},
        ANSWER | {"items": np.array([{"name": np.str_("Bolt"), "qty": np.int64(2)}])},
        *(ANSWER | {"note": blank} for blank in (np.nan, pd.NA, pd.NaT, np.datetime64("NaT", "s"))),
    ],
)
def test_python_values_are_the_answer_that_they_stand_for(answer):
    text = json.dumps(ANSWER)
    assert judge(Receipt, answer, ANSWER).passed
    assert judge(Receipt, text, answer).passed
    assert not judge(Receipt, answer, ANSWER | {"total": 1459}).passed
    for references, outputs in (
        ({1: answer}, {"1": text}),
        ({np.int64(1): ANSWER}, {1.0: answer}),
        ([{"id": 1, "answer": answer}], [{"id": np.int64(1), "output": answer}]),
    ):
        assert evaluate(Receipt, references, outputs).to_dict()["end_to_end"]["passed"] == 1


def test_a_field_that_no_reference_sets_is_absent_and_not_unlabelled():
    reference = Receipt(shopName="ACME", total=3)
    output = reference.model_copy(update={"day": date(2026, 3, 4)})
    (wrong,) = evaluate(Receipt, {1: reference}, {1: output}).wrong_values
    assert (wrong["path"], wrong["expected"], wrong["got"]) == ("day", None, "2026-03-04")


def test_a_decimal_is_text_where_the_contract_asks_for_text():
    class Bill(BaseModel):
        total: Decimal

    bill = Bill(total="1.50")
    for schema in Bill.model_json_schema(mode="serialization"), object_of(total={"type": "string"}):
        assert judge(schema, bill, bill).passed


def test_a_time_keeps_its_midnight_where_the_contract_asks_for_one():
    class Visit(BaseModel):
        at: datetime

    frame = pd.DataFrame({"id": [1], "at": pd.to_datetime(["2026-03-04"])})
    report = evaluate(Visit, {1: Visit(at="2026-03-04T00:00:00")}, frame)
    assert report.to_dict()["end_to_end"]["passed"] == 1


def test_an_output_that_json_cannot_hold_gets_a_verdict():
    references = dict.fromkeys("abc", RECEIPT)
    by_id = {"a": TimeoutError(), "b": ANSWER | {"total": np.inf}, "c": ANSWER | {"note": object()}}
    for outputs in by_id, [{"id": key, "output": value} for key, value in by_id.items()]:
        assert evaluate(Receipt, references, outputs).to_dict()["errors"] == {"malformed": 3}


def test_documents_give_texts_and_families():
    outputs = {"a": ANSWER | {"shopName": "Doe"}}
    for documents in {"a": "ACME sold to Doe"}, [{"id": "a", "text": "ACME sold to Doe"}]:
        found = evaluate(Receipt, {"a": RECEIPT}, outputs, documents).to_dict()
        assert found["errors"] == {"wrong_role": 1}
    frame = pd.DataFrame({"id": ["a"], "text": ["ACME"], "family": ["short"]})
    assert list(evaluate(Receipt, {"a": RECEIPT}, outputs, frame).to_dict()["families"]) == [
        "short"
    ]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "contract.json").write_text(json.dumps(Receipt.model_json_schema()))
    write_lines(tmp_path / "gold.jsonl", *({"id": key, "answer": ANSWER} for key in "ab"))
    write_lines(tmp_path / "other.jsonl", {"id": "a.pdf", "output": "{}"})
    return "--contract", tmp_path / "contract.json", "--references", tmp_path / "gold.jsonl"


def test_the_library_gives_what_the_commands_print(files, tmp_path):
    references = dict.fromkeys("ab", RECEIPT)
    first, second = {"a": ANSWER, "b": ANSWER | {"total": 2.5}}, {"a": "No.", "b": ANSWER}
    paths = tmp_path / "first.json", tmp_path / "second.json"
    for path, outputs in zip(paths, (first, second), strict=True):
        path.write_text(json.dumps(outputs))

    checked = cotejo_without_django("check", *files, "--outputs", paths[0], "--json")
    compared = cotejo_without_django("compare", *files, *paths, "--json")

    assert evaluate(Receipt, references, first).to_dict() == json.loads(checked.stdout)
    assert compare(Receipt, references, first, second).to_dict() == json.loads(compared.stdout)


def test_outputs_that_share_no_id_are_an_error(files, tmp_path):
    other, verdicts = tmp_path / "other.jsonl", tmp_path / "verdicts.jsonl"
    for result in (
        cotejo_without_django("check", *files, "--outputs", other, "--verdicts", verdicts),
        cotejo_without_django("compare", *files, other, other),
    ):
        assert (result.returncode, result.stdout) == (2, "")
        assert "“a.pdf”, and the references such as “a”" in result.stderr
    assert not verdicts.exists()
    with pytest.raises(InputError, match=r"outputs_b: .*“b”.*“a”"):
        compare(Receipt, {"a": RECEIPT}, {"a": RECEIPT}, {"b": RECEIPT})


@pytest.mark.parametrize(
    ("contract", "references", "said"),
    [
        (RECEIPT, {}, "not Receipt"),
        (Receipt, RECEIPT, "references: must be a path, a list of lines"),
        (Receipt, [RECEIPT], "references: is a list with no ids"),
        (Receipt, [ANSWER], "references, item 1, field id: is missing"),
        (Receipt, pd.DataFrame([ANSWER]), "has no column “id”"),
        (Receipt, {"a": ANSWER | {"note": object()}}, "references, id “a”: is not valid JSON"),
    ],
)
def test_bad_input_is_named(contract, references, said):
    with pytest.raises(InputError, match=said):
        evaluate(contract, references, {"a": ANSWER})


def test_a_field_that_no_reference_has_is_scored_as_judge_does_once_one_gives_it_as_null():
    schema = object_of(shop={"type": "string"}, tip={"type": "number"})
    references = {"a": {"shop": "ACME"}, "b": {"shop": "ACME"}}
    outputs = references | {"a": {"shop": "ACME", "tip": 5}}

    unlabelled = evaluate(schema, references, outputs)
    labelled = evaluate(schema, references | {"b": {"shop": "ACME", "tip": None}}, outputs)

    assert "tip is unlabelled in 2 of 2" in str(unlabelled)
    assert "give the field as null" in str(unlabelled)
    assert "give the field as null" not in str(labelled)
    wrong = {line["path"]: line["cause"] for line in labelled.wrong_values}
    assert wrong == judge(schema, outputs["a"], references["a"]).fields == {"tip": "wrong_value"}
