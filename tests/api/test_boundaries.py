"""Every operation, as each kind of caller, on the project where a value is planted everywhere."""

import re
from urllib.parse import urlsplit

import pytest
from django.urls import resolve

from annotate.api.root import api
from annotate.domain import access
from annotate.domain.accounts import roles
from annotate.models import Document, Exposure, Role
from tests.support import cast
from tests.support.api_calls import CALLS
from tests.support.api_client import Script, refusal
from tests.support.inspection import undone_afterwards
from tests.support.planted import ENTITLED, found_in, new_planted_project, plant, planted
from tests.support.routes import ADMINISTRATOR, ANNOTATOR, MANAGER, REVIEWER

# All that each role gets from the API. The pages must allow it too.
_MEMBERS = {"name", "guidelines"}
_REVIEWERS = _MEMBERS | {"answer", "note", "gold", "example", "output", "reason"}
_REVIEWERS |= {"opentext", "disputedtext", "goldtext", "exampletext", "untouchedtext"}
SHOWN = {ANNOTATOR: _MEMBERS, REVIEWER: _REVIEWERS, MANAGER: _REVIEWERS | {"fault"}}


@pytest.fixture
def project(db):
    return new_planted_project()


@pytest.fixture
def ids(first, reviewer, manager):
    found = plant((first, reviewer, manager))
    return found | {"open_key": Document.objects.get(pk=found["open"]).key}


def received(script, response):
    """Everything that the caller gets, the file of a job that it started included."""
    responses = [response]
    if response.status_code == 202:
        responses += [script.get(response["Location"] + ending) for ending in ("", "/file")]
    return found_in("".join(f"{r.headers}{r.getvalue().decode('latin-1')}" for r in responses))


def walk(script, ids):
    """Yields each call's outcome, while its effects are still in the database."""
    script.get("/api/v1/projects")  # The first use of the day is written down.
    for call in CALLS:
        path = call.path.format(**ids)
        body = cast.as_json(call.body).replace("{open_key}", ids["open_key"]).encode()
        with undone_afterwards() as writes:
            response = script.get(path) if call.body is None else script.post(path, body, "key")
            assert response.status_code < 500, call
            yield call, response, received(script, response), writes


def test_every_operation_is_listed():
    def route(path):
        return resolve(urlsplit(re.sub(r"\{\w+\}", "1", path)).path).route

    paths, url = api.get_openapi_schema()["paths"], Script(None, "acme").url
    described = {(verb, route(path)) for path, verbs in paths.items() for verb in verbs}

    assert {("get" if c.body is None else "post", route(url(c.path))) for c in CALLS} == described


def test_outsiders_learn_and_change_nothing(ids, manager):
    cookie_only = Script(None, "acme")
    cookie_only.client.force_login(manager.user)
    for call, response, seen, writes in walk(cookie_only, ids):
        assert (refusal(response)[0], seen, writes) == (401, set(), []), call

    outsider = cast.join(cast.new_project(slug="other"), "John Roe", Role.MANAGER)
    nowhere = refusal(Script(outsider, "nowhere").get("."))
    for call, response, seen, writes in walk(Script(outsider, "acme"), ids):
        assert (seen, writes) == (set(), []), call
        assert call.path.startswith("/") or refusal(response) == nowhere, call

    for call, response, seen, _writes in walk(Script(outsider), ids):
        assert not seen, call
        if "{" in urlsplit(call.path).path:
            assert response.status_code == 404, call


def test_a_member_gets_what_their_role_allows_and_stays_blind(ids, first, reviewer, manager):
    for member in first, reviewer, manager:
        check_walk(member, member.role, ids)


def check_walk(member, role, ids):
    blind_to = Document.objects.filter(pk__in=[ids["open"], ids["reopened"]])
    seen_anywhere = set()

    for call, response, seen, writes in walk(Script(member), ids):
        assert seen <= SHOWN[role] <= ENTITLED[role], call
        assert not Exposure.objects.filter(member=member, document__in=blind_to), call
        is_above = call.least in Role.values and not member.is_at_least(call.least)
        if is_above or call.least == ADMINISTRATOR:
            assert (refusal(response)[:2], writes) == ((403, "forbidden"), []), call
        else:
            assert response.status_code == call.expected_status, call
        seen_anywhere |= seen

    assert seen_anywhere == SHOWN[role]


def test_what_was_withheld_shows_only_once_blindness_is_given_up(ids, script, manager):
    still_open, reopened = (Document.objects.get(pk=ids[name]) for name in ("open", "reopened"))
    assert script.read("annotations")["withheld"] == 2
    assert script.read("documents", search=planted("openanswer"))["items"] == []
    pinned = f"runs/{ids['pinned_run']}/verdicts"
    assert script.read(pinned) == {"items": [], "next_cursor": None}
    assert script.finished("exports", {"kind": "annotations"})["result"]["withheld"] == 2
    assert refusal(script.post("releases/v1/exports", {}))[:2] == (422, "invalid")

    consent = {"give_up_blindness": True}
    assert "releasedgold" in received(script, script.post("releases/v1/exports", consent))
    assert not access.may_answer(manager, reopened)
    assert found_in(script.get(pinned).text) == {"pinnedoutput", "releasedgold"}
    everything = script.post("exports", {"kind": "annotations"} | consent)
    assert received(script, everything) >= {"openanswer", "opennote"}
    assert not access.may_answer(manager, still_open)
    assert found_in(script.get("annotations").text) >= {"openanswer", "secondround"}


def test_a_change_of_role_applies_to_a_token_at_once(reviewer):
    script = Script(reviewer)
    assert script.get("documents").status_code == 200

    roles.set_role(reviewer.project, reviewer.user, Role.ANNOTATOR)

    assert refusal(script.get("documents")) == (
        403,
        "forbidden",
        "This needs the role of reviewer.",
    )
