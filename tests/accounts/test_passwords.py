"""Signing in under a throttle, changing a password, and an administrator's reset link."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import connection
from django.db.models import F
from django.test import Client

from annotate.domain.accounts import invitations, passwords, recovery, throttle, tokens, users
from annotate.domain.history import timeline
from annotate.models import Attempt, Role
from extraction.errors import InputError
from tests.support import cast
from tests.support.pages import client_of, url

NEW = "another-made-up-one"
TWICE = {"new": NEW, "again": NEW}


@pytest.fixture
def john(first):
    first.user = users.add_user("John Doe", password=cast.PASSWORD)
    return first


@pytest.fixture
def link(john, manager):
    users.add_user("Mary Major", is_administrator=True)
    return client_of(manager).post("/accounts/", {"name": "John Doe"}).context["link"]


def sign_in(password, name="John Doe", address="192.0.2.1"):
    return Client().post("/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address)


def statuses(count, **who):
    return [sign_in("wrong", **who).status_code for _attempt in range(count)]


def is_signed_in(client):
    return client.get("/").status_code == 200


@pytest.mark.parametrize("name", ["John Doe", "Nobody"])
def test_the_sixth_try_is_refused_whether_or_not_the_account_exists(john, name):
    assert statuses(5, name=name) == [200] * 5

    refused = sign_in(cast.PASSWORD, name=f" {name} ")

    assert refused.status_code == 429
    assert "Try again in 15 minutes" in refused.text
    assert 840 < int(refused["Retry-After"]) <= 900
    assert name not in str(list(Attempt.objects.values()))


def test_refused_tries_do_not_lengthen_the_wait(john):
    statuses(5)
    Attempt.objects.update(made_at=F("made_at") - timedelta(minutes=14))
    assert statuses(6) == [429] * 6
    Attempt.objects.update(made_at=F("made_at") - timedelta(minutes=1))

    assert sign_in(cast.PASSWORD).status_code == 302
    assert not Attempt.objects.exists()


def test_one_persons_mistakes_lock_nobody_else_out(john):
    statuses(5)

    assert sign_in(cast.PASSWORD, address="192.0.2.2").status_code == 302
    assert statuses(1, name="Jane Doe") + statuses(1) == [200, 429]


@pytest.mark.parametrize(
    ("most", "who"),
    [
        (5, lambda n: ("John Doe", f"2001:db8::{n}")),
        (50, lambda n: ("John Doe", f"::ffff:192.0.2.{n}")),
        (100, lambda n: (f"Doe {n}", "192.0.2.1")),
    ],
    ids=["one subscriber", "one name", "one address"],
)
def test_spreading_the_tries_meets_a_limit_too(db, most, who):
    for number in range(most):
        with pytest.raises(KeyError), throttle.attempt(*who(number)):
            raise KeyError

    assert sign_in("wrong", *who(most)).status_code == 429


@pytest.mark.django_db(transaction=True)
def test_tries_sent_together_are_all_counted(john):
    together = threading.Barrier(10)

    def one_try(_number):
        together.wait()
        try:
            return sign_in("wrong").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(one_try, range(10))).count(429) >= 5


def test_a_changed_password_signs_out_the_other_browsers_only(john):
    here, elsewhere = client_of(john), client_of(john)

    here.post("/password/", {"current": cast.PASSWORD} | TWICE)

    assert (is_signed_in(here), is_signed_in(elsewhere)) == (True, False)
    assert [sign_in(typed).status_code for typed in (cast.PASSWORD, NEW)] == [200, 302]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"current": "wrong"}, "not your current password"),
        ({"again": "a-slip-of-the-finger"}, "passwords differ"),
        ({"new": "short", "again": "short"}, "too short"),
    ],
)
def test_a_refused_change_says_why(john, typed, message):
    form = {"current": cast.PASSWORD} | TWICE | typed

    assert message in client_of(john).post("/password/", form).text
    assert sign_in(cast.PASSWORD).status_code == 302


def test_a_change_that_was_under_way_does_not_undo_a_lock(john, manager):
    passwords.lock(users.add_user("John Doe"), users.add_user("Mary Major", is_administrator=True))

    with pytest.raises(InputError, match="has just changed"):
        passwords.change(john.user, cast.PASSWORD, NEW, "192.0.2.1")
    assert sign_in(NEW).status_code == 200


def test_the_current_password_is_throttled_too(john):
    client = client_of(john)
    for _attempt in range(5):
        client.post("/password/", {"current": "wrong"} | TWICE)

    assert "Too many" in client.post("/password/", {"current": cast.PASSWORD} | TWICE).text


def test_a_reset_link_works_once_and_ends_all_that_the_old_password_gave(john, link):
    old_browser, secret, browser = client_of(john), tokens.create(john.user, "Script"), Client()
    john.user.refresh_from_db()
    link = link.rsplit("/", 2)[0] + f"/{recovery.reset_token(john.user, john.user)}/"
    statuses(5)
    assert "too short" in browser.post(link, {"new": "short", "again": "short"}).text
    assert "tokens will be revoked" in browser.get(link).text

    browser.post(link, TWICE)

    assert (is_signed_in(browser), is_signed_in(old_browser)) == (True, False)
    assert tokens.use(secret) is None
    assert sign_in(NEW).status_code == 302
    assert Client().post(link, TWICE).status_code == 404
    with pytest.raises(InputError, match="already been used"):
        recovery.reset(john.user.pk, link.split("/")[-2], NEW)


def test_a_reset_link_is_for_one_account_and_one_day(john, manager, link, monkeypatch):
    def status_after(hours):
        later = datetime.now() + timedelta(hours=hours)  # noqa: DTZ005 (as Django's own)
        monkeypatch.setattr(PasswordResetTokenGenerator, "_now", lambda _self: later)
        return Client().get(link).status_code

    for other in manager.user.pk, "9" * 30:
        assert Client().get(link.replace(f"/{john.user.pk}/", f"/{other}/")).status_code == 404
    assert (status_after(23), status_after(25)) == (200, 404)


def test_remembering_the_password_spends_the_link(link):
    assert Client().get(link).status_code == 200
    sign_in(cast.PASSWORD)

    assert Client().get(link).status_code == 404


@pytest.mark.django_db(transaction=True)
def test_the_history_and_the_log_tell_each_change_of_a_password(john, manager, caplog):
    elsewhere = cast.new_project(slug="elsewhere")
    users.add_user("Mary Major", is_administrator=True)
    caplog.set_level(logging.INFO, "annotate")
    link = client_of(manager).post("/accounts/", {"name": "John Doe"}).context["link"]
    browser = Client()

    browser.post(link, TWICE)
    browser.post("/password/", {"current": NEW} | TWICE)
    users.add_user("John Doe", password=NEW)

    def told(project):
        entries = timeline.of_project(project, timeline.Filter())
        return [
            (e.person, e.description.words, e.description.subject)
            for e in entries
            if e.description.code == "account"
        ]

    assert told(john.project)[:4] == [
        (None, "set a new password", "John Doe"),
        ("John Doe", "set a new password", "John Doe"),
        ("John Doe", "chose a new password through a reset link", "John Doe"),
        ("Mary Major", "made a link to reset the password", "John Doe"),
    ]
    assert told(elsewhere) == []
    logged = [record.facts for record in caplog.records if record.msg == "Account changed"]
    assert [facts["change"] for facts in logged] == ["reset_link", "reset", "password", "password"]
    assert logged[0] == {"change": "reset_link", "account": john.user.pk, "by": manager.user.pk}


def test_a_locked_administrator_has_no_way_in_but_a_new_reset_link(john, manager, link):
    john.user = users.add_user("John Doe", is_administrator=True)
    secret, invitation = tokens.create(john.user, "Script"), invitations.invite(john, Role.MANAGER)
    browser, marys = client_of(john), client_of(manager)
    link = marys.post("/accounts/", {"name": "John Doe"}).context["link"]
    assert Client().get(link).status_code == 200

    marys.post(f"/accounts/{john.user.pk}/lock/")

    assert (is_signed_in(browser), sign_in(cast.PASSWORD).status_code) == (False, 200)
    assert (tokens.use(secret), invitations.find(invitation)) == (None, None)
    assert Client().get(link).status_code == 404
    with pytest.raises(InputError, match="Only another administrator"):
        passwords.lock(manager.user, john.user)
    browser.post(marys.post("/accounts/", {"name": "John Doe"}).context["link"], TWICE)
    assert [browser.get(page).status_code for page in (url(john, "home"), "/accounts/")] == [
        200,
        403,
    ]


def test_locking_withdraws_the_link_of_an_account_with_no_password(manager, link):
    browser, jane = client_of(manager), users.add_user("Jane Doe")
    made = browser.post("/accounts/", {"name": "Jane Doe"})
    link, lock = made.context["link"], f"/accounts/{jane.pk}/lock/"
    assert (jane.has_usable_password(), Client().get(link).status_code) == (False, 200)
    assert lock in made.text

    browser.post(lock)

    assert Client().get(link).status_code == 404


def test_an_administrator_cannot_lock_their_own_account(manager, link):
    browser = client_of(manager)

    refused = browser.post(f"/accounts/{manager.user.pk}/lock/", follow=True)

    assert "Only another administrator" in refused.text
    assert is_signed_in(browser)
