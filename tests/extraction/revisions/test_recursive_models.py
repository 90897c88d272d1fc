"""An edit copies a definition, and the copy must unfold no further than the definition did."""

from dataclasses import replace

import pytest
from pydantic import BaseModel

from extraction import Contract
from extraction.revisions.changes import moves_of
from extraction.revisions.editor import Editor
from extraction.revisions.origins import paired, places
from extraction.revisions.other_keywords import other_keywords
from extraction.revisions.settings import FieldSettings, Type


class Person(BaseModel):
    name: str
    manager: "Person | None"
    reports: list["Person"]
    employer: "Company"


class Company(BaseModel):
    name: str
    founder: Person
    parent: "Company | None" = None


class Deal(BaseModel):
    buyer: Company
    witnesses: list[Person]


def all_referring_to_each_other(count):
    links = {f"m{n}": {"$ref": f"#/$defs/M{n}"} for n in range(count)}
    model = {"type": "object", "properties": {"name": {"type": "string"}} | links}
    return {"$defs": {f"M{n}": model for n in range(count)}, "$ref": "#/$defs/M0"}


def outline(contract):
    return [
        (place, field.kind, (field.item or field).kind, field.nullable, field.required)
        for place, field in places(contract.root)
    ]


def edited(contract, place, **settings):
    editor, old = Editor(contract.schema), FieldSettings.of(dict(places(contract.root))[place])
    editor.change(place, old, replace(old, **settings))
    return Contract(editor.schema)


@pytest.mark.parametrize("model", [Person, Deal])
def test_new_guidance_for_any_field_changes_nothing_else(model):
    first = contract = Contract.from_schema(model.model_json_schema())

    for place, _field in places(first.root):
        contract = edited(contract, place, description="As printed.")

        assert outline(contract) == outline(first)
        assert moves_of(paired(first, contract, {}), {}) == []
    assert {field.description for _place, field in places(contract.root)} == {"As printed."}
    assert list(other_keywords(contract).values()) == list(other_keywords(first).values())
    assert contract.notices == first.notices


def test_five_models_that_refer_to_each_other_stay_within_the_limit():
    first = Contract.from_schema(all_referring_to_each_other(5))

    contract = edited(first, ("m1", "m2", "name"), title="Label")

    assert outline(Contract.from_schema(contract.schema)) == outline(first)


def test_a_recursion_can_be_made_compulsory_or_given_a_type():
    first = Contract.from_schema(Person.model_json_schema())

    assert not edited(first, ("manager",), may_be_absent=False).root.child("manager").nullable
    as_text = edited(first, ("employer",), type=Type.TEXT).schema["properties"]["employer"]
    assert as_text == {"type": "string"}


@pytest.mark.parametrize("given", [1, "#", [1, {}], None])
def test_a_mark_that_names_no_definition_is_ignored(given):
    schema = {"properties": {"name": {"type": "string", "x-copy-of": given}}}

    assert Contract.from_schema(schema).root.child("name").kind == "string"
