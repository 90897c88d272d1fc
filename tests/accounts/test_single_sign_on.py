"""OpenID Connect, against a real provider. The browser's view is in journeys/test_company.py."""

import logging
import time
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from allauth.socialaccount.models import SocialAccount
from django.contrib.sessions.models import Session
from django.test import Client

from annotate.domain.accounts import identities, invitations, passwords, recovery, roles, users
from annotate.models import Role, User
from annotate.runtime.environment import Environment
from extraction.errors import InputError
from tests.support import cast
from tests.support.pages import client_of, url
from tests.support.sign_in import free_port, running_provider, use_provider

CURRENT = {"current": cast.PASSWORD}


@pytest.fixture(scope="module")
def issuer():
    with running_provider() as running:
        yield running


@pytest.fixture(autouse=True)
def _provider(db, settings, issuer):
    use_provider(settings, issuer)


@pytest.fixture
def linked(first):
    identities.link(first.user, identities.Identity("john", "john@example.org"))
    return first


@pytest.fixture
def mary(manager):
    return users.add_user("Mary Major", is_administrator=True)


def leave(browser, back="/", purpose=""):
    return browser.post("/sign-in/oidc/", {"next": back, "purpose": purpose})


def callback_of(browser, *where, **answer):
    target = leave(browser, *where).context["target"]
    answered = requests.post(target, answer or {"sub": "john"}, allow_redirects=False, timeout=20)
    return answered.headers["Location"]


def trip(browser, *where, **answer):
    return browser.get(callback_of(browser, *where, **answer), follow=True)


def who(browser):
    page = browser.get("/")
    return page.context["user"].name if page.status_code == 200 else None


def test_a_linked_person_signs_in_for_twelve_hours_and_goes_where_they_were_going(linked):
    browser = Client()

    page = trip(browser, url(linked, "answers"))

    assert (page.request["PATH_INFO"], who(browser)) == (url(linked, "answers"), "John Doe")
    assert browser.session.get_expiry_age() == pytest.approx(12 * 3600, abs=60)
    assert SocialAccount.objects.get().extra_data == {
        "label": "john@example.org",
        "name": "John Doe",
    }


def test_the_request_has_pkce_and_the_public_address(settings):
    settings.PUBLIC_URL = "https://cotejo.example.org"

    settings.ALLOWED_HOSTS = ["testserver", "cotejo.example.org"]
    assert leave(Client(), "/new/").context["target"] == "https://cotejo.example.org/new/"
    assert leave(Client(), ".evil").context["target"] == "https://cotejo.example.org/.evil"

    asked = parse_qs(
        urlsplit(leave(Client(HTTP_HOST="cotejo.example.org")).context["target"]).query
    )

    assert asked["redirect_uri"] == ["https://cotejo.example.org/sign-in/oidc/callback/"]
    assert asked["code_challenge_method"] == ["S256"]


@pytest.mark.parametrize("elsewhere", ["https://example.org/", "//example.org", "/a\nb"])
def test_signing_in_never_leads_to_another_site(linked, elsewhere):
    browser = Client()

    assert browser.get(callback_of(browser, elsewhere)).url == "/"


def test_the_same_name_and_address_open_nothing_and_make_no_account(first):
    users.add_user("John Doe", address="john@example.org")
    browser = Client()

    page = trip(browser)

    assert (page.status_code, who(browser)) == (403, None)
    assert "john@example.org</bdi> has no account here" in page.text
    assert (User.objects.count(), SocialAccount.objects.count()) == (1, 0)


def test_the_same_subject_at_another_issuer_is_someone_else(linked, settings):
    with running_provider() as other:
        use_provider(settings, other)

        assert trip(Client()).status_code == 403


def test_an_invitation_makes_the_account_and_gives_only_its_role(manager):
    token, browser = invitations.invite(manager, Role.REVIEWER), Client()
    link = f"/join/{token}/"
    leave(browser, link, "join")
    assert token not in str([each.get_decoded() for each in Session.objects.all()])

    assert 'value="John Doe"' in trip(browser, link, "join").text
    assert "name is taken" in browser.post(link, {"name": "mary major"}).text
    browser.post(link, {"name": "John Doe"})

    john = User.objects.get(name="John Doe")
    assert [(m.project, m.role) for m in john.memberships.all()] == [(manager.project, "reviewer")]
    assert (who(browser), john.has_usable_password(), john.is_locked) == ("John Doe", False, False)
    assert trip(Client()).context["user"] == john


def test_an_identity_is_good_only_for_the_page_that_asked_and_for_ten_minutes(manager, monkeypatch):
    one, other = (f"/join/{invitations.invite(manager, Role.REVIEWER)}/" for _each in range(2))
    browser = Client()
    assert trip(browser, one, "join").context["identity"]

    assert browser.get(other).context["identity"] is None
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    assert browser.get(one).context["identity"] is None


