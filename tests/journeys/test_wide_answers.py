"""From a wide run's report to one wrong value, and back."""

import copy

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotate.models import Review
from tests.journeys.people import Person
from tests.support import cast
from tests.support.pages import url
from tests.support.steps import add_run

NAMES = [*(f"cost_{number}" for number in range(14)), "revenue"]
ROW = {"period": {"type": "string"}, "scale": {"type": "integer"}, "value": {"type": "number"}}
LIST = {"type": "array", "items": {"type": "object", "properties": ROW}}
INCOME = {"type": "object", "properties": dict.fromkeys(NAMES, LIST)}
SCHEMA = {"type": "object", "properties": {"company": {"type": "string"}, "income": INCOME}}
ROWS = [{"period": f"FY202{year}", "scale": 1000, "value": 50 + year} for year in range(3)]
GOLD = {"company": "ACME", "income": {name: copy.deepcopy(ROWS) for name in NAMES}}
UNREADABLE = {"id": "d1", "output": "I cannot tell."}


@pytest.fixture
def mary(db):
    project = cast.new_project(SCHEMA)
    cast.add_documents(project, "ACME’s accounts")
    cast.upload(project, "references", [{"id": "d1", "answer": GOLD}])
    return cast.join(project, "Mary Major", "manager")


def run_with(member, name, costs=(), **revenue):
    """Every list is reversed, and the reference's first row of revenue is changed."""
    output = copy.deepcopy(GOLD)
    output["income"]["revenue"][0] |= revenue
    for cost in costs:
        for row in output["income"][cost]:
            row["value"] *= -1
    for rows in output["income"].values():
        rows.reverse()
    return add_run(member.project, [{"id": "d1", "output": cast.as_json(output)}], name)


def open_review(visit, member, run):
    page = visit(member)
    page.goto(url(member, "review", run.pk, run.verdicts.get().document_id))
    return page


@pytest.mark.parametrize("scale", [7, "7"], ids=["conforming", "breaking the schema"])
def test_a_wrong_value_is_landed_on_and_back_finds_the_tree_as_it_was(visit, mary, scale):
    run = run_with(mary, "model", NAMES[:6], scale=scale)
    page = visit(mary, f"runs/{run.pk}/", viewport={"width": 768, "height": 500})
    for name in "income", "revenue", "scale":
        page.locator(".tree summary:visible", has_text=name).first.click()
    link = page.locator(".first-values").get_by_role("link", name="d1")
    link.scroll_into_view_if_needed()
    top = link.bounding_box()["y"]
    assert page.evaluate("scrollY") > 0
    link.click()

    target = page.locator("tr:target")
    expect(target).to_be_in_viewport()
    expect(target.locator("th, td")).to_contain_text(["income.revenue[0].scale", "1000", "7"])
    expect(page.locator("tbody tr:visible")).to_have_count(6 * 3 + 1)
    assert page.locator(".form-pane").evaluate("pane => pane.scrollWidth <= pane.clientWidth")

    page.go_back()
    expect(link).to_be_in_viewport()
    expect(page.locator(".tree details[open]")).to_have_count(3)
    assert link.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_right_values_are_folded_and_paired_and_keys_start_at_the_wrong_ones(visit, mary):
    page = open_review(visit, mary, run_with(mary, "model", scale=7))
    person = Person(page)
    right = person.row("income.revenue[2].period")
    expect(right).to_be_hidden()
    page.get_by_text("The other values: 135").click()
    expect(right.get_by_role("cell")).to_have_text(["FY2022", "FY2022"])
    assert Axe().run(page, context="table").violations_count == 0

    page.keyboard.press("1")
    page.keyboard.type("In units\n")
    person.sees("Review saved.")
    assert list(Review.objects.get().fields) == ["income.revenue[].scale"]

    page.go_back()
    person.sees("Overruled by Mary Major: In units")
    page.wait_for_load_state()
    page.keyboard.press("2")
    page.keyboard.type("Another company\n")
    person.sees("Review saved.")
    page.go_back()
    expect(person.row("company")).to_contain_text("Another company")


def test_two_outputs_share_the_lines_that_either_has_wrong(visit, mary):
    first, second = run_with(mary, "a", scale=7), run_with(mary, "b", value=-50)
    page = visit(mary)
    page.goto(url(mary, "pair", first.pk, second.pk, first.verdicts.get().document_id))

    expect(page.locator("tbody th:visible")).to_have_text(
        ["income.revenue[0].scale", "income.revenue[0].value"]
    )
    expect(page.locator("tbody td:visible .value")).to_have_text(
        ["1000", "7", "1000", "50", "50", "-50"]
    )


def test_an_extra_row_does_not_hide_the_right_row_with_its_number(visit, mary):
    output = copy.deepcopy(GOLD)
    output["income"]["revenue"].insert(0, {"period": "FY1999"})
    run = add_run(mary.project, [{"id": "d1", "output": cast.as_json(output)}])
    page = open_review(visit, mary, run)

    page.get_by_text("The other values: 136").click()
    cells = Person(page).row("income.revenue[0].period").get_by_role("cell")
    expect(cells).to_contain_text(["absent", "FY1999", "FY2020", "FY2020"])


def test_verdicts_name_each_cause_and_are_found_by_any_value(visit, mary):
    conforming = run_with(mary, "conforming", ["cost_0"], period="N/A")
    page = visit(mary, f"runs/{conforming.pk}/verdicts/?cause=omitted")
    expect(Person(page).row("d1")).to_contain_text("wrong sign, omitted")

    broken = run_with(mary, "broken", ["cost_0"], scale="7")
    page.goto(url(mary, "verdicts", broken.pk))
    for cause, heading in ("repeated", "Verdicts 0"), ("wrong sign", "Verdicts 1"):
        page.get_by_label("Cause of any value").select_option(label=cause)
        Person(page).press("Filter")
        Person(page).is_at(heading)


def test_the_last_of_many_flat_fields_is_shown_and_overruled(visit, db):
    gold = {f"field_{number}": number for number in range(375)}
    project = cast.new_project({"properties": {name: {"type": "integer"} for name in gold}})
    cast.add_documents(project, "ACME’s accounts")
    cast.upload(project, "references", [{"id": "d1", "answer": gold}])
    member = cast.join(project, "Mary Major", "manager")
    run = add_run(project, [{"id": "d1", "output": cast.as_json(gold | {"field_374": 0})}])
    page = open_review(visit, member, run)

    expect(page.locator("tbody th:visible")).to_contain_text(["field_374"])
    page.keyboard.press("1")
    page.keyboard.type("It is nil\n")
    Person(page).sees("Review saved.")
    assert list(Review.objects.get().fields) == ["field_374"]


def test_an_unreadable_output_is_said_to_be_so_beside_a_readable_one(visit, mary):
    first, second = run_with(mary, "a", scale=7), add_run(mary.project, [UNREADABLE])
    page = open_review(visit, mary, second)
    Person(page).sees("I cannot tell.", "All values: 136")

    page.goto(url(mary, "pair", first.pk, second.pk, first.verdicts.get().document_id))
    expect(page.locator("tbody td:visible")).to_contain_text(["1000", "7", "not readable"])
