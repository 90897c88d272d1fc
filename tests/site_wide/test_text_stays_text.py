"""A project whose every name and value is markup, in every page, header and terminal report."""

import json
import re
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

import pytest
from django.test import Client
from django.urls import resolve, reverse
from typer.testing import CliRunner

from annotate import commands
from annotate.domain import bulk_actions
from annotate.domain.accounts import invitations, recovery, tokens, users
from annotate.domain.adjudication import decisions
from annotate.domain.annotation import answers
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.contracts import examples
from annotate.domain.model_runs import plans
from annotate.domain.model_runs.coverage import Coverage
from annotate.domain.runs import reviews
from annotate.jobs import runner
from annotate.models import Role
from extraction.answers import Entry, State
from tests.support import cast
from tests.support.pages import client_of, file, run_jobs_at_once, url
from tests.support.steps import add_run
from tests.support.versions import release, revise

# Unescaped, it becomes an element in text, or an attribute inside either kind of quotes.
NAME = "\" odd ' odd <odd>"
TEXT = f"{NAME} [link](javascript:odd) ![](//example.org/odd) [red]\x1b[31m\x9b\u202e"
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_VISITS_FOR_EACH_ROUTE = 3


@pytest.fixture
def manager(db, monkeypatch):
    run_jobs_at_once(monkeypatch)
    texts = {"title": NAME, "description": TEXT}
    field = {"type": "string", "x-catalogue": [NAME]} | texts
    checks = {"x-checks": [{"name": NAME, "assert": "1 > 2"}]}
    schema = {"type": "object", "properties": {TEXT: field}} | texts | checks
    project = cast.new_project(schema)
    manager = cast.join(project, NAME, Role.MANAGER)
    users.add_user(NAME, is_administrator=True)
    first, second = (cast.join(project, f"{NAME} {number}") for number in range(2))
    lines = [
        {"id": f"{NAME}{n}", "text": f"One. Two {TEXT}", "family": NAME, "group": NAME, TEXT: TEXT}
        for n in range(4)
    ]
    cast.upload(project, "documents", lines)
    _disputed, gold, example, returned = project.documents.order_by("pk")
    references = [{"id": each.key, "answer": {TEXT: NAME}} for each in (gold, example)]
    cast.upload(project, "references", references)
    examples.add(manager, example, TEXT, TEXT)
    for member, entry in (first, Entry.of(NAME)), (second, Entry(State.UNLISTED, note=TEXT)):
        answers.submit(claim_next(member), {TEXT: entry}, TEXT)
    cast.answer(first, **{TEXT: NAME})
    answers.skip(claim_next(second), TEXT)
    cast.answer(cast.join(project, "Richard Roe"), **{TEXT: NAME})
    decisions.send_back(manager, returned, cast.record_of(returned).etag, TEXT)
    bulk_actions.vary_order(manager, project.documents.filter(pk=gold.pk))
    run = add_run(project, [{"id": gold.key, "output": {TEXT: f"a {TEXT}"}}], NAME)
    shown = run.verdicts.get(document=gold).etag
    reviews.review(manager, run, gold, "overruled", shown=shown, reason=TEXT)
    add_run(project, [{"id": gold.key, "output": TEXT}], f"{NAME} 2")
    made = plans.RunRequest(f"{NAME} 3", coverage=Coverage(document=gold.key))
    runner.run(plans.start(manager, made).job_id)
    release(manager, accepts_ill_defined=True)
    revise(manager, schema | {"description": f"{TEXT} 2"}, note=TEXT)
    tokens.create(manager.user, NAME)
    client = client_of(manager)
    refused = file(cast.as_json({"id": NAME, "answer": {f"a{TEXT}": 1}}), f"{NAME}.jsonl")
    client.post(url(manager, "upload", "references"), {"file": refused})
    client.post(url(manager, "upload-originals"), {"files": file(TEXT, f"{NAME}.txt")})
    return manager


