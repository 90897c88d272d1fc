import json
import re
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from stdnum.pe import ruc

from annotate.demo.cast import CAST
from tests.journeys.people import Person
from tests.support.installation import temporary_installation

pytestmark = pytest.mark.xdist_group("demo")

PROJECTS = "Invoices", "Meeting city", "Payslip"
ANNOTATORS_PAGES = {"Annotate": "Submit", "My answers": "Your answer", "Contract": "Download"}
REVIEWERS_PAGES = {
    "Annotate": "Submit",
    "Agreement": "Disagreed on",
    "Adjudicate": "the contract is at fault",
    "Runs": "First prompt scripted",
    "Documents": "ACME",
    "Contract": "Download",
}
MANAGERS_PAGES = {"Jobs": "Your recent jobs", "Team": "John Doe", "Settings": "Settle together"}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Started with a real installation's variables set, as on a machine that has one."""
    with temporary_installation(tmp_path_factory.mktemp("demo")) as installation:
        installation.demo = installation.start("demo", "--no-browser", "--port", 0)
        installation.demo_url = installation.demo.wait_for_url()
        yield installation


@pytest.fixture
def visitor(new_page, demo):
    def sign_in(name, project):
        person = Person(new_page(demo.demo_url))
        person.page.goto("/")
        person.main.get_by_role("button", name=name).click()
        person.main.get_by_role("link", name=project).click()
        return person

    return sign_in


@pytest.mark.parametrize("project", PROJECTS)
@pytest.mark.parametrize(
    ("name", "pages"),
    [
        ("John Doe", ANNOTATORS_PAGES),
        ("Richard Roe", REVIEWERS_PAGES),
        ("Mary Major", REVIEWERS_PAGES | MANAGERS_PAGES),
    ],
    ids=["annotator", "reviewer", "manager"],
)
def test_one_click_signs_in_and_every_page_has_something(visitor, name, pages, project):
    person = visitor(name, project)

    for place, content in pages.items():
        person.go(place)
        person.sees(content)
        expect(person.page.get_by_role("banner")).to_contain_text("made-up samples")


def test_the_invoices_lead_and_the_demo_says_what_is_scripted(visitor):
    mary = visitor("Mary Major", "Invoices")
    mary.sees("of active time", "Second prompt")

    mary.page.goto("/")
    expect(mary.main.get_by_role("rowheader").first).to_have_text("Invoices")
    mary.sees("15 of 24 gold", "What is scripted", "no OCR ran")


def test_the_meeting_task_is_flagged_and_its_runs_wait_for_review(visitor):
    richard = visitor("Richard Roe", "Meeting city")

    richard.sees("This task is ill-defined.")
    richard.follow("First prompt")
    richard.sees("single_city", "several_roles", "no_meeting_city", "out_of_catalogue")
    richard.follow("Review outputs")
    expect(richard.main.get_by_role("rowheader", name="Meeting city")).to_be_visible()


def test_two_recorded_runs_of_a_real_model_come_with_their_journals(visitor):
    richard = visitor("Richard Roe", "Meeting city")

    richard.follow("smollm2-135m, free decoding")
    richard.sees("wholly right: 0 of 51", "out of retries: 51", "153, or 3.00 for each document")
    richard.go("Runs")
    richard.follow("smollm2-135m, constrained decoding")
    richard.follow("Review outputs")
    richard.follow("Journal")
    richard.sees("smollm2-135m", "schema sent", "tokens in")


def test_the_pages_for_revising_have_something_to_show(visitor):
    mary = visitor("Mary Major", "Meeting city")
    mary.follow("See why")
    mary.sees("a gap in the guidelines", "Say which one is meant")
    mary.go("Agreement")
    mary.follow("Pilots")
    mary.sees("Pilot 1 at risk")

    mary.page.goto("/p/payslips/contract/")
    mary.sees("Examples", "Version 2")
    mary.go("Releases")
    mary.sees("v1", "v2")


def test_every_ruc_fails_its_check_digit(visitor):
    gold = visitor("Mary Major", "Payslip").export_gold()

    numbers = re.findall(r"\b\d{11}\b", json.dumps(gold))
    assert numbers
    assert all(ruc.calc_check_digit(number) != number[-1] for number in numbers)


def test_it_listens_on_loopback_and_cannot_be_told_otherwise(demo):
    assert urlsplit(demo.demo_url).hostname == "127.0.0.1"
    assert "--host" in demo.run("demo", "--host", "localhost", status=2).stderr


def test_its_people_and_its_sign_in_are_not_in_the_real_installation(demo, new_page):
    page = new_page(demo.serve())
    page.goto("/")
    Person(page).sees("Nobody has an account yet.")
    expect(page.get_by_role("button", name="John Doe")).to_have_count(0)

    token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
    form = {"name": "Mary Major", "csrfmiddlewaretoken": token}
    assert page.request.post("/sign-in/demo/", form=form).status == 404
    # The link is printed only where nobody is an administrator, and the demo's manager is one.
    assert demo.administrator_link()
    assert "There is no project" in demo.run("export", "gold", "meetings", status=2).stderr
    with closing(sqlite3.connect(demo.home / "demo/cotejo.sqlite3")) as database:
        assert {name for (name,) in database.execute("SELECT name FROM annotate_user")} == {*CAST}
