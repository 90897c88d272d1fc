"""The next text shows while an answer is on its way, and that never costs anyone their work."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotate.domain.annotation import assignment
from annotate.models import Answer
from tests.journeys.workbench.bench import Bench, stored_values
from tests.journeys.workbench.invoices import upload
from tests.journeys.workbench.paper import Paper
from tests.support import cast
from tests.support.original_files import at, pdf
from tests.support.pages import run_jobs_at_once

CITY = "meeting_city"


@pytest.fixture
def screen(bench, project, first):
    cast.add_documents(project, "We met in Lyon.", "We met in <b>Oslo</b>.", "We met in Lima.")
    screen = bench(first)
    screen.type("Lyon")
    screen.is_saved()
    return screen


def held_submit(screen, submit=lambda screen: screen.keys("Control+Enter")):
    """Submit, and keep the request from the server."""
    held = []
    screen.page.route(screen.page.url, lambda route: held.append(route), times=1)
    submit(screen)
    while not held:
        screen.page.wait_for_timeout(20)
    return held[0]


def is_back_with_nothing_lost(screen):
    screen.is_at("d1")
    screen.sees("We met in Lyon.")
    expect(screen.page.get_by_text("Oslo")).to_have_count(0)
    screen.type("Os lo")
    expect(screen.input(CITY)).to_have_value("Lyon")


def test_the_next_text_comes_first_and_takes_no_input(screen, first):
    request = held_submit(screen, lambda screen: screen.page.dblclick("[data-submit]"))
    screen.sees("We met in <b>Oslo</b>.")
    screen.sees("Submitting…")
    expect(screen.page.get_by_text("We met in Lyon.")).to_be_hidden()
    screen.type("early")
    screen.keys("Alt+A", "Alt+K", "Alt+P", "Control+Enter")
    request.continue_()

    expect(screen.input(CITY)).to_have_value("")
    expect(screen.input(CITY)).to_be_focused()
    screen.is_at("d2")
    assert (Answer.objects.count(), stored_values(first)) == (1, {CITY: "Lyon"})
    screen.click_text("Oslo")
    screen.keys("Control+Enter")
    screen.is_at("d3")
    screen.page.go_back()
    screen.is_at("d2")
    expect(screen.input(CITY)).to_have_value("Oslo")


def test_a_submit_that_does_not_arrive(screen, first):
    request = held_submit(screen)
    screen.sees("Oslo")
    screen.keys("Alt+A")
    request.abort()

    screen.sees("Your answer was not submitted")
    is_back_with_nothing_lost(screen)
    request = held_submit(screen)
    screen.is_at("d1")
    request.continue_()
    screen.is_at("d2")
    assert stored_values(first) == {CITY: "Lyon"}


def test_a_submit_that_another_tab_has_overtaken(screen):
    other = Bench(screen.page.context.new_page())
    other.page.goto(screen.page.url)
    with other.page.expect_response("**/draft/"):
        other.input(CITY).fill("Paris")
    request = held_submit(screen)
    screen.sees("Oslo")
    request.continue_()

    screen.sees("This answer was changed in another tab")
    is_back_with_nothing_lost(screen)


def test_a_submit_after_being_signed_out(screen):
    Session.objects.all().delete()
    screen.keys("Control+Enter")
    screen.page.get_by_label("Name").fill("John Doe")
    screen.page.get_by_label("Password").fill(cast.PASSWORD)
    screen.press("Sign in")

    expect(screen.input(CITY)).to_have_value("Lyon")


def test_others_take_the_document_meanwhile(screen, project):
    request = held_submit(screen)
    screen.sees("Oslo")
    for name in "Jane Roe", "Richard Miles", "Mary Major":
        assignment.claim_next(cast.join(project, name))
    request.continue_()

    screen.is_at("d3")
    screen.type("Os lo")
    screen.click_text("Lima")
    expect(screen.input(CITY)).to_have_value("")
    expect(screen.page.get_by_text("Oslo")).to_have_count(0)


def test_nothing_shows_after_an_edit_or_for_a_skip(screen):
    def skip(screen):
        screen.keys("Alt+K")
        screen.type("Illegible")
        screen.keys("Enter")

    screen.page.route("**/draft/", lambda route: route.abort())
    screen.input(CITY).fill("")
    request = held_submit(screen)
    screen.is_at("d1")
    request.continue_()
    screen.sees("Give a value")

    screen.page.unroute("**/draft/")
    screen.type("Lyon")
    screen.is_saved()
    screen.page.route("**/skip/", lambda route: route.abort())
    skip(screen)
    screen.sees("Your answer was not submitted")
    screen.is_at("d1")


def test_pages_are_not_shown_ahead_and_outlast_a_text_that_is(bench, first, manager, monkeypatch):
    run_jobs_at_once(monkeypatch)
    for city in "Lyon", "Bonn":
        upload(manager, pdf(at(119, 757, city)), f"{city}.pdf")
    cast.add_documents(first.project, "We met in Oslo.")
    screen = bench(first)
    screen.type("Lyon")
    screen.is_saved()
    request = held_submit(screen)
    screen.is_at("Lyon")
    request.continue_()

    screen.is_at("Bonn")
    screen.type("Paris")
    screen.is_saved()
    request = held_submit(screen)
    screen.sees("We met in Oslo.")
    request.abort()
    screen.is_at("Bonn")
    screen.input(CITY).fill("")
    Paper(screen).click("Bonn")
    expect(screen.input(CITY)).to_have_value("Bonn")
