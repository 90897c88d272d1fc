"""Schemas as Pydantic, zod, OpenAPI and the model providers write them."""

import json
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal

import pytest
from pydantic import BaseModel, Field, HttpUrl, JsonValue, TypeAdapter, create_model
from pydantic.json_schema import GenerateJsonSchema

from extraction import Contract, InputError, judge
from extraction.conversion import convert
from extraction.files.loaders import load_references
from extraction.files.source import open_source
from extraction.loop import constrained_decoding, prompt
from extraction.verdicts.syntax import Reply
from tests.support.contracts import (
    NUMBER,
    TEXT,
    assessed,
    case_contract,
    contract_of,
    field_of,
    list_of,
    object_of,
    outcomes,
    write_lines,
)

DECIMAL = {"anyOf": [NUMBER, TEXT]}
DECIMAL_TEXT = TEXT | {"pattern": r"^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$"}
SHOP = object_of(shop=TEXT)


class Card(BaseModel):
    kind: Literal["card"]
    holder: str


class Cash(BaseModel):
    kind: Literal["cash"]
    change: Decimal = Decimal(0)


class Section(BaseModel):
    title: str
    sections: list["Section"] = []


class Invoice(BaseModel):
    pay: Annotated[Card | Cash, Field(discriminator="kind")]
    taxes: dict[str, Decimal] = {}
    span: tuple[str, int] | None = None
    names: str | list[str] = ""
    outline: Section | None = None
    at: datetime | time | timedelta | None = None


INVOICE = Contract.from_schema(Invoice.model_json_schema())
CARD = {"pay": {"kind": "card", "holder": "John Doe"}}


def references(tmp_path, contract, *answers):
    lines = ({"id": n, "answer": answer} for n, answer in enumerate(answers))
    with open_source(write_lines(tmp_path / "r.jsonl", *lines)) as source:
        return [found.answer for found in load_references(source, contract, {}).values()]


@pytest.mark.parametrize("mode", ["validation", "serialization"])
@pytest.mark.parametrize("at", ["2026-05-05T14:30:00", time(9), timedelta(-400, 3601.5)])
def test_what_pydantic_dumps_passes_its_own_schema(mode, at):
    invoice = Invoice(pay=Cash(kind="cash"), taxes={"vat": "1.459"}, span=("a", 1), at=at)
    contract = Contract.from_schema(Invoice.model_json_schema(mode=mode))

    assert judge(contract, invoice.model_dump_json(), invoice.model_dump(mode="json")).passed


@pytest.mark.parametrize("locale", [None, "de-DE", "en-US"])
@pytest.mark.parametrize(
    "schema",
    [DECIMAL, {"anyOf": [NUMBER, DECIMAL_TEXT, {"type": "null"}]}, {"type": ["string", "number"]}],
)
@pytest.mark.parametrize("written", [1.459, "1.459", "1.4590"])
def test_a_decimal_has_a_point_in_every_locale(tmp_path, locale, schema, written):
    contract = Contract.from_schema(object_of(v=schema) | ({"x-locale": locale} if locale else {}))

    [reference] = references(tmp_path, contract, {"v": written})

    assert str(reference["v"]) == str(written)
    for output, is_right in [(1.459, True), ("1.459", True), (1459, False), ("1459", False)]:
        assert judge(contract, json.dumps({"v": output}), reference).fidelity is is_right


@pytest.mark.parametrize(
    ("schema", "is_decimal"),
    [
        (DECIMAL_TEXT, True),
        ({"format": "decimal"}, True),
        ({"pattern": r"^-?\d{0,8}(?:\.\d{0,2})?$"}, True),
        ({}, False),
        ({"pattern": r"^\d+\.\d+$"}, False),
        ({"pattern": r"^[-\d.]+$"}, False),
        ({"pattern": r"\d"}, False),
    ],
)
def test_text_is_compared_as_a_number_where_the_schema_shows_a_decimal(schema, is_decimal):
    contract = contract_of(v=TEXT | schema)

    assert judge(contract, '{"v": "2.1"}', {"v": "2.10"}).fidelity is is_decimal
    assert judge(contract, '{"v": "21.0"}', {"v": "2.10"}).fidelity is False


