import re
from urllib.parse import urlsplit

import pytest
import typer
from django.urls import resolve
from typer.testing import CliRunner

from annotate.api.root import api
from annotate.commands import app
from annotate.domain.annotation import drafts
from annotate.domain.annotation.assignment import claim_next
from annotate.domain.exports import files
from annotate.domain.projects import archive
from annotate.domain.projects.archive import archive_project
from annotate.models import Seat
from extraction.errors import InputError
from tests.support import cast
from tests.support.api_calls import CALLS
from tests.support.api_client import Script, refusal
from tests.support.inspection import crawl, undone_afterwards
from tests.support.pages import client_of, url
from tests.support.planted import plant
from tests.support.routes import ROUTES
from tests.support.steps import add_run, city, reply

pytestmark = pytest.mark.usefixtures("home")

# What a look, an export or a change of the team writes.
_RECORDS = {
    "exposure",
    "opening",
    "event",
    "job",
    "invitation",
    "mail",
    "membership",
    "token",
    "receipt",
}
# A document lists who may no longer answer it.
_EXCLUSIONS = {"document", "documentcount"}

CHANGING_COMMANDS = {
    "import": ["import", "documents", "acme", cast.CASES / "worked-example/documents.jsonl"],
    "release create": ["release", "create", "acme", "v1"],
    "report run": ["report", "run", "acme", "model", "--held-out"],
    "run rename": ["run", "rename", "acme", "model", "other"],
    "run delete": ["run", "delete", "acme", "model", "--yes"],
    "undo": ["undo", "acme", "--yes"],
}
OTHER_COMMANDS = {
    *("export", "history", "erase", "project create", "release export", "release compare"),
    *("report agreement", "report comparison", "report verdicts", "report variants"),
    "project delete",
}


def tables_in(writes):
    return {re.search(r'"annotate_(\w+)"', statement)[1] for statement in writes}


@pytest.mark.extended
def test_no_page_or_api_route_changes_an_archived_projects_work(first, reviewer, manager):
    ids = plant((first, reviewer, manager)) | {"open_key": "d1"}
    archive_project(manager)
    client, script, refused, read = client_of(manager), Script(manager), set(), set()

    for name, route in ROUTES.items():
        if route.is_in_project and name != "unarchive":
            address = url(manager, name, *route.visits[0].format(**ids).split()) + route.query
            form = {key: value.format(**ids) for key, value in route.posts[0].items()}
            for send in client.get, client.post:
                with undone_afterwards() as writes:
                    status = send(address, form if send == client.post else None).status_code
                allowed = _RECORDS | _EXCLUSIONS if route.ends_blindness else _RECORDS
                assert tables_in(writes) <= allowed, (send.__name__, name)
                (refused if status == 403 else read).add((send.__name__, name))
    for call in (call for call in CALLS if not call.path.startswith("/")):
        path = call.path.format(**ids)
        with undone_afterwards() as writes:
            response = script.get(path) if call.body is None else script.post(path, call.body)
            assert tables_in(writes) <= _RECORDS, path
        if call.body is None or path.endswith("exports"):
            assert response.status_code == call.expected_status, path
        else:
            assert refusal(response)[:2] == (403, "forbidden"), path
            assert "is archived" in response.text

    assert refused >= {("get", "annotate"), ("post", "seat"), ("post", "audit"), ("post", "pin")}
    assert read >= {("get", "document"), ("get", "run"), ("get", "settings"), ("post", "export")}
    operations = re.findall(r"'operationId': '(\w+)'", str(api.get_openapi_schema()))
    assert {*ROUTES, *operations} >= archive.STILL_ALLOWED


@pytest.mark.parametrize("name", ["Mary Major", "Richard Roe", "John Doe"])
@pytest.mark.extended
def test_no_page_of_an_archived_project_offers_what_it_would_refuse(administrator, name):
    archive_project(administrator)

    # The crawl fails on a link that is refused.
    pages = crawl(administrator.project.members.get(user__name=name))

    offered = set()
    for route, body in pages.items():
        for form in re.findall(
            r'<form\s[^>]*method="post".*?</form>', body.decode("latin-1"), re.S
        ):
            own = re.match(r'<form\s[^>]*action="([^"]+)', form)
            for button in re.findall(r"<button[^>]*>", form):
                target = re.search(r'formaction="([^"]+)', button) or own
                offered.add(resolve(urlsplit(target[1]).path).url_name if target else route)
    assert "sign-out" in offered
    assert {route for route in offered if ROUTES[route].is_in_project} <= archive.STILL_ALLOWED


def test_every_command_on_a_project_is_known_to_change_it_or_not():
    def with_slug(command, *path):
        for name, inner in getattr(command, "commands", {}).items():
            yield from with_slug(inner, *path, name)
        if any(parameter.name == "slug" for parameter in command.params):
            yield " ".join(path)

    found = set(with_slug(typer.main.get_command(app)))

    assert found == {*CHANGING_COMMANDS, *OTHER_COMMANDS}, "One that changes needs to_change=True"


def test_commands_read_export_and_erase_an_archived_project_but_do_not_change_it(
    project, manager, document, monkeypatch
):
    monkeypatch.setattr("annotate.commands.common.installation.open_installation", lambda: None)
    cast.upload(project, "references", [city(document.key, "Lyon")])
    add_run(project, [reply(document.key, "Lyon")])
    archive_project(manager)

    def cotejo(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    for arguments in CHANGING_COMMANDS.values():
        with pytest.raises(InputError, match="is archived"):
            cotejo(*arguments)
    assert "Lyon" in cotejo("export", "gold", "acme")
    with pytest.raises(InputError, match="Confirm with --yes"):
        cotejo("erase", "acme", "d1")
    with pytest.raises(InputError, match="There is no document “d2”, so nothing was erased"):
        cotejo("erase", "acme", "d1", "d2", "--yes")
    assert "Documents erased: 1." in cotejo("erase", "acme", "d1", "--yes")
    acts = re.findall(r'"act": "(\w+)"', cotejo("history", "acme"))
    assert acts[:4] == ["export", "erasure", "export", "archiving"]


def test_archiving_waits_for_jobs_and_reopening_loses_nothing(project, first, manager, document):
    seat, client = claim_next(first), client_of(manager)
    drafts.save(seat, drafts.Tab("tab", 0, 1), {"f1": ["Half typed"]})
    job = files.request(manager, files.Kind.DOCUMENTS)
    assert "A job is under way" in client.post(url(manager, "archive"), follow=True).text
    job.delete()

    client.post(url(manager, "archive"))
    assert client_of(first).get(url(first, "annotate")).status_code == 403
    assert not Seat.objects.filter(state=Seat.State.HELD).exists()

    client.post(url(manager, "unarchive"))
    assert "Half typed" in client_of(first).get(url(first, "annotate"), follow=True).text