def test_a_newcomer_can_choose_again_and_keeps_the_invitation_after_cancelling(manager):
    link, browser = f"/join/{invitations.invite(manager, Role.REVIEWER)}/", Client()
    assert "Use another account" in trip(browser, link, "join", sub="a-slip").text

    again = browser.post("/sign-in/oidc/", {"next": link, "purpose": "join", "again": ""})

    assert "prompt=login" in again.context["target"]
    assert trip(browser, link, "join", action="deny").context["back"] == link
    assert browser.get(link).context["identity"] is None


def test_someone_who_has_an_account_joins_with_it(linked):
    mary = cast.join(cast.new_project(slug="other"), "Mary Major", Role.MANAGER)
    link = f"/join/{invitations.invite(mary, Role.ANNOTATOR)}/"

    assert "Join as John Doe" in trip(Client(), link, "join").text


def test_the_author_of_imported_answers_claims_their_account(manager, document):
    line = {"id": document.key, "annotator": "J. Doe", "answer": {"meeting_city": "Lyon"}}
    cast.upload(manager.project, "annotations", [line])
    author = User.objects.get(name="J. Doe")
    link, browser = f"/join/{invitations.invite(manager, Role.ANNOTATOR, author)}/", Client()

    trip(browser, link, "join")
    browser.post(link, {"name": "Another name"})

    assert trip(Client()).context["user"] == author


def test_the_owner_links_and_unlinks_with_their_password(first):
    browser = client_of(first)

    assert "Link your account to john@example.org" in trip(browser, "/account/link/", "link").text
    assert "not your current" in browser.post("/account/link/", {"current": "wrong"}).text
    assert trip(Client()).status_code == 403
    browser.post("/account/link/", CURRENT)
    assert trip(through_provider := Client()).context["user"] == first.user

    browser.post("/account/unlink/", CURRENT)
    assert trip(Client()).status_code == 403
    assert (who(browser), who(through_provider)) == ("John Doe", None)


def test_an_identity_belongs_to_one_account(linked, second):
    browser = client_of(second)

    assert "already linked to another" in trip(browser, "/account/link/", "link").text
    browser.post("/account/link/", CURRENT)
    assert (who(browser), trip(Client()).context["user"]) == ("Jane Doe", linked.user)


def test_a_lock_ends_the_session_and_only_a_reset_link_lets_them_back(linked, mary):
    old, dormant = Client(), Client()
    trip(old), trip(dormant)

    passwords.lock(linked.user, mary)

    refused = trip(Client())
    assert (who(old), refused.status_code) == (None, 403)
    assert "Your account is locked" in refused.text
    john, browser = User.objects.get(pk=linked.user_id), Client()
    link = f"/password/{john.pk}/{recovery.reset_token(john, mary)}/"
    assert "as <bdi>john@example.org" in trip(browser, link, "link").text
    browser.post(link, {"link": ""})
    assert (who(browser), who(dormant)) == ("John Doe", None)
    assert Client().get(link).status_code == 404


def test_a_new_password_from_a_reset_link_removes_the_link(linked, mary):
    token = recovery.reset_token(linked.user, mary)

    recovery.reset(linked.user_id, token, "another-made-up-one")

    assert trip(Client()).status_code == 403


def test_unlocking_from_the_terminal_removes_what_an_intruder_may_have_added(linked, mary):
    passwords.lock(users.add_user("John Doe", address="intruder@example.org"), mary)

    john = users.add_user("John Doe", password="another-made-up-one")

    assert (john.is_locked, john.email, trip(Client()).status_code) == (False, "", 403)


def test_a_mailed_link_cannot_link_an_identity(first):
    token = recovery.Link.BY_MAIL.token_for(first.user)
    link, browser = f"/password/{first.user_id}/{token}/", Client()

    trip(browser, link, "link")
    browser.post(link, {"link": ""})

    assert (who(browser), SocialAccount.objects.count()) == (None, 0)
    with pytest.raises(InputError, match="only set a password"):
        recovery.reset(first.user_id, token, identities.Identity("john", "john"))


def test_a_callback_works_once_and_only_in_the_browser_that_left(linked):
    browser = Client()
    callback = callback_of(browser)

    elsewhere = Client().get(callback)
    assert (elsewhere.status_code, "has expired" in elsewhere.text) == (400, True)
    browser.get(callback)
    assert browser.get(callback).url == "/"


def test_an_expired_token_signs_nobody_in(linked, settings):
    with running_provider(access_token_max_age=timedelta(hours=-1)) as late:
        use_provider(settings, late)
        identities.link(linked.user, identities.Identity("john", "john"))

        assert "has expired" in trip(Client()).text


def test_a_provider_that_goes_down_midway_is_named(linked, settings):
    browser = Client()
    with running_provider() as brief:
        use_provider(settings, brief)
        callback = callback_of(browser)

    page = browser.get(callback)

    assert (page.status_code, "ACME ID is not answering" in page.text) == (503, True)