CLOCK = {"pattern": r"^(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?$"}


@pytest.mark.parametrize(
    ("schema", "first", "second", "is_equal"),
    [
        (CLOCK, "09:00", "09:00:00", True),
        (CLOCK, "09:00", "09:00:01", False),
        ({"pattern": r"^[\d:]+$"}, "09:00", "09:00:00", False),
        ({"format": "duration"}, "PT1H", "PT60M", True),
        ({"format": "duration"}, "P2W", "P14D", True),
        ({"format": "duration"}, "P1Y", "P12M", True),
        ({"format": "duration"}, "P1M", "P30D", False),
        ({"format": "duration"}, "P1M", "PT1M", False),
        ({"format": "duration"}, "-PT1H", "PT1H", False),
    ],
)
def test_a_time_or_a_duration_may_be_spelt_otherwise(schema, first, second, is_equal):
    verdict = judge(contract_of(v=TEXT | schema), {"v": first}, {"v": second})

    assert verdict.fidelity is is_equal


@pytest.mark.parametrize(
    ("mapping", "tag"),
    [({}, "Cash"), ({"c": "#/components/schemas/Cash"}, "c"), ({"c": "Cash"}, "c")],
)
@pytest.mark.parametrize("union", ["oneOf", "anyOf"])
def test_a_discriminator_chooses_among_branches_that_overlap(union, mapping, tag):
    def named(name):
        return {"$ref": f"#/components/schemas/{name}"}

    schemas = {
        "Payment": {"type": "object", "properties": {"kind": TEXT}},
        "Card": {"allOf": [named("Payment"), {"properties": {"fee": NUMBER | {"default": 1}}}]},
        "Cash": {"allOf": [named("Payment"), {"properties": {"change": NUMBER | {"default": 0}}}]},
    }
    discriminator = {"propertyName": "kind", "mapping": mapping}
    pay = {union: [named("Card"), named("Cash")], "discriminator": discriminator}
    contract = Contract.from_schema(object_of(pay=pay) | {"components": {"schemas": schemas}})
    reference = {"pay": {"kind": tag, "change": 0}}

    assert judge(contract, {"pay": {"kind": tag}}, reference).passed
    faulty = judge(contract, {"pay": {"kind": tag, "change": "none"}}, reference)
    assert (faulty.cause, "pay.change" in faulty.explanation) == ("wrong_type", True)


def test_an_address_equals_what_pydantic_makes_of_it():
    model = create_model("Model", site=(HttpUrl, ...))

    def passes(written, given):
        return judge(model, json.dumps({"site": given}), model(site=written)).passed

    assert passes("https://example.org", "https://example.org")
    assert not passes("https://example.org/a/", "https://example.org/a")


def test_zeros_in_front_of_a_whole_number_make_it_a_code():
    contract = contract_of(v={"type": ["string", "number"]})

    assert list(outcomes(contract, {"v": 7}, {"v": "007"})) == ["v"]
    assert outcomes(contract, {"v": 7.5}, {"v": "07.50"}) == {}
    assert outcomes(contract, {"v": 0}, {"v": "0"}) == {}


def test_every_part_of_a_maps_value_is_named_by_its_own_key():
    model = create_model("Model", v=(dict[str, Cash | tuple[int, int] | dict[str, list[int]]], ...))

    def answer(n):
        parts = {"a": {"kind": "cash", "change": n}, "b": [0, n], "c": [n, 0], "d": {"e": [n]}}
        return {"v": parts}

    wrong = judge(model, answer(1), answer(2)).fields

    assert list(wrong) == ["v.a.change", "v.b[1]", "v.c[0]", "v.d.e[]"]


class WithPatterns(GenerateJsonSchema):
    def get_decimal_pattern(self, schema):
        return self.build_decimal_pattern(schema)


