import re

import pytest
from django.contrib.sessions.models import Session
from django.core import serializers
from django.utils import timezone

from annotate.models.accounts import Token
from tests.support.api_client import Script, refusal
from tests.support.pages import client_of


def test_a_token_is_shown_once_and_stored_nowhere(first, client):
    browser = client_of(first)
    secret = re.search(r"cotejo_[0-9a-f]{48}", browser.post("/tokens/", {"name": "CI"}).text)[0]

    assert secret not in browser.get("/tokens/").text
    sessions = [session.get_decoded() for session in Session.objects.all()]
    assert secret not in serializers.serialize("json", Token.objects.all()) + str(sessions)
    assert Token.objects.get().last_used_on is None
    listed = client.get("/api/v1/projects", headers={"Authorization": f"Bearer {secret}"}).json()
    assert [(p["slug"], p["role"]) for p in listed["items"]] == [("acme", "annotator")]
    assert Token.objects.get().last_used_on == timezone.localdate()


def test_only_its_owner_can_revoke_a_token(first, manager):
    revoked, kept = Script(first), Script(first)
    address = f"/tokens/{Token.objects.earliest('pk').pk}/revoke/"

    assert client_of(manager).post(address).status_code == 404
    assert revoked.get(".").status_code == 200
    client_of(first).post(address)
    assert (revoked.get(".").status_code, kept.get(".").status_code) == (401, 200)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("CI", "already have"), (" ", "1 to 80"), ("a" * 81, "1 to 80"), ("a\nb", "printable")],
)
def test_a_bad_name_makes_no_token(first, name, cause):
    browser = client_of(first)
    browser.post("/tokens/", {"name": "CI"})

    assert cause in browser.post("/tokens/", {"name": name}).text
    assert Token.objects.count() == 1


def test_nothing_but_the_secret_authenticates(first, client):
    secret = Script(first).token
    stored = Token.objects.get().secret_hash
    for header in ("", "Bearer", f"Bearer {stored}", f"Bearer {secret[:-1]}", f"Basic {secret}"):
        response = client.get("/api/v1/projects", headers={"Authorization": header})
        assert refusal(response)[:2] == (401, "unauthenticated")
        assert response["WWW-Authenticate"] == "Bearer"


def test_a_token_opens_no_page(first):
    assert Script(first).get("/tokens/")["Location"].startswith("/sign-in/")
