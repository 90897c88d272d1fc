from copy import deepcopy
from dataclasses import replace
from itertools import product

import pytest

from extraction import Contract, InputError
from extraction.revisions.editor import Editor
from extraction.revisions.settings import FieldSettings, Type
from extraction.revisions.traps import traps_in

SAFE = {"type": ["string", "null"], "description": "As printed."}

TYPES = [one for one in Type if one is not Type.OTHER]
SAMPLES = {
    Type.TEXT: "ACME",
    Type.NUMBER: 2,
    Type.INTEGER: 2,
    Type.BOOLEAN: True,
    Type.DATE: "2026-05-05",
    Type.CHOICE: "a",
    Type.GROUP: {"field_1": "ACME"},
}
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


def holding(field, **root):
    schema = {"type": "object", "properties": {"f": field}, "required": ["f"]}
    return Contract.from_schema(schema | root)


def settings_at(contract, *place):
    field = contract.root
    for name in place:
        field = (field.item or field).children[name]
    return FieldSettings.of(field)


def changed(contract, *place, **settings):
    editor, old = Editor(contract.schema), settings_at(contract, *place)
    editor.change(place, old, replace(old, **settings))
    return Contract(editor.schema)


def retyped(contract, type, **settings):
    return changed(contract, "f", type=type, values=("a", "b") * (type is Type.CHOICE), **settings)


def accepts(contract, value):
    return contract.validator.accepts({"f": value})


@pytest.mark.parametrize(("old", "new"), list(product(TYPES, TYPES)))
def test_every_type_becomes_every_other_single_or_several(old, new):
    for was_several, several, may_be_absent in product((False, True), repeat=3):
        before = retyped(holding({"type": "string", "title": "F"}), old, several=was_several)

        after = retyped(before, new, several=several, may_be_absent=may_be_absent)

        now, sample = settings_at(after, "f"), SAMPLES[new]
        assert (now.type, now.several, now.title) == (new, several, "F")
        assert (accepts(after, [sample]), accepts(after, sample)) == (several, not several)
        assert accepts(after, None) == (may_be_absent and not several)


@pytest.mark.parametrize(
    "field",
    [
        True,
        {"type": "array"},
        {"type": ["array", "string"], "items": {"type": "string"}},
        {"type": "array", "prefixItems": [{"type": "string"}], "items": {"type": "string"}},
        {"anyOf": [{"type": "string"}, {"type": "boolean"}]},
        {"type": "object"},
    ],
)
def test_a_part_without_a_control_can_be_given_a_type(field):
    after = retyped(holding(field), Type.INTEGER)

    assert [accepts(after, value) for value in (2, "a", ["a"], [2])] == [True, False, False, False]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ({"type": "string"}, "a"),
        ({"enum": ["a", 1]}, 1),
        ({"const": "a"}, "a"),
        ({"$ref": "#/$defs/city"}, {"city": "Lyon"}),
        ({"anyOf": [{"$ref": "#/$defs/city"}, {"type": "null"}]}, {"city": "Lyon"}),
        ({"oneOf": [{"const": "a"}, {"const": "b"}]}, "b"),
    ],
)
def test_absence_is_allowed_and_forbidden(field, value):
    allowed = changed(holding(field, **{"$defs": {"city": CITY}}), "f", may_be_absent=True)
    forbidden = changed(allowed, "f", may_be_absent=False)

    assert [accepts(allowed, v) for v in (value, None, 7)] == [True, True, False]
    assert [accepts(forbidden, v) for v in (value, None, 7)] == [True, False, False]


def test_a_field_that_could_be_left_out_becomes_required():
    after = changed(holding({"type": "string"}, required=[]), "f", may_be_absent=False)

    assert not after.validator.accepts({})


def test_keywords_without_a_control_outlive_edits():
    field = {"type": "string", "pattern": "^A", "maxLength": 9, "$comment": "c", "x-owner": "ACME"}
    several = changed(holding(field, minProperties=1), "f", several=True, title="F")

    single = changed(several, "f", several=False, may_be_absent=False)

    assert [accepts(several, [text]) for text in ("ACME", "B")] == [True, False]
    assert single.schema == holding(field | {"title": "F"}, minProperties=1).schema


