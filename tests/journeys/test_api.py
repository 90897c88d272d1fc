"""From making a token to revoking it, with the example of docs/reference/api.md in between."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from annotate.domain.accounts import users
from tests.support.pages import run_jobs_at_once

DOCS = (Path(__file__).parents[2] / "docs/reference/api.md").read_text("utf-8")


def block(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", DOCS)[1]


def test_a_token_runs_the_example_and_the_reference_until_it_is_revoked(
    visit, live_server, manager, monkeypatch, capsys
):
    run_jobs_at_once(monkeypatch)
    users.add_user(manager.user.name, is_administrator=True)
    page, hosts = visit(manager), set()
    page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
    page.get_by_role("link", name="API", exact=True).click()
    page.get_by_label("What it is for").fill("Nightly")
    page.get_by_role("button", name="Make a token").click()
    token = page.get_by_label("Copy this token").input_value()

    monkeypatch.setenv("COTEJO_URL", live_server.url)
    monkeypatch.setenv("COTEJO_TOKEN", token)
    for _time in range(2):
        exec(block("python"), {})
        assert capsys.readouterr().out == block("text")

    page.get_by_role("link", name="API reference").click()
    page.get_by_role("button", name="Authorize").click()
    page.get_by_role("textbox").fill(token)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close").last.click()
    page.get_by_text("List projects").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"slug": "cities"')
    assert hosts - {""} == {urlsplit(live_server.url).netloc}

    page.goto("/tokens/")
    page.get_by_role("button", name="Revoke Nightly").click()
    expect(page.get_by_text("no longer works")).to_be_visible()
    with pytest.raises(SystemExit, match="Send a token"):
        exec(block("python"), {})
