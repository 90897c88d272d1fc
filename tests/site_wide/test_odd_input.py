"""Whatever is typed in a form or the address bar, it is stored whole, ignored or refused."""

import json
import re

import pytest
from django.contrib.auth import get_user
from django.urls import resolve, reverse

from annotate.domain.accounts import invitations
from annotate.domain.annotation.assignment import claim_next
from annotate.models import Role
from tests.support import cast
from tests.support.inspection import undone_afterwards
from tests.support.pages import client_of, run_jobs_at_once, url
from tests.support.steps import add_run, city, exported, reply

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
def test_an_odd_filter_is_ignored_or_matches_nothing(document, run, manager, odd):
    client, is_usable = client_of(manager), odd in (ODD["big"], ODD["unicode"])
    documents, verdicts = url(manager, "documents"), url(manager, "verdicts", run.pk)
    texts = [(documents, name) for name in ("search", "stage", "family", "split", "field")]
    texts += [(verdicts, name) for name in ("cause", "field", "family", "check")]
    choices = [(documents, "page"), *((verdicts, name) for name in ("result", "review", "page"))]

    def rows(path, name):
        return len(client.get(path, {name: odd}).context["page"])

    assert {one: rows(*one) for one in texts} == dict.fromkeys(texts, 0 if is_usable else 1)
    assert {one: rows(*one) for one in choices} == dict.fromkeys(choices, 1)
    assert [rows(url(manager, "answers"), name) for name in ("search", "page")] == [0, 0]
    for name in "field", "family":
        review = client.get(url(manager, "review", run.pk, document.pk), {name: odd})
        assert review.context["document"] == document


@each_oddity
def test_odd_values_in_every_input_of_an_answer_are_not_submitted(document, first, odd):
    client, seat = client_of(first), claim_next(first)
    typed = dict.fromkeys(["f1", "f1.evidence", "f1.note", "note", "tab-id", "tab-revision"], odd)

    statuses = [client.post(url(first, to, seat.pk), typed).status_code for to in ("draft", "seat")]

    assert (statuses, first.answers.count()) == ([200, 200], 0)


@each_oddity
def test_odd_text_is_stored_where_any_text_will_do(project, document, run, first, manager, odd):
    client = client_of(manager)
    cast.add_documents(project, "Lima", "Porto")
    skipped = claim_next(first)
    client_of(first).post(url(first, "skip", skipped.pk), {"reason": odd})
    client_of(first).post(url(first, "seat", claim_next(first).pk), {"f1": odd, "note": odd})
    overrule = {"kind": "overruled", "shown": run.verdicts.get().etag, "reason": odd}
    client.post(url(manager, "review", run.pk, document.pk), overrule)
    review = run.verdicts.get().review
    decided = {"etag": cast.record_of(document).etag, "f1.pick": "other", "f1": odd, "note": odd}
    client.post(url(manager, "adjudicate", document.pk), decided)

    skipped.refresh_from_db()
    (answer,) = exported(project, "annotations")
    assert answer["answer"] == cast.gold_of(document) == {"meeting_city": odd}
    # A reason may be cut short, and its column cannot hold a NUL.
    start = odd.replace("\0", "\ufffd")[:100]
    assert (skipped.skip_reason[:100], review.reason[:100]) == (start, start)


@each_oddity
def test_odd_text_is_refused_where_a_number_or_a_choice_is_needed(
    project, document, run, first, manager, odd
):
    settings = "name", "overlap", "idle_minutes", "reliable_alpha", "tentative_alpha"
    shown = run.verdicts.get().etag
    posts = {
        url(manager, "settings"): dict.fromkeys(settings, odd),
        url(manager, "invite"): {"role": odd},
        url(manager, "role", first.pk): {"role": odd},
        url(manager, "review", run.pk, document.pk): {"kind": odd, "shown": shown},
        url(manager, "adjudicate", document.pk): {"etag": odd, "f1.pick": odd},
    }
    client = client_of(manager)
    for path, form in posts.items():
        with undone_afterwards() as writes:
            status = client.post(path, form, follow=True).status_code
        beyond_a_look = [sql for sql in writes if not re.search("annotate_(exposure|opening)", sql)]
        assert (status, beyond_a_look) == (200, []), path

    response = client.post(reverse("language"), {"language": odd, "next": odd})
    assert (response.status_code, "cotejo_language" in response.cookies) == (302, False)


