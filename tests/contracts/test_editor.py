from enum import StrEnum

import pytest
from django.template.loader import render_to_string
from pydantic import BaseModel, Field

from annotate.domain.contracts import drafts
from annotate.domain.contracts.starters import STARTERS, starter
from extraction import Contract
from tests.support import cast
from tests.support.editor import Inputs, Tab
from tests.support.pages import client_of, url


class Size(StrEnum):
    SMALL = "small"
    LARGE = "large"


class Address(BaseModel):
    city: str | None = Field(None, description="As printed.")


class Part(BaseModel):
    name: str
    size: Size | None = None
    tags: list[str] | None = None
    maker: Address | None
    seller: Address
    parts: list["Part"] = []


ODD_NAMES = ["", " a ", "a.b", "a[]", "a\nb", "<b>&amp;", "año", "x" * 200, "properties"]
OLDER = {
    "definitions": {"n": {"type": "number", "minimum": 0}},
    "properties": {"a": {"$ref": "#/definitions/n"}, "b": {"type": "array", "items": [{}]}},
}
SCHEMAS = {
    **{name: starter(name).schema for name in STARTERS},
    **{p.name: Contract.load(p).schema for p in sorted(cast.CASES.glob("contracts/*.json"))},
    "pydantic": Part.model_json_schema(),
    "draft 4": OLDER | {"$schema": "http://json-schema.org/draft-04/schema#"},
    "draft 7": OLDER | {"$schema": "http://json-schema.org/draft-07/schema#"},
    "odd names": {"properties": {name: {"type": "string"} for name in ODD_NAMES}},
    "what controls cannot spell": {
        "title": "Two\nlines",
        "description": "\n Indented\r\ntext\rhere ",
        "x-checks": [{"name": "n", "assert": "c > 0 ", "on_fail": "retry"}],
        "properties": {
            "a": {"enum": ["", " x", "1", 1, True, "y\nz", None]},
            "b": {"x-compare": "fuzzy", "x-threshold": 0.001, "x-aliases": {"=": ["a;b"]}},
            "c": {"type": "number", "x-tolerance": 1e-40, "x-score": True},
            "d": True,
            "e": False,
        },
    },
}


@pytest.fixture
def project(db, request):
    return cast.new_project(SCHEMAS[getattr(request, "param", "order")])


@pytest.fixture
def post(manager):
    """Opens the editor, changes some controls (None clears a box), and presses a button."""

    def post(changes=(), action="save", route="contract-edit"):
        return Tab(manager, route).press(action, changes)

    return post


def draft(project):
    return drafts.current(project).contract


def names(holder):
    return list((holder.item or holder).children)


@pytest.mark.parametrize("project", SCHEMAS, indirect=True)
def test_an_untouched_form_changes_nothing(project, post):
    for route in ("contract-edit", "contract-source"):
        assert not post(route=route).context["is_restored"]
        assert drafts.current(project).schema == project.version.schema


@pytest.mark.parametrize("project", ["what controls cannot spell"], indirect=True)
def test_rows_that_are_copied_are_what_each_field_renders_itself(post):
    page = post({"field_0-title": '<b>"field_1-" &amp;', "field_2-tolerance": "-1"})

    forms = page.context["editor"].fields
    assert forms[2].errors
    for field in (field for form in forms for field in form):
        row = render_to_string("common/forms/row.html", {"field": field})
        assert (str(field) if field.widget_type == "checkbox" else row) in page.text


@pytest.mark.parametrize("project", list(SCHEMAS)[-5:], indirect=True)
def test_one_edit_changes_one_thing(project, post):
    post({"field_0-description": "One\r\nrule"})

    before, after = project.contract.fields, draft(project).fields
    assert after[0].description == "One\nrule"
    for old, new in zip(before, after, strict=True):
        assert (new.name, new.kind, new.nullable, new.options, new.aliases, new.title) == (
            old.name,
            old.kind,
            old.nullable,
            old.options,
            old.aliases,
            old.title,
        )


@pytest.mark.parametrize("project", ["pydantic"], indirect=True)
def test_a_model_is_edited_behind_its_references(project, post):
    post({"field_1-values": "small\nhuge", "field_2-several": None, "field_3_0-name": "town"})

    part = {"name": "Pen", "size": "huge", "tags": "a", "maker": None, "seller": {"city": None}}
    contract = draft(project)
    assert contract.validator.accepts(part)
    assert not contract.validator.accepts(part | {"size": "large"})
    assert [names(contract.root.child(n)) for n in ("maker", "seller")] == [["town"], ["city"]]


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ("number", {"type": "number"}),
        ("integer", {"type": "integer"}),
        ("boolean", {"type": "boolean"}),
        ("date", {"type": "string", "format": "date"}),
        ("choice", {"type": "string", "enum": ["1", "2"]}),
    ],
)
def test_the_type_is_chosen_from_a_list(project, post, chosen, expected):
    post({"field_0-type": chosen, "field_0-values": "1\n2" * (chosen == "choice")})

    assert draft(project).schema["properties"]["number"] == {"title": "Order number"} | expected


def test_a_new_group_starts_with_a_field(project, post):
    post({"field_0-type": "group"})

    assert names(draft(project).fields[0]) == ["field_1"]


def test_fields_are_added_moved_and_removed_at_any_depth(project, post):
    for action in ("add:", "add:field_4", "up:field_4_3", "remove:field_2_1", "up:field_1"):
        post(action=action)
    post(action="remove:field_3")

    root = draft(project).root
    assert names(root) == ["placed", "number", "buyer", "items", "total", "field_1"]
    assert names(root.child("items")) == ["name", "quantity", "field_1", "amount"]
    assert draft(project).schema["properties"]["buyer"]["required"] == ["name"]


