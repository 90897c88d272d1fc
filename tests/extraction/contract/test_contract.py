from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field

from extraction import Contract, InputError, judge
from tests.support.contracts import TEXT, contract_of, field_of, object_of


class Currency(StrEnum):
    PEN = "PEN"
    EUR = "EUR"


class Party(BaseModel):
    name: str = Field(json_schema_extra={"x-compare": "loose"})


class Invoice(BaseModel):
    seller: Party
    buyer: Party | None
    currency: Currency | None = None
    kind: Literal["invoice"]
    issued: date
    witnesses: list[Party] = []
    extras: dict[str, int] = {}
    code: int | str = 0


class Section(BaseModel):
    model_config = ConfigDict(json_schema_extra={"x-locale": "es-PE"})

    heading: str
    sections: list["Section"] = []


def load(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    return Contract.load(tmp_path / name)


def test_a_pydantic_schema_loads_unchanged():
    contract = Contract.from_schema(Invoice.model_json_schema())

    assert [(f.name, f.kind, f.required, f.nullable) for f in contract.fields] == [
        ("seller", "object", True, False),
        ("buyer", "object", True, True),
        ("currency", "enum", False, True),
        ("kind", "enum", True, False),
        ("issued", "string", True, False),
        ("witnesses", "list", False, False),
        ("extras", "json", False, False),
        ("code", "json", False, False),
    ]
    assert contract.root.children["buyer"].children["name"].compare == "loose"


def test_a_recursive_pydantic_model_keeps_its_root_keywords():
    contract = Contract.from_schema(Section.model_json_schema())

    assert contract.root.conventions.day_first is True
    assert contract.root.children["sections"].item.kind == "json"


def test_a_field_may_refer_to_a_root_that_has_keywords():
    contract = Contract.from_schema(object_of(parent={"$ref": "#"}) | {"x-locale": "es-PE"})

    assert judge(contract, '{"parent": {"parent": 1}}', {}).cause == "wrong_type"


@pytest.mark.parametrize("reference", ["#name", "#/$defs/name", "#/$defs/either/anyOf/0"])
def test_local_references_are_followed(reference):
    definitions = {"name": TEXT | {"$anchor": "name"}, "either": {"anyOf": [TEXT]}}

    contract = Contract.from_schema(object_of(a={"$ref": reference}) | {"$defs": definitions})

    assert contract.fields[0].kind == "string"


def test_a_reference_to_a_file_is_not_fetched(tmp_path):
    (tmp_path / "name.json").write_text('{"type": "string"}')

    with pytest.raises(InputError, match="not a valid JSON Schema"):
        contract_of(a={"$ref": (tmp_path / "name.json").as_uri()})


def test_yaml_keeps_numbers_exact_and_dates_and_no_as_text(tmp_path):
    text = "properties:\n  a: {enum: [no, 2026-09-05]}\n  b: {type: number, x-tolerance: 0.1}\n"

    first, second = load(tmp_path, "contract.yaml", text).fields

    assert first.options == ("no", "2026-09-05")
    assert second.tolerance == Decimal("0.1")


@pytest.mark.parametrize(
    ("draft", "positive"),
    [("04", {"minimum": 0, "exclusiveMinimum": True}), ("07", {"exclusiveMinimum": 0})],
)
def test_an_older_draft_is_read_by_its_own_rules(draft, positive):
    contract = Contract.from_schema(
        object_of(n={"$ref": "#/definitions/n"})
        | {"$schema": f"http://json-schema.org/draft-{draft}/schema#"}
        | {"definitions": {"n": {"type": "number"} | positive}}
    )

    assert contract.fields[0].kind == "number"
    assert [judge(contract, f'{{"n": {n}}}', {}).schema for n in (0, 1)] == [False, True]


def test_keywords_in_one_of_several_types_still_count():
    either = {"anyOf": [{"type": "number"}, TEXT | {"x-compare": "amount"}]}

    assert field_of(either).compare == "amount"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c.json", "", "c.json: the file is empty"),
        ("c.json", '{\n"type": "object",\n}', "c.json, line 3: is not valid JSON"),
        ("c.yaml", "type: object\n  title: [", "c.yaml, line 2: is not valid YAML"),
        ("c.yaml", "a: &a [*a]", "is not valid YAML"),
        ("c.json", "[]", "must be a JSON Schema object"),
        ("c.json", '{"type": "string"}', "the root of a contract"),
        ("c.json", '{"properties": {"a": {"type": "text"}}}', "field properties.a.type"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place_and_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, name, text)