def test_a_list_made_single_loses_only_what_is_about_lists():
    field = {"type": "array", "items": {"type": "string"}, "minItems": 1, "x-owner": "ACME"}

    after = changed(holding(field), "f", several=False, may_be_absent=False)

    assert after.schema["properties"]["f"] == {"type": "string", "x-owner": "ACME"}


def test_an_edit_does_not_reach_others_that_share_a_definition():
    both = {name: {"$ref": "#/$defs/city"} for name in ("buyer", "seller")}
    contract = Contract.from_schema({"properties": both, "$defs": {"city": CITY}})
    untouched = deepcopy(contract.schema)

    after = changed(contract, "buyer", "city", type=Type.INTEGER)

    assert [settings_at(after, name, "city").type for name in both] == [Type.INTEGER, Type.TEXT]
    assert contract.schema == untouched


def test_a_rename_reaches_the_fields_that_depend_on_it():
    contract = holding({"type": "string"}, dependentRequired={"f": ["g"], "g": ["f"]})
    editor = Editor(contract.schema)

    editor.rename((), {"f": "h"})

    assert editor.schema["dependentRequired"] == {"h": ["g"], "g": ["h"]}


def test_a_choice_needs_an_option():
    with pytest.raises(InputError, match="f needs at least one option"):
        changed(holding({"type": "string"}), "f", type=Type.CHOICE)


def closed(**properties):
    required = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties} | required


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (closed(a=SAFE), {}),
        (closed(a=SAFE | {"type": "string"}), {"no_absence": ["a"]}),
        (closed(a=SAFE | {"type": "string"}) | {"required": []}, {}),
        (closed(a=SAFE | {"enum": ["x", None]}), {"closed_list": ["a"]}),
        (closed(a=SAFE | {"enum": ["x", "Other", None]}), {}),
        (closed(a=SAFE | {"type": "array", "items": {"enum": ["x"]}}), {"closed_list": ["a"]}),
        ({"properties": {"a": SAFE}}, {"extra_fields": ["the answer"]}),
        (closed(a=SAFE | {"description": " "}), {"no_guidance": ["a"]}),
        (closed(a=SAFE, b={"type": "string", "x-score": False}), {}),
        (
            closed(
                a={"type": "array", "items": {"properties": {"b": {}}}},
            ),
            {"extra_fields": ["a[]"], "no_guidance": ["a[].b"]},
        ),
    ],
)
def test_a_trap_names_the_fields_that_have_it(schema, expected):
    assert {trap.kind: trap.paths for trap in traps_in(Contract(schema))} == expected


@pytest.mark.parametrize(
    "field",
    [
        {"anyOf": [{"type": "number"}, {"type": "string"}]},
        {"oneOf": [CITY, {"type": "string"}]},
        {"type": "string", "nullable": True},
    ],
)
def test_absence_can_be_allowed_and_forbidden_in_a_union_or_an_openapi_field(field):
    contract = holding(field)

    for allowed in True, False, True:
        contract = changed(contract, "f", may_be_absent=allowed)
        assert settings_at(contract, "f").may_be_absent is allowed
        assert contract.validator.accepts({"f": None}) is allowed


def test_a_field_that_another_refers_to_is_edited_alone():
    contract = Contract.from_schema({"properties": {"a": CITY, "b": {"$ref": "#/properties/a"}}})

    edited = changed(contract, "a", "city", compare="loose")

    assert [settings_at(edited, name, "city").compare for name in "ab"] == ["loose", ""]


def test_a_member_of_a_union_at_the_root_is_left_to_the_source():
    contract = Contract.from_schema({"anyOf": [CITY, {"type": "object", "properties": {"n": {}}}]})

    with pytest.raises(InputError, match="city belongs to a union"):
        changed(contract, "city", title="City")