def test_a_wrong_secret_is_told_apart_and_logged_without_it(settings, caplog):
    with running_provider(require_client_registration=True) as strict:
        use_provider(settings, strict)
        asked = {"redirect_uris": ["http://testserver/sign-in/oidc/callback/"]}
        client = requests.post(f"{strict}/oauth2/clients", json=asked, timeout=20).json()
        settings.OIDC_CLIENT_ID = client["client_id"]

        assert "not set up for each other" in trip(Client()).text
        settings.OIDC_CLIENT_SECRET = client["client_secret"]
        assert "has no account here" in trip(Client()).text

    (logged,) = (r for r in caplog.records if r.name.startswith("annotate.views"))
    assert (logged.levelno, logged.facts["code"]) == (logging.WARNING, "invalid_client")


def test_an_address_that_is_no_issuer_is_told_from_one_that_is_down(settings, issuer):
    settings.OIDC_ISSUER = f"{issuer}/realms/typo"
    assert "not set up for each other" in leave(Client()).text
    settings.OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    assert "is not answering" in leave(Client()).text


def test_with_no_provider_there_is_no_trace_of_one(first, settings):
    settings.OIDC_ISSUER = ""

    assert leave(Client()).status_code == 404
    assert "Continue with" not in Client().get("/sign-in/").text
    assert "Single sign-on" not in client_of(first).get("/account/").text


class TestWithoutPasswords:
    @pytest.fixture(autouse=True)
    def _off(self, settings):
        settings.PASSWORD_SIGN_IN = False

    def test_no_page_takes_one(self, first, manager, mary):
        browser, new = Client(), "another-made-up-one"
        joining = f"/join/{invitations.invite(manager, Role.ANNOTATOR)}/"
        resetting = f"/password/{first.user_id}/{recovery.reset_token(first.user, mary)}/"
        posts = {
            "/sign-in/": {"username": "John Doe", "password": cast.PASSWORD},
            joining: {"name": "Baby Roe", "password": new},
            resetting: {"new": new, "again": new},
        }

        for path, posted in posts.items():
            assert 'type="password"' not in browser.get(path).text
            assert "Passwords are turned off" in browser.post(path, posted).text
        assert (who(browser), User.objects.count()) == (None, 2)

    def test_the_last_way_in_cannot_be_unlinked(self, linked):
        assert "no way left" in client_of(linked).post("/account/unlink/", CURRENT).text

    def test_a_manager_with_only_a_password_does_not_count(self, linked, manager):
        roles.set_role(linked.project, linked.user, Role.MANAGER)

        assert "cannot sign in" in client_of(linked).get(url(linked, "team")).text
        with pytest.raises(InputError, match="needs a manager who can sign in"):
            roles.set_role(linked.project, linked.user, Role.REVIEWER)

    def test_a_manager_who_is_still_signed_in_cannot_leave_either(self, first, manager):
        roles.set_role(first.project, first.user, Role.MANAGER)

        with pytest.raises(InputError, match="needs a manager who can sign in"):
            roles.remove_member(manager, manager)

    def test_a_link_from_the_terminal_signs_in_once(self, first, mary):
        _john, token = recovery.sign_in_token(" John Doe ")
        link, browser = f"/sign-in/once/{first.user_id}/{token}/", Client()
        assert Client().get(link).status_code == 200
        assert Client().get(f"/password/{first.user_id}/{token}/").status_code == 404

        browser.post(link)

        assert (who(browser), Client().post(link).status_code) == ("John Doe", 404)
        passwords.lock(first.user, mary)
        for name, reason in ("John Doe", "is locked"), ("Nobody", "no account"):
            with pytest.raises(InputError, match=reason):
                recovery.sign_in_token(name)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"OIDC_ISSUER": "https://login.example.org"}, "also needs COTEJO_OIDC_CLIENT_ID"),
        ({"OIDC_ISSUER": "http://login.example.org"}, "must look like https://"),
        ({"OIDC_ISSUER": "http://localhost.example.org"}, "must look like https://"),
        ({"PASSWORD_SIGN_IN": "false"}, "also needs COTEJO_OIDC_ISSUER"),
        ({"SMTP_URL": "smtp://john:secret@example.org"}, "with no user or password$"),
        ({"SMTP_URL": "smtp://example.org", "MAIL_FROM": "a@example.org"}, "needs COTEJO_URL"),
        ({"SMTP_PASSWORD": "contraseña"}, "COTEJO_SMTP_PASSWORD must look like plain ASCII"),
        ({"MAIL_FROM": "Cotejo"}, "COTEJO_MAIL_FROM must look like"),
    ],
)
def test_half_a_set_up_is_refused_at_the_start(monkeypatch, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(f"COTEJO_{name}", value)

    with pytest.raises(InputError, match=message):
        Environment.read()
