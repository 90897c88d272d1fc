"""Whatever is typed in a form or the address bar, the answer is a page and never a 500."""

import pytest
from django.urls import reverse

from annotate.domain.accounts import invitations
from annotate.domain.annotation.assignment import claim_next
from annotate.models import Role
from tests.support import cast
from tests.support.pages import client_of, run_jobs_at_once, url
from tests.support.steps import add_run, city, reply

ODD = {"nul": "a\0b", "huge": "9" * 5000, "big": "9" * 30, "unicode": "²\u202e\U0001f600İ%_\\"}
each_oddity = pytest.mark.parametrize("odd", ODD.values(), ids=ODD)


@pytest.fixture(autouse=True)
def _jobs(monkeypatch):
    run_jobs_at_once(monkeypatch)


@pytest.fixture
def run(project, document):
    cast.upload(project, "references", [city("d1", "Lyon")])
    return add_run(project, [reply("d1", "Paris")])


@each_oddity
def test_odd_filters(document, run, manager, odd):
    client = client_of(manager)
    verdicts = "result", "cause", "field", "family", "check", "review", "page"
    filters = {
        url(manager, "documents"): ("search", "stage", "family", "split", "field", "page"),
        url(manager, "answers"): ("search", "page"),
        url(manager, "verdicts", run.pk): verdicts,
        url(manager, "review", run.pk, document.pk): ("field", "family"),
    }
    for path, names in filters.items():
        for name in names:
            assert client.get(path, {name: odd}).status_code == 200, (path, name)


@each_oddity
def test_odd_values_in_forms(project, document, run, first, manager, odd):
    (other,) = cast.add_documents(project, "Lima")
    seat, shown = claim_next(manager), run.verdicts.get().etag
    token = invitations.invite(manager, Role.ANNOTATOR)
    settings = "name", "overlap", "idle_minutes", "reliable_alpha", "tentative_alpha"
    typed = dict.fromkeys(["f1", "f1.evidence", "f1.note", "note", "tab-id", "tab-revision"], odd)
    decided = {"etag": "0.1.0", "f1.pick": "other", "f1": odd, "note": odd}
    posts = [
        (url(manager, "draft", seat.pk), typed),
        (url(manager, "seat", seat.pk), typed),
        (url(manager, "skip", seat.pk), {"reason": odd}),
        (url(manager, "settings"), dict.fromkeys(settings, odd)),
        (url(manager, "invite"), {"role": odd}),
        (url(manager, "role", first.pk), {"role": odd}),
        (url(manager, "bulk"), {"action": "family", "documents": other.pk, "text": odd}),
        (url(manager, "adjudicate", document.pk), decided),
        (url(manager, "review", run.pk, document.pk), {"kind": odd, "shown": shown}),
        (reverse("language"), {"language": odd, "next": odd}),
    ]
    for path, form in posts:
        status = client_of(manager).post(path, form, follow=True).status_code
        assert status in (200, 404, 409), path
    for path in reverse("sign-in"), reverse("join", args=[token]):
        form = {"name": odd, "username": odd, "password": odd, "next": odd}
        assert client_of(None).post(path, form, follow=True).status_code == 200, path


@pytest.mark.parametrize("number", ["0", "9" * 19, "9" * 5000], ids=["zero", "big", "huge"])
def test_ids_that_name_nothing_are_not_found(run, manager, number):
    client = client_of(manager)
    pages = "annotate", "adjudicate", "documents", "runs", f"runs/{run.pk}/verdicts", "data/jobs"
    for page in pages:
        assert client.get(f"/p/acme/{page}/{number}/").status_code == 404, page
    assert client.post(f"/p/acme/team/{number}/role/").status_code == 404


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"overlap": 6}, "less than or equal to 5"),
        ({"reliable_alpha": "nan"}, "Enter a number"),
        ({"tentative_alpha": 0.9}, "cannot be above the reliable one"),
    ],
)
def test_refused_settings_say_why_and_change_nothing(project, manager, change, message):
    form = {"name": "New", "overlap": 2, "idle_minutes": 5}
    form |= {"reliable_alpha": 0.8, "tentative_alpha": 0.6} | change

    assert message in client_of(manager).post(url(manager, "settings"), form).text
    project.refresh_from_db()
    assert project.name != "New"


@pytest.mark.parametrize("depth", [5, 199, 200])
def test_a_deeply_nested_answer_is_refused_or_can_be_read_back(db, depth):
    project = cast.new_project({"type": "object", "properties": {"it": {}}})
    cast.add_documents(project, "Text")
    first = cast.join(project, "John Doe")
    client, path = client_of(first), url(first, "seat", claim_next(first).pk)

    client.post(path, {"f1": "[" * depth + "1" + "]" * depth})

    assert client.get(path).status_code == 200
    assert depth > 5 or first.answers.exists()


@pytest.mark.parametrize("ticked", ["a\0b", "²", "9" * 30, "9" * 5000], ids=len)
def test_a_ticked_id_that_names_nothing_gets_a_message(document, manager, ticked):
    form = {"action": "family", "documents": ticked, "text": "a"}

    response = client_of(manager).post(url(manager, "bulk"), form, follow=True)

    assert [message.level_tag for message in response.context["messages"]] == ["error"]


def test_a_fragment_request_with_a_broken_address_still_leads_to_sign_in(client, project):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://[/p/acme/"}

    assert client.get("/p/acme/", headers=headers)["HX-Redirect"].startswith("/sign-in/")