@pytest.mark.parametrize(("digits", "places"), [(None, None), (5, 2), (2, 2), (3, None), (4, 0)])
def test_each_of_pydantics_patterns_shows_a_decimal(digits, places):
    kind = Annotated[Decimal, Field(max_digits=digits, decimal_places=places)] | None
    schema = TypeAdapter(kind).json_schema(mode="serialization", schema_generator=WithPatterns)

    assert outcomes(contract_of(v=schema), {"v": "0.0"}, {"v": "0.00"}) == {}


@pytest.mark.parametrize("kind", [Any, dict, dict[str, Any], dict[str, Any] | None, JsonValue])
def test_a_part_with_no_schema_is_compared_as_a_map_is(kind):
    model = create_model("Model", v=(kind, ...))
    reference = {"v": {"shop": "ACME", "tags": ["a", "b"], "rows": [{"n": 1}, {"n": 2}]}}
    output = {"v": {"shop": "Acme ", "tags": ["B", "a"], "rows": [{"n": 2}, {"n": 3}]}}

    assert list(judge(model, output, reference).fields) == ["v.rows[].n"]


def test_a_part_with_no_schema_can_still_be_compared_exactly():
    contract = contract_of(v={"x-compare": "exact"})

    wrong = outcomes(contract, {"v": {"a": "x", "b": [1, 2]}}, {"v": {"a": "X", "b": [2, 1]}})

    assert list(wrong) == ["v.a", "v.b[]"]


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("a.b", object_of(b=TEXT)),
        ("a.b", {"type": "object", "additionalProperties": TEXT}),
        ("a.b", {"anyOf": [object_of(b=TEXT), object_of(c=TEXT)]}),
        ("a[].b", list_of(object_of(b=TEXT))),
    ],
)
def test_two_fields_with_one_path_are_refused_unless_already_stored(name, other):
    schema = object_of(rows=list_of(object_of(a=other, **{name: TEXT})))

    with pytest.raises(InputError, match=r"also names a part of “rows\[\].a”") as refusal:
        Contract.from_schema(schema)

    assert Contract(schema).notices == [str(refusal.value)]


@pytest.mark.parametrize("other", [TEXT, object_of(c=TEXT), {"type": ["string", "boolean"]}])
def test_a_full_stop_in_a_name_is_no_fault_in_itself(other):
    contract = Contract.from_schema(object_of(a=other, **{"a.b": TEXT}))

    assert list(outcomes(contract, {"a.b": "x"}, {"a.b": "y"})) == ["a.b"]


def test_only_what_breaks_the_contract_is_converted():
    taxes = field_of({"type": "object", "additionalProperties": NUMBER})
    either = field_of({"anyOf": [object_of(n=NUMBER), object_of(other=TEXT)]})

    assert convert(taxes, {"vat": "2,10"}) == {"vat": Decimal("2.10")}
    assert convert(either, {"n": "12"}) == {"n": "12"}


@pytest.mark.parametrize(
    ("reference", "output", "wrong"),
    [
        ({}, {"pay": {"kind": "card", "holder": "JOHN  DOE"}}, []),
        ({}, {"pay": {"kind": "cash"}}, ["pay.kind", "pay.holder", "pay.change"]),
        ({"pay": {"kind": "cash", "change": "0.00"}}, {"pay": {"kind": "cash"}}, []),
        ({"taxes": {"a": 1, "b": 2}}, {"taxes": {"b": "2.0", "a": 3}}, ["taxes.a"]),
        ({"span": ["p", 1]}, {"span": ["P", 2]}, ["span[1]"]),
        ({"span": ["p", 1]}, {}, ["span[0]", "span[1]"]),
        ({"names": ["a", "b"]}, {"names": ["B", "A"]}, []),
        ({"names": "a"}, {"names": "A"}, []),
        (
            {"outline": {"title": "a", "sections": [{"title": "b", "sections": [{"title": "c"}]}]}},
            {"outline": {"title": "A", "sections": [{"title": "B", "sections": [{"title": "x"}]}]}},
            ["outline.sections[].sections[].title"],
        ),
    ],
)
def test_each_part_has_its_own_comparison_and_path(reference, output, wrong):
    assert list(outcomes(INVOICE, CARD | output, CARD | reference)) == wrong