class Page(HTMLParser):
    """Its links, and whatever a strict policy forbids or users' text has turned into."""

    def __init__(self, html):
        super().__init__()
        self.links, self.faults = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        is_inline = tag == "script" and "src" not in given and "json" not in given.get("type", "")
        if tag in ("odd", "style") or is_inline:
            self.faults.append(tag)
        self.faults += [name for name in given if re.match("odd|style$|on|hx-on", name)]
        addresses = [given[name] for name in ("href", "src", "action") if name in given]
        self.faults += [found for found in addresses if urlsplit(found).scheme == "javascript"]
        if tag == "a":
            self.links.append(given.get("href", ""))
        elif any(urlsplit(found).netloc for found in addresses):
            self.faults.append(addresses)


def crawl(client, *waiting):
    """Follows links, and yields each route's name with its response."""
    waiting, seen, visited = list(waiting), set(), []
    while waiting:
        path = waiting.pop(0)
        route = resolve(urlsplit(path).path).url_name
        if path in seen or visited.count(route) >= _VISITS_FOR_EACH_ROUTE:
            continue
        seen.add(path)
        visited.append(route)
        response = client.get(path, follow=True)
        assert response.status_code == 200, path
        assert response["Content-Security-Policy"] == POLICY, path
        assert response["X-Content-Type-Options"] == "nosniff", path
        assert not CONTROL.search("".join(response.headers.values())), path
        if response["Content-Type"].startswith("text/html"):
            page = Page(response.text)
            assert page.faults == [], path
            here = response.wsgi_request.get_full_path()
            links = (urljoin(here, link) for link in page.links)
            waiting += [link.partition("#")[0] for link in links if not urlsplit(link).netloc]
        yield response.resolver_match.url_name, response.getvalue().decode(errors="replace")


def test_no_page_that_can_be_reached_takes_text_for_markup(manager):
    annotator = manager.project.members.get(user__name=f"{NAME} 0")
    signed_in = client_of(manager)
    manager.user.refresh_from_db()
    links = [
        reverse("join", args=[invitations.invite(manager, Role.ANNOTATOR)]),
        reverse(
            "reset-password",
            args=[manager.user.pk, recovery.reset_token(manager.user, manager.user)],
        ),
    ]
    runs = manager.project.runs.order_by("pk").values_list("pk", flat=True)[:2]
    unlinked = url(manager, "comparison", *runs), url(manager, "job", manager.jobs.latest("pk").pk)

    pages = [
        *crawl(Client(), *links),
        *crawl(signed_in, "/", *unlinked),
        *crawl(client_of(annotator), url(annotator, "annotate")),
    ]

    showing = {route for route, body in pages if "&lt;odd&gt;" in body}
    assert showing >= {
        *("join", "reset-password", "accounts", "tokens", "seat", "adjudicate", "document"),
        *("field", "contract-edit", "version", "run", "review", "comparison", "journal"),
        *("variant", "release", "job", "team"),
    }


def test_the_reader_of_pages_finds_what_was_not_escaped():
    for template in "<p>{}</p>", '<p title="{}">', "<p title='{}'>":
        assert Page(template.format(NAME)).faults


def test_pages_that_no_view_made_carry_the_policy_too(db):
    responses = {404: Client().get("/nowhere"), 400: Client().get("/", HTTP_HOST="example.org")}
    for status, response in responses.items():
        assert (response.status_code, response["Content-Security-Policy"]) == (status, POLICY)


@pytest.mark.parametrize("as_json", [[], ["--json"]], ids=["text", "json"])
def test_reports_send_no_control_codes_to_the_terminal(manager, monkeypatch, as_json):
    monkeypatch.setattr("annotate.commands.common.installation.open_installation", lambda: None)
    for report in ["agreement", "acme"], ["run", "acme", NAME]:
        result = CliRunner().invoke(commands.app, ["report", *report, *as_json])

        assert result.exception is None, result.output
        assert "<odd>" in result.output
        assert not CONTROL.search(result.output)
        if as_json:
            assert json.dumps(TEXT) in json.dumps(json.loads(result.stdout))