@each_oddity
def test_an_odd_family_is_set_or_refused_with_a_message(document, manager, odd):
    form = {"action": "family", "documents": document.pk, "text": odd}

    response = client_of(manager).post(url(manager, "bulk"), form, follow=True)

    document.refresh_from_db()
    (message,) = response.context["messages"]
    is_usable = odd in (ODD["big"], ODD["unicode"])
    assert (message.level_tag, document.family) == (
        ("success", odd) if is_usable else ("error", "")
    )


@each_oddity
def test_an_odd_name_signs_nobody_in_and_joins_only_if_it_is_valid(manager, odd):
    form = {"name": odd, "username": odd, "password": odd, "next": odd}
    link = reverse("join", args=[invitations.invite(manager, Role.ANNOTATOR)])

    def is_signed_in_by(path):
        client = client_of(None)
        assert client.post(path, form, follow=True).status_code == 200
        return get_user(client).is_authenticated

    assert not is_signed_in_by(reverse("sign-in"))
    assert is_signed_in_by(link) == (odd == ODD["big"])


@pytest.mark.parametrize("number", ["0", "9" * 19, "9" * 5000], ids=["zero", "big", "huge"])
def test_ids_that_name_nothing_are_not_found(run, manager, number):
    client = client_of(manager)
    pages = "annotate", "adjudicate", "documents", "runs", f"runs/{run.pk}/verdicts", "data/jobs"
    for page in pages:
        assert resolve(f"/p/acme/{page}/1/").kwargs["slug"] == "acme"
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


def submit_nested(depth):
    """Returns the only annotator, the text that they typed, and the page that came back."""
    project = cast.new_project({"type": "object", "properties": {"it": {}}}, overlap=1)
    cast.add_documents(project, "Text")
    first, typed = cast.join(project, "John Doe"), "[" * depth + "1" + "]" * depth
    page = client_of(first).post(url(first, "seat", claim_next(first).pk), {"f1": typed})
    return first, typed, page


@pytest.mark.parametrize("depth", [5, 100])
def test_a_nested_answer_is_read_back_by_its_page_and_by_the_exports(db, depth):
    first, typed, page = submit_nested(depth)

    assert page.status_code == 302
    assert (
        f"{typed}</textarea>" in client_of(first).get(url(first, "seat", first.seats.get().pk)).text
    )
    for kind in "annotations", "gold":
        (line,) = exported(first.project, kind)
        assert line["answer"] == {"it": json.loads(typed)}


@pytest.mark.parametrize("depth", [101, 199, 200])
def test_an_answer_that_is_nested_too_deeply_is_refused_and_stays_in_its_input(db, depth):
    first, typed, page = submit_nested(depth)

    assert (page.status_code, first.answers.count()) == (200, 0)
    assert "is nested too deeply" in page.text
    assert f"{typed}</textarea>" in page.text
    assert client_of(first).get(url(first, "seat", first.seats.get().pk)).status_code == 200


@pytest.mark.parametrize("ticked", ["a\0b", "²", "9" * 30, "9" * 5000], ids=len)
def test_a_ticked_id_that_names_nothing_gets_a_message(document, manager, ticked):
    form = {"action": "family", "documents": ticked, "text": "a"}

    response = client_of(manager).post(url(manager, "bulk"), form, follow=True)

    assert [message.level_tag for message in response.context["messages"]] == ["error"]


def test_a_fragment_request_with_a_broken_address_still_leads_to_sign_in(client, project):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://[/p/acme/"}

    assert client.get("/p/acme/", headers=headers)["HX-Redirect"].startswith("/sign-in/")