def test_tuples_in_a_list_pair_as_rows_do():
    contract = contract_of(rows=TypeAdapter(list[tuple[str, int]]).json_schema())

    wrong = outcomes(contract, {"rows": [["b", 2], ["a", 3]]}, {"rows": [["a", 1], ["b", 2]]})

    assert list(wrong) == ["rows[][1]"]


def test_each_part_is_a_value():
    reference = CARD | {"taxes": {"vat": 2}, "span": ["p", 1]}

    values = assessed(INVOICE, reference | {"span": ["p", 2]}, reference).values

    right = dict.fromkeys(["pay.kind", "pay.holder", "taxes.*", "span[0]", "names"], 1)
    assert {path: count.right for path, count in values.items()} == right | {"span[1]": 0}


def test_a_schema_fault_is_named_in_the_branch_that_the_tag_chooses():
    [fault] = INVOICE.validator.violations({"pay": {"kind": "cash", "holder": "a", "change": []}})

    assert (fault.path, fault.cause) == ("pay.change", "wrong_type")


def test_the_deepest_tree_gets_a_verdict():
    def tree(text):
        node = {"kind": "text", "text": text}
        for _level in range(30):
            node = {"kind": "clause", "children": [node, {"kind": "text", "text": "a"}]}
        return {"body": [node]}

    contract = case_contract("pydantic-tree")

    assert outcomes(contract, tree("A"), tree("a")) == {}
    assert len(outcomes(contract, tree("b"), tree("a"))) == 1


def test_a_union_can_be_the_root(tmp_path):
    contract = Contract.from_schema(TypeAdapter(Card | Cash).json_schema())

    [cash, _card] = references(tmp_path, contract, {"kind": "cash"}, CARD["pay"])

    assert [field.name for field in contract.fields] == ["kind", "holder", "change"]
    assert outcomes(contract, {"kind": "cash", "change": "0"}, cash) == {}


def test_a_file_and_judge_agree_on_defaults(tmp_path):
    currency = {"type": ["string", "null"], "default": "EUR"}
    contract = contract_of(currency=currency, tags=list_of(TEXT) | {"default": ["new"]})
    answers = [{}, {"currency": None, "tags": ["new"]}, {"currency": "EUR", "tags": []}]

    for read in (answers, references(tmp_path, contract, *answers)):
        wrong = [list(outcomes(contract, {}, reference)) for reference in read]
        assert wrong == [[], ["currency"], ["tags[]"]]


def test_an_undeclared_key_is_scored_in_every_row_if_the_reference_has_it_in_one():
    contract = contract_of(rows=list_of(object_of(n=NUMBER)))
    output = {"rows": [{"n": 1, "tax": 1, "why": "a"}, {"n": 2, "tax": 2}]}

    wrong = outcomes(contract, output, {"rows": [{"n": 1, "tax": 1}, {"n": 2}]})

    assert list(wrong) == ["rows[].tax"]


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"type": "string", "enum": ["a"], "nullable": True}, None, "b"),
        ({"allOf": [{"$ref": "#/properties/shop"}], "nullable": True}, None, 1),
        ({"oneOf": [TEXT, SHOP], "nullable": True}, None, 1),
        ({"type": "NUMBER", "minimum": 0, "exclusiveMinimum": True}, 1, 0),
        ({"type": "array", "items": [TEXT, {"$ref": "#/properties/v/items/0"}]}, ["", ""], ["", 1]),
        (TEXT | {"format": "date-time"}, "2026-05-05T14:30:00", "2026-02-30T14:30:00"),
        (TEXT | {"format": "time"}, "14:30:00", "25:30:00"),
        (TEXT | {"pattern": r"^[\w-.]{1,255}$"}, "José-1.", "José Doe"),
        (TEXT | {"pattern": r"^[^\W\d]+$"}, "José", "José1"),
    ],
)
def test_other_dialects_are_validated_as_they_mean(schema, valid, invalid):
    contract = contract_of(shop=TEXT, v=schema)

    assert [contract.validator.accepts({"v": v}) for v in (valid, invalid)] == [True, False]


