from decimal import Decimal

import pytest
from playwright.sync_api import expect

from annotate.domain.contracts.starters import starter
from tests.journeys.workbench.bench import stored, stored_values
from tests.journeys.workbench.orders import INK, ORDER, ORDER_TEXT, PEN, alone_with, cell_values
from tests.support import cast


@pytest.fixture
def project(db):
    return cast.new_project(starter("order").schema)


@pytest.fixture
def order(project):
    return cast.add_documents(project, ORDER_TEXT)[0]


def test_clicks_run_through_a_nested_object_and_down_a_table(bench, first, order):
    screen = bench(first)
    for text in ("A-17", "September", "ACME", "Lyon"):
        screen.click_text(text)
    screen.keys("1")
    for text in ("Pen", " 2  ", "4.00", "Ink", " 1  ", "5.50"):
        screen.click_text(text)
    screen.keys("Enter")
    screen.click_text("9.50")
    screen.keys("Enter")
    screen.has_finished()

    assert stored_values(first) == ORDER
    places = {s.location: ORDER_TEXT[s.start : s.end] for s in stored(first)["items"].evidence}
    assert places[1, "amount"] == "5.50"


def test_rows_can_be_duplicated_removed_and_added_and_survive_a_reload(bench, first, order):
    screen = bench(first)
    screen.page.route("**/draft/", lambda route: route.abort())
    screen.input("Item").fill("Pen")
    screen.input("Amount").fill("4")
    screen.press("Duplicate the row")
    screen.input("Item").nth(1).fill("Ink")
    screen.keys("Alt+c", "Alt+r")
    screen.type("Nib")
    screen.page.get_by_role("button", name="Remove the row").nth(1).click()
    typed = ["Pen", "", "4", "Ink", "", "4", "Nib", "", ""]
    assert cell_values(screen) == typed

    screen.page.unroute("**/draft/")
    screen.page.reload()
    screen.is_saved()
    assert cell_values(screen) == typed
    assert cell_values(bench(first)) == typed


def test_a_reviewer_settles_a_table_row_by_row_and_cell_by_cell(
    bench, order, first, second, reviewer
):
    postage = {"name": "Postage", "quantity": None, "amount": 3}
    cast.answer(first, **ORDER)
    cast.answer(second, **ORDER | {"items": [postage, INK | {"amount": Decimal("5.05")}, PEN]})
    screen = bench(reviewer, "adjudicate/")
    items = screen.field("Items")
    screen.press("Settle")
    expect(items).to_contain_text("Choose one.")

    items.get_by_role("radiogroup", name="Amount").get_by_role("radio", name="5.50").check()
    screen.press("Settle")
    expect(items).to_contain_text("Keep or drop each row")
    items.get_by_role("radio", name="Drop").check()
    screen.press("Settle")
    screen.sees("d1 is gold.")

    gold = cast.gold_of(order)
    assert sorted(gold["items"], key=lambda item: item["name"]) == [INK, PEN]
    assert gold | {"items": ORDER["items"]} == ORDER


def test_a_long_enum_and_a_catalogue_are_searched(bench, db):
    countries = ["Perú", "Portugal", *(f"Country {number}" for number in range(40))]
    member = alone_with(
        {"country": {"enum": countries}, "city": {"type": "string", "x-catalogue": ["Bogotá"]}}
    )
    screen = bench(member)
    screen.type("peru")
    expect(screen.page.get_by_role("option")).to_have_text(["Perú"])
    screen.keys("ArrowDown", "Enter")
    screen.type("gota")
    screen.page.get_by_role("option", name="Bogotá").click()
    screen.keys("Enter")
    screen.has_finished()

    assert stored_values(member) == {"country": "Perú", "city": "Bogotá"}


def test_several_lines_a_list_of_values_and_raw_json(bench, db):
    member = alone_with(
        {
            "address": {"type": "string"},
            "tags": {"type": "array", "items": {"type": "string"}},
            "anything": {"type": ["integer", "object"]},
        }
    )
    screen = bench(member)
    screen.type("1 Example St")
    screen.keys("Shift+Enter")
    for text in ("Lyon", "red", "blue", ""):
        screen.type(text)
        screen.keys("Enter")
    screen.type('{"a": 1')
    screen.keys("Control+Enter")
    expect(screen.field("anything")).to_contain_text("is not valid JSON")
    screen.input("anything").fill('{"a": 1}')
    screen.keys("Control+Enter")
    screen.has_finished()

    expected = {"address": "1 Example St\nLyon", "tags": ["red", "blue"], "anything": {"a": 1}}
    assert stored_values(member) == expected


def test_what_reads_two_ways_is_questioned(bench, db):
    member = alone_with({"total": {"type": "number"}, "day": {"type": "string", "format": "date"}})
    screen = bench(member)
    screen.input("total").fill("1.234")
    screen.input("day").fill("03/04/2026")
    screen.keys("Control+Enter")
    screen.sees("“1.234” can be read as 1234 or as 1.234")
    screen.press("1234")
    screen.press("2026-04-03")
    screen.keys("Control+Enter")
    screen.has_finished()

    assert stored_values(member) == {"total": 1234, "day": "2026-04-03"}


@pytest.mark.parametrize("width", [768, 1280, 1920])
def test_a_list_inside_a_row_stays_in_its_cell(bench, db, width):
    def rows(**members):
        return {"type": "array", "items": {"type": "object", "properties": members}}

    text, kinds = {"type": "string"}, {"enum": ["section", "clause", "bullets", "paragraph"]}
    inner = rows(name=text, tags={"type": "array", "items": text})
    screen = bench(alone_with({"parts": rows(kind=kinds, children=inner, title=text)}))
    screen.page.set_viewport_size({"width": width, "height": 900})

    controls = screen.page.locator("td .list").locator("button:visible, textarea:visible")
    overhangs = controls.evaluate_all(
        """all => all.map(control => control.getBoundingClientRect().right
                - control.closest(".list").closest("td").getBoundingClientRect().right)"""
    )
    assert max(overhangs) <= 1
    assert screen.page.locator("#answer").evaluate("form => form.scrollWidth <= form.clientWidth")