def test_names_can_be_swapped_and_checks_follow(project, post):
    post({"field_0-name": "total", "field_5-name": "number"})
    post({"field_4-name": "lines", "field_4_2-name": "price"})

    proposal = drafts.current(project)
    assert proposal.contract.checks[0].expression == "abs(sum(lines.price) - number) < 0.01"
    renamed = {new: old for new, old in proposal.origins.items() if new != old}
    assert renamed == {
        "total": "number",
        "number": "total",
        "lines": "items",
        "lines[].name": "items[].name",
        "lines[].quantity": "items[].quantity",
        "lines[].price": "items[].amount",
    }


def test_a_field_that_takes_a_removed_ones_name_keeps_its_own_answers(project, post):
    post({"field_0-name": "placed"}, action="remove:field_1")

    assert drafts.current(project).origins["placed"] == "number"


def test_a_check_follows_a_name_that_has_a_space(project, post):
    post({"field_5-name": "grand total"})

    (check,) = draft(project).checks
    assert check.holds({"items": [{"amount": 2}], "grand total": 2})


def test_amount_and_table_are_types(project, post):
    page = post({"field_0-type": "amount", "field_1-type": "table"}, action="add:field_1")

    amount, table = draft(project).fields[:2]
    assert (amount.kind, amount.compare) == ("string", "amount")
    assert (table.kind, names(table)) == ("list", ["field_1"])
    assert [Inputs(page).values[f"field_{n}-type"] for n in (0, 1, 2)] == [
        "amount",
        "table",
        "group",
    ]

    post({"field_0-type": "text", "field_1-type": "group"})

    text, group = draft(project).fields[:2]
    assert (text.compare, group.kind, names(group)) == ("text", "object", ["field_1"])


def test_the_task_and_a_comparison_are_set(project, post):
    task = {"task-locale": "es-PE", "task-families": "a\n\nb\na", "task-is_open": "on"}
    comparison = {"field_0-compare": "fuzzy", "field_0-threshold": "0.8"}
    post(task | comparison | {"field_0-aliases": "A-1 = A1; One", "field_5-tolerance": "0.5"})

    schema = draft(project).schema
    assert (schema["x-locale"], schema["x-families"]) == ("es-PE", ["a", "b"])
    assert draft(project).root.is_open
    number, total = (draft(project).root.child(name) for name in ("number", "total"))
    assert (number.compare, str(number.threshold), str(total.tolerance)) == ("fuzzy", "0.8", "0.5")
    assert schema["properties"]["number"]["x-aliases"] == {"A-1": ["A1", "One"]}


@pytest.mark.parametrize(
    ("control", "typed", "cause"),
    [
        ("field_2_1-name", "", "buyer.city · Name in the JSON"),
        ("field_0-name", "placed", "Two fields are named “placed”"),
        ("field_5-type", "text", "“Total” is used as a number"),
        ("field_4-type", "text", "The check “items_add_up” needs a field"),
        ("field_0-type", "choice", "number needs at least one option"),
        ("field_3-values", "", "currency needs at least one option"),
        ("field_0-aliases", "ACME", "Marseille = Marsella"),
        ("field_0-aliases", "a = c\r\nb = c", "number: “Other spellings” gives “c” to two values"),
        ("field_0-threshold", "2", "number · Minimum similarity"),
        ("field_5-tolerance", "NaN", "total · Tolerance"),
        ("field_5-tolerance", "1e999999", "total · Tolerance"),
        ("task-locale", "nowhere", "“Locale”"),
    ],
)
def test_bad_input_is_kept_and_its_cause_named(project, post, control, typed, cause):
    changes = {control: typed, "field_1-title": "Also typed"}

    response = post(changes, action="publish")

    assert cause in "\n".join(response.context["errors"])
    assert changes.items() <= Inputs(response).values.items()
    assert draft(project).schema == project.contract.schema


def test_a_field_that_a_check_needs_is_not_removed(project, post):
    page = post({"field_0-title": "Also typed"}, action="remove:field_5")

    assert "The check “items_add_up” needs a field" in page.text
    assert (draft(project).fields[0].label, draft(project).fields[5].name) == (
        "Also typed",
        "total",
    )

    post({"field_5-type": "text"}, action="remove-check:0")

    assert (draft(project).checks, draft(project).fields[5].kind) == ([], "string")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("{,", "line 1"), ("[]", "JSON Schema object"), ("{}", "no field"), ("type: 7", "type")],
)
def test_a_bad_source_is_kept_and_its_cause_named(post, typed, cause):
    response = post({"source": typed}, route="contract-source")

    assert cause in response.context["errors"][0]
    assert Inputs(response).values["source"] == typed


@pytest.mark.parametrize(
    "damage",
    [
        *({"basis": basis} for basis in ("", "[]", "[{}, 7]", '[{"type": 7}, {}]', "7")),
        *({"saved": "7"}, {"version": "9"}, {"tab": "\0"}, {"continues": "ab.-1"}),
    ],
)
def test_a_damaged_form_is_refused(manager, damage):
    assert Tab(manager).type(damage).status_code == 400


def test_a_slip_does_not_blank_the_preview(manager):
    tab = Tab(manager)
    tab.type({"field_0-title": "Reference"})

    preview = tab.type({"field_0-name": ""}).text

    assert "Not saved yet" in preview
    assert "Reference" in preview


def test_a_discarded_draft_leaves_the_published_version(project, manager, post):
    post({"field_0-title": "Reference"})
    assert draft(project).fields[0].label == "Reference"

    client_of(manager).post(url(manager, "discard"))

    assert draft(project).schema == project.contract.schema