def test_zods_openapi_schema_loads_with_its_fields():
    fields = case_contract("zod-openapi30").root.children

    assert [name for name, field in fields.items() if field.nullable] == [
        *("shop", "n", "kind", "seller", "rows")
    ]
    assert fields["t"].ordered


NAMED = {"name": "receipt", "description": "Copy it."}


@pytest.mark.parametrize(
    "wrapper",
    [
        NAMED | {"strict": True, "schema": SHOP},
        NAMED | {"input_schema": SHOP},
        NAMED | {"type": "function", "parameters": SHOP},
        {"type": "json_schema", "json_schema": NAMED | {"schema": SHOP}},
        {"response_format": {"type": "json_schema", "json_schema": NAMED | {"schema": SHOP}}},
        {"text": {"format": NAMED | {"type": "json_schema", "schema": SHOP}}},
        [{"type": "function", "function": NAMED | {"parameters": SHOP}}],
        {"model": "any", "tools": [NAMED | {"input_schema": SHOP}]},
    ],
)
def test_a_wrapper_gives_its_schema_and_its_description(tmp_path, wrapper):
    root = Contract.load(write_lines(tmp_path / "c.json", wrapper)).root

    assert (list(root.children), root.title, root.description) == (["shop"], *NAMED.values())


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({}, "names no field"),
        ({"type": "object", "properties": {}}, "names no field"),
        ({"shop": "ACME"}, "names no field"),
        ({"shop": TEXT}, "If “shop” is a field"),
        ({"propertis": {"shop": TEXT}}, "Did you mean “properties”"),
        ({"components": {"schemas": {"Shop": SHOP}}}, "a schema inside “components”"),
        ({"tools": [{"input_schema": SHOP}] * 2}, "defines 2 tools"),
        (object_of(v={"anyOf": [SHOP, object_of(a={"x-compar": "text"})]}), "v.a: x-compar is"),
    ],
)
def test_a_new_contract_is_refused_with_its_cause_but_a_stored_one_loads(schema, cause):
    with pytest.raises(InputError, match=cause):
        Contract.from_schema(schema)
    assert assessed(Contract(schema), {"v": {"a": 1}}, {"v": {"a": 1}}).verdict.passed


SECTIONS = Contract.from_schema(TypeAdapter(list[Section]).json_schema())


def test_a_list_at_the_root_is_one_field(tmp_path):
    rows = [{"title": "a"}, {"title": "b"}]

    read = references(tmp_path, SECTIONS, rows, {"items": rows}, [])

    assert read == [{"items": rows}, {"items": rows}, {"items": []}]
    assert outcomes(SECTIONS, rows[::-1], rows) == {}
    assert list(outcomes(SECTIONS, [{"title": "c"}, rows[1]], rows)) == ["items[].title"]
    assert judge(SECTIONS, json.dumps({"items": rows}), rows).cause == "wrong_type"
    assert Contract.from_schema(SECTIONS.schema).list_field == "items"


@pytest.mark.parametrize("items", [[{"title": "a"}], ["a"], [1, 2], [[1]], []])
@pytest.mark.parametrize(
    "wrapping", ["```json\n%s\n```", "As in [1], it is: %s", '<think>Maybe ["b"].</think>%s']
)
def test_repair_finds_a_bare_list(items, wrapping):
    contract, text = Contract.from_schema(list_of({})), wrapping % json.dumps(items)

    assert judge(contract, text, items).cause == "wrapped"
    assert judge(contract, text, items, repair=True).passed


def test_a_model_is_asked_for_the_bare_list():
    assert "one JSON list" in prompt.default_instructions(SECTIONS)
    assert prompt.fault_in(SECTIONS, Reply('[{"title": "a"}]')) is None
    assert "one JSON list" in prompt.fault_in(SECTIONS, Reply("None."))[1]
    assert constrained_decoding.as_contracted(SECTIONS, '{"items": []}') == "[]"


def test_a_model_is_told_the_branches_of_a_union():
    assert '{"kind": "card", "holder": "…"} or {"kind": "cash"' in prompt.default_instructions(
        INVOICE
    )
