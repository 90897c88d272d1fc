"""A code after the password."""

import time

import pytest
from allauth.mfa.models import Authenticator
from django.core.cache import cache
from django.test import Client

from annotate.domain.accounts import recovery, two_step, users
from tests.support import cast
from tests.support.pages import client_of, url
from tests.support.sign_in import code_from

SECRET = "A" * 32
CURRENT = {"current": cast.PASSWORD}
TWICE = {"new": "another-made-up-one", "again": "another-made-up-one"}


@pytest.fixture(autouse=True)
def _still_clock(monkeypatch):
    """Or a code could run out between being read and being checked."""
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)


@pytest.fixture
def spare(first):
    return two_step.turn_on(first.user, SECRET, code_from(SECRET, -1))


def halfway(then=""):
    browser = Client()
    browser.post("/sign-in/", {"username": "John Doe", "password": cast.PASSWORD, "next": then})
    return browser


def is_let_in(code, browser=None):
    browser = browser or halfway()
    browser.post("/sign-in/code/", {"code": code})
    return browser.get("/").status_code == 200


def test_turning_it_on_takes_the_password_and_a_code_from_the_app(first):
    browser = client_of(first)
    secret = browser.get("/account/two-step/").context["secret"]
    typed = CURRENT | {"first_code": code_from(secret)}

    for slip in {"current": "wrong"}, {"first_code": code_from(SECRET)}:
        assert browser.post("/account/two-step/", typed | slip).context["secret"] == secret
        assert not two_step.is_on(first.user)
    codes = browser.post("/account/two-step/", typed).context["codes"].split()

    assert (len(set(codes)), is_let_in(code_from(secret, 1))) == (10, True)
    assert browser.post("/account/two-step/", typed).url == "/account/"


def test_the_password_alone_opens_nothing(first, spare):
    browser = halfway(url(first, "answers"))

    assert browser.get(url(first, "home")).status_code == 302
    assert browser.post("/sign-in/code/", {"code": code_from(SECRET)}).url == url(first, "answers")
    assert not is_let_in(code_from(SECRET, 1), Client())


def test_a_code_works_once_in_any_process_and_only_near_its_time(spare):
    code = code_from(SECRET)
    assert is_let_in(f" {code[:3]} {code[3:]}")
    cache.clear()

    refused = code, code_from(SECRET, -1), code_from(SECRET, 2), "٣" * 6
    assert not any(map(is_let_in, refused))
    assert is_let_in(code_from(SECRET, 1))


def test_a_recovery_code_works_once(first, spare):
    assert (is_let_in(spare[3].upper()), is_let_in(spare[3])) == (True, False)
    assert two_step.recovery_codes_left(first.user) == 9
    assert spare[0].replace("-", "") not in str(list(Authenticator.objects.values()))


def test_neither_the_password_nor_a_new_address_earns_more_guesses(spare):
    for number in range(5):
        halfway().post("/sign-in/code/", {"code": "-"}, REMOTE_ADDR=f"192.0.2.{number}")

    assert "Too many tries" in halfway().post("/sign-in/code/", {"code": code_from(SECRET)}).text


def test_the_first_step_lapses_with_time_or_a_new_password(spare, monkeypatch):
    slow, overtaken, later = halfway(), halfway(), time.time() + 601
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        assert not is_let_in(spare[0], slow)
    users.add_user("John Doe", password=TWICE["new"])

    assert not is_let_in(spare[0], overtaken)


def test_turning_it_off_takes_a_code_too(first, spare):
    browser = client_of(first)

    browser.post("/account/two-step/off/", CURRENT | {"code": "000"})
    assert two_step.is_on(first.user)
    browser.post("/account/two-step/off/", CURRENT | {"code": spare[0]})

    assert halfway().get("/").status_code == 200


def test_a_mailed_reset_needs_a_code_and_leaves_it_on(first, spare):
    link, browser = f"/password/{first.user_id}/", Client()
    link += f"{recovery.Link.BY_MAIL.token_for(first.user)}/"

    assert "code is wrong" in browser.post(link, TWICE | {"code": "000"}).text
    assert "too short" in browser.post(link, {"new": "a", "again": "a", "code": spare[0]}).text
    browser.post(link, TWICE | {"code": spare[0]})

    assert (browser.get("/").status_code, two_step.is_on(first.user)) == (200, True)


def test_an_administrators_link_is_the_way_back_without_a_phone(first, manager, spare):
    link = f"/password/{first.user_id}/{recovery.reset_token(first.user, manager.user)}/"
    assert "Two-step sign-in will be turned off" in Client().get(link).text

    Client().post(link, TWICE)

    assert not two_step.is_on(first.user)
