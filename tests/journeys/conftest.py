"""A real browser. Any script error, blocked resource or 500 fails the test that caused it."""

import os
import threading

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import Error, expect, sync_playwright

from tests.journeys.people import Person
from tests.support.chromium import find_chromium
from tests.support.installation import temporary_installation

_TIMEOUT_MS = 20_000


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=_TIMEOUT_MS)
    # Playwright keeps an event loop in this thread, which Django mistakes for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with sync_playwright() as playwright:
        try:
            # The shell costs far less than the whole browser, which the benchmarks keep to.
            path = find_chromium("chromium-headless-shell")
            chromium = playwright.chromium.launch(executable_path=path)
        except Error:
            pytest.skip("No Chromium: install one, or name it in COTEJO_CHROMIUM")
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser profile of its own, as a separate person would have."""
    contexts, troubles = [], []

    def on_console(message):
        if "Content Security Policy" in message.text:
            troubles.append(message.text)

    def open_page(base_url, *, expects_outage=False, **options):
        options = {"viewport": {"width": 1280, "height": 800}, "locale": "en-GB"} | options
        context = browser.new_context(base_url=base_url, **options)
        context.set_default_timeout(_TIMEOUT_MS)
        context.on("weberror", lambda error: troubles.append(str(error.error)))
        context.on("console", on_console)
        faults = set(range(500, 600)) - {503 if expects_outage else None}
        context.on("response", lambda r: r.status in faults and troubles.append(r.url))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    # A draft that is still being saved would deadlock with the emptying of the database.
    for thread in threading.enumerate():
        if "process_request_thread" in thread.name:
            thread.join(_TIMEOUT_MS / 1000)
    assert troubles == []


@pytest.fixture
def visit(live_server, new_page):
    """Opens a path of a member's project, signed in, on a server that shares the test database."""

    def open_as(member, path="", **options):
        client = Client()
        client.force_login(member.user)
        name = settings.SESSION_COOKIE_NAME
        page = new_page(live_server.url, **options)
        cookie = {"name": name, "value": client.cookies[name].value, "url": live_server.url}
        page.context.add_cookies([cookie])
        page.goto(f"/p/{member.project.slug}/{path}")
        return page

    return open_as


@pytest.fixture
def installation(tmp_path):
    """An empty installation, driven through the `cotejo` command. Nothing is served yet."""
    with temporary_installation(tmp_path) as installation:
        yield installation


@pytest.fixture
def newcomer(new_page):
    """Opens a one-time link in a new browser profile, and creates an account with it."""
    return lambda link, name: Person(new_page(link)).sign_up(link, name)


@pytest.fixture
def administrator(newcomer, installation):
    """The first person to open a new installation."""
    installation.serve()
    return newcomer(installation.administrator_link(), "Mary Major")
