"""A table's padding, and the other rows of a column, cost no right value."""

from decimal import Decimal
from typing import Literal

import pandas as pd
import polars as pl
import pytest
from pydantic import BaseModel, ConfigDict, create_model

from extraction import evaluate


class Cat(BaseModel):
    model_config = ConfigDict(extra="forbid")
    kind: Literal["cat"]
    lives: int


class Dog(BaseModel):
    model_config = ConfigDict(extra="forbid")
    kind: Literal["dog"]
    breed: str | None


class Price(BaseModel):
    amount: int
    currency: str | None = "USD"


def model_of(kind):
    return create_model("Model", x=(kind, ...))


def rows_of(answers):
    return [{"id": key} | answer for key, answer in answers.items()]


def answers_of(*values):
    return {f"d{number}": {"x": value} for number, value in enumerate(values)}


def assert_same(model, answers, table):
    """As outputs and as references. Returns the notices of each."""
    reports = evaluate(model, answers, table), evaluate(model, table, answers)
    for report in reports:
        assert report.wrong_values == []
        assert report.to_dict()["end_to_end"]["passed"] == len(answers)
    return [" ".join(report.notices) for report in reports]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    ("kind", "cells", "values"),
    [
        (Decimal, ["1.459", "2,5", "3,5"], [1.459, 2.5, 3.5]),
        (int | str, ["12.10", "true"], ["12.10", "true"]),
    ],
)
def test_text_that_meets_the_contract_is_kept(frame, kind, cells, values):
    assert_same(model_of(kind), answers_of(*values), frame(rows_of(answers_of(*cells))))


@pytest.mark.parametrize(
    ("cells", "values", "notice"),
    [
        (["1.459", "2,5"], [1.459, 2.5], "was read with a decimal point"),
        (["1.459", "2,5", "3,5"], [1459, 2.5, 3.5], "was read as 1234"),
    ],
)
def test_a_decimal_in_csv_follows_most_of_its_column_and_says_so(tmp_path, cells, values, notice):
    pd.DataFrame(rows_of(answers_of(*cells))).to_csv(tmp_path / "t.csv", index=False)

    for notices in assert_same(model_of(Decimal), answers_of(*values), tmp_path / "t.csv"):
        assert notice in notices


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (dict[str, float], [{"vat": 1.5}, {"gst": 2.0}, {}]),
        (list[dict[str, int]], [[{"a": 1}, {"b": 2}]]),
        (dict[str, dict[str, int]], [{"a": {"b": 1}}, {"a": {"c": 1}, "d": {"e": 2}}]),
        (Cat | Dog, [{"kind": "cat", "lives": 9}, {"kind": "dog", "breed": None}]),
        (list[Price], [[{"amount": 1, "currency": "EUR"}, {"amount": 2}]]),
    ],
)
def test_a_structs_padding_is_no_value(tmp_path, kind, values):
    answers = answers_of(*values)
    pd.DataFrame(rows_of(answers)).to_parquet(tmp_path / "t.parquet")

    assert_same(model_of(kind), answers, tmp_path / "t.parquet")
    assert_same(model_of(kind), answers, pl.read_parquet(tmp_path / "t.parquet"))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_row_that_leaves_out_a_key_takes_its_default(frame):
    answers = {"a": {"amount": 1, "currency": "EUR"}, "b": {"amount": 2}}

    for notices in assert_same(Price, answers, frame(rows_of(answers))):
        assert "an empty currency was read as its default" in notices


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (dict[str, float], [{"vat": 1.5}, {"gst": 2.0, "v.a.t": 3.5}, {}]),
        (dict[str, Price], [{"a": {"amount": 1, "currency": "EUR"}}, {"b": {"amount": 2}}]),
        (dict, [{"a": {"b": "007"}}, {"c": "1"}]),
        (Cat | Dog, [{"kind": "cat", "lives": 9}, {"kind": "dog", "breed": "pug"}]),
    ],
)
def test_flattened_columns_go_back_into_maps_and_unions(kind, values):
    answers = answers_of(*values)

    assert_same(model_of(kind), answers, pd.json_normalize(rows_of(answers)))


def test_an_undeclared_column_is_scored_where_the_reference_has_it():
    references = {"a": {"x": 1, "z": "Lyon"}, "b": {"x": 2, "z": "Oslo"}, "c": {"x": 3}}
    outputs = {"a": {"x": 1, "z": "Lyon"}, "b": {"x": 2, "z": "Lima"}, "c": {"x": 3, "z": "Lima"}}

    report = evaluate(model_of(int), references, pd.DataFrame(rows_of(outputs)))

    assert [(line["id"], line["got"]) for line in report.wrong_values] == [("b", "Lima")]
    assert "taken as part of the outputs: “z”" in " ".join(report.notices)


def test_an_undeclared_column_does_not_hide_an_error():
    outputs = pd.DataFrame([{"id": "a", "x": None, "error": "timed out", "prompt": "Find x."}])

    assert evaluate(model_of(int), {"a": {"x": 1}}, outputs).to_dict()["errors"] == {"error": 1}


@pytest.mark.parametrize(("key", "as_csv"), [("007", False), ("7", False), ("007", True)])
def test_an_index_of_codes_holds_the_ids(tmp_path, key, as_csv):
    answers = {key: {"x": 1}}
    outputs = pd.DataFrame.from_dict(answers, orient="index")
    if as_csv:
        outputs.to_csv(outputs := tmp_path / "outputs.csv")

    assert evaluate(model_of(int), answers, outputs).to_dict()["end_to_end"]["passed"] == 1
