"""A manager who does not know JSON Schema writes a contract, fixes it, and releases its gold."""

import json
import zipfile
from itertools import cycle

import pytest
from playwright.sync_api import expect

from annotate.domain.accounts import users
from annotate.domain.annotation import answers, assignment
from annotate.domain.contracts.starters import starter
from annotate.models import Membership, Project
from annotate.runtime.server import worker_in_thread
from extraction.answers import Entry, State
from tests.journeys.people import Person
from tests.support import cast

CITIES = ["Paris", "Lyon", "Madrid", "Lima", "Porto", "Turin", "Quito"]
RULE = "When there are two meetings, give the city of the board's."


@pytest.fixture
def project(db):
    return cast.new_project(starter("meeting").schema)


@pytest.fixture
def mary(visit, manager):
    with worker_in_thread():
        yield Person(visit(manager))


def add_notes(project, count):
    """Returns the cities of each note's meetings. Every other note has a second meeting."""
    cities, notes = cycle(CITIES), {}
    for number in range(count):
        board, auditors = next(cities), next(cities)
        text = f"Note {number}. The ACME board will meet in {board}."
        if number % 2:
            notes[f"{text} The auditors will meet in {auditors}."] = [board, auditors]
        else:
            notes[text] = [board]
    lines = [{"id": f"d{n}", "text": t, "family": f"f{n % 2}"} for n, t in enumerate(notes)]
    cast.upload(project, "documents", lines)
    return notes


def answer_all(member, notes, choose):
    """Returns the documents that were offered."""
    # Read afresh, as a request would: a version may have been published since.
    member = Membership.objects.get(pk=member.pk)
    offered = set()
    while seat := assignment.claim_next(member):
        answers.submit(seat, cast.entries(meeting_city=choose(notes[seat.document.text])))
        offered.add(seat.document.key)
    return offered


def the_boards(cities):
    return cities[0]


def in_doubt(cities):
    if cities[1:] and cities[0] in CITIES[:5]:
        return Entry(State.AMBIGUOUS, note="There are two meetings.")
    return cities[-1]


def start_pilot(mary, size):
    mary.go("Agreement")
    mary.follow("Pilots")
    mary.main.get_by_label("Documents").fill(str(size))
    mary.press("Start a pilot")
    mary.sees(f"0 of {size} documents have two answers")


def test_two_meetings_go_from_ill_defined_to_reliable(visit, project, mary, first, second):
    notes = add_notes(project, 26)
    start_pilot(mary, 12)
    piloted = answer_all(first, notes, the_boards)
    assert answer_all(second, notes, in_doubt) == piloted
    assert len(piloted) == 12

    mary.page.reload()
    mary.sees("Pilot 1 ill-defined")
    mary.follow("Meeting city")
    mary.sees("More than one possible answer 6 of 12", "There are two meetings.", "The auditors")
    mary.main.get_by_label("which one is meant?").fill(RULE)
    mary.press("Say which one is meant")
    mary.is_at("Publish version 2")
    mary.sees("its guidance changed", "go back to the annotators: 12. Answers needed: 24.")
    mary.main.get_by_label("A note for the annotators").fill("Only the board counts.")
    mary.press("Publish")
    mary.follow("Back to the project")

    jane = Person(visit(second, "annotate/"))
    jane.sees("The contract has changed.", "Only the board counts.", "asked again", RULE)
    key = jane.heading.inner_text()
    jane.answer(key, {"Meeting city": notes[project.documents.get(key=key).text][0]})
    expect(jane.heading).not_to_have_text(key)
    assert answer_all(second, notes, the_boards) == piloted - {key}
    assert answer_all(first, notes, the_boards) == piloted

    start_pilot(mary, 12)
    fresh = answer_all(first, notes, the_boards)
    assert answer_all(second, notes, the_boards) == fresh
    assert (len(fresh), fresh & piloted) == (12, set())
    mary.page.reload()
    mary.sees("Pilot 2 reliable", "Pilot 1 ill-defined")
    mary.press("End it, and offer the rest")
    mary.follow("Fields")
    mary.is_at("Agreement reliable")
    mary.follow("Meeting city")
    expect(mary.row("Version 1")).to_contain_text("ill-defined")
    expect(mary.main.get_by_role("row", name="Version 2")).to_contain_text("24 of 24")
    assert len(answer_all(first, notes, the_boards)) == 2


def test_a_contract_is_written_from_an_example_with_a_live_preview(mary, manager):
    users.add_user(manager.user.name, is_administrator=True)
    mary.page.goto("/new/")
    mary.main.get_by_label("Name").fill("Invoices")
    mary.main.get_by_label("example answer").fill('{"vendor": "ACME", "total": 9.5, "spare": 1}')
    mary.press("Create project")
    preview = mary.main.get_by_role("region", name="Preview")
    expect(preview).to_contain_text("No guidance")

    mary.write_setting("vendor", "Label", "Who sold it")
    expect(preview).to_contain_text("Who sold it")
    mary.field("spare").get_by_role("button", name="Remove").click()
    expect(mary.field("spare")).to_have_count(0)
    mary.press("+ Add a field")
    expect(mary.field("field_1").get_by_label("Name in the JSON")).to_be_focused()
    mary.page.keyboard.type("currency")
    mary.field("field_1").get_by_label("Type", exact=True).select_option("One of a list")
    expect(preview).to_contain_text("currency needs at least one option.")
    mary.write_setting("field_1", "Options", "EUR\nPEN")
    expect(preview).to_contain_text("A closed list with no way out")
    mary.press("Source")
    assert '"PEN"' in mary.main.get_by_label("JSON Schema").input_value()
    mary.press("Review and publish")
    mary.sees("Nobody has to answer anything again.")
    mary.press("Publish")
    mary.follow("Back to the project")

    contract = Project.objects.get(name="Invoices").contract
    assert [field.label for field in contract.fields] == ["Who sold it", "total", "currency"]
    assert contract.fields[2].options == ("EUR", "PEN")


def test_gold_is_released_and_downloaded(project, mary, first, second):
    notes = add_notes(project, 2)
    for member in (first, second):
        answer_all(member, notes, the_boards)

    mary.go("Releases")
    mary.press("Make the release")
    mary.follow("See the release")
    mary.press("Export the archive")
    with mary.page.expect_download() as download:
        mary.follow("Download")

    with zipfile.ZipFile(download.value.path()) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("dev.jsonl"))
        lines = [json.loads(line) for line in archive.read(name).splitlines()]
    assert [line["answer"]["meeting_city"] for line in lines] == ["Paris", "Madrid"]
