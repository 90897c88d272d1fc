import io
import json

import pytest
from playwright.sync_api import expect

from annotate.domain.exports import files
from annotate.models import Role
from tests.journeys.workbench.bench import stored_values
from tests.support import cast


@pytest.fixture
def project(db):
    properties = {"name": {"type": "string"}, "other": {"type": "string"}}
    return cast.new_project({"type": "object", "properties": properties}, overlap=1)


def exported_gold(project):
    file, kind = io.BytesIO(), files.Kind.GOLD
    files.write(project, kind, files.documents_in(project, kind), file, None, lambda _: None)
    return json.loads(file.getvalue())


@pytest.mark.parametrize(
    ("text", "dragged", "clicked"),
    [
        ("🎉👩‍💻 ACME 🎉 hired John Doe in 🎉 Lyon", "John Doe", "Lyon"),
        ("ACME\r\n\r\nhired John\r\nDoe in\r\nLyon\r\n", "John\r\nDoe", "Lyon"),
        ("\n   ACME \t hired   John    Doe   in      Lyon", "John    Doe", "Lyon"),
        ("Cafe\u0301 ACME: Jose\u0301 Doe, Bogota\u0301.", "Jose\u0301 Doe", "Bogota\u0301"),
        ("חברת ACME העסיקה את פלוני אלמוני בעיר ليون היום", "פלוני אלמוני", "ليون"),
        ("ACME <b>&amp;\fpage two 🎉\fJohn Doe in Lyon", "John Doe", "Lyon"),
    ],
    ids=["emoji", "CRLF", "spaces", "combining accents", "right to left", "markup and pages"],
)
def test_evidence_is_exactly_the_quote(bench, project, first, text, dragged, clicked):
    cast.add_documents(project, text)
    screen = bench(first)
    screen.drag_text(dragged)
    screen.click_text(clicked)
    screen.is_saved()
    screen.page.reload()
    assert screen.highlighted("evidence") == [dragged, clicked]
    screen.press("Submit")
    screen.has_finished()

    line = exported_gold(project)
    spans = [span for name in ("name", "other") for span in line["evidence"][name]]
    assert [text[span["start"] : span["end"]] for span in spans] == [dragged, clicked]
    assert [span["quote"] for span in spans] == [dragged, clicked]
    assert line["answer"] == {"name": " ".join(dragged.split()), "other": clicked}


def test_editing_a_value_keeps_its_evidence_and_clearing_it_does_not(bench, project, first):
    cast.add_documents(project, "ACME hired Jonh in Lyon")
    screen = bench(first)
    screen.click_text("Jonh")
    screen.click_text("Lyon")
    screen.input("name").fill("John")
    screen.input("other").fill("")
    screen.input("other").fill("Paris")
    screen.press("Submit")
    screen.has_finished()

    assert exported_gold(project)["evidence"] == {
        "name": [{"start": 11, "end": 15, "quote": "Jonh"}]
    }


def test_a_long_document_has_pages_find_and_a_way_back_to_the_evidence(bench, project, first):
    filler = "ACME minutes, with nothing of note on this line.\n" * 103
    text = "\f".join([filler] * 99 + ["Signed by Stiles, in Bogotá.\n" + filler])
    assert len(text) >= 500_000
    cast.add_documents(project, text)
    screen = bench(first)
    page_picker = screen.page.get_by_role("spinbutton", name="Page")

    screen.keys("Alt+b")
    screen.type("bogota")
    screen.sees("1 of 1")
    expect(screen.page.get_by_text("Signed by Stiles")).to_be_in_viewport()
    screen.page.evaluate("new Promise((done) => setTimeout(done, 200))")
    screen.click_text("Stiles")
    expect(screen.input("name")).to_have_value("Stiles")
    expect(screen.input("name")).to_be_in_viewport()

    page_picker.fill("3")
    expect(screen.page.locator("[data-page='3']")).to_be_in_viewport()
    screen.input("name").focus()
    screen.keys("Alt+j")
    expect(screen.page.get_by_text("Signed by Stiles")).to_be_in_viewport()


def test_the_split_can_be_dragged_or_keyed_and_is_remembered(bench, first, document):
    screen = bench(first)
    splitter = screen.page.get_by_role("separator")
    splitter.hover()
    screen.page.mouse.down()
    screen.page.mouse.move(384, 300)
    screen.page.mouse.up()
    splitter.press("ArrowRight")
    screen.page.reload()

    expect(splitter).to_have_attribute("aria-valuenow", "35")
    assert screen.page.get_by_role("region", name="Document").bounding_box()["width"] == 448


def test_a_click_takes_a_whole_date_in_any_language(bench, db):
    day = {"type": "string", "format": "date"}
    project = cast.new_project({"type": "object", "properties": {"day": day}}, overlap=1)
    cast.add_documents(project, "Fattura 2020 (ACME), emessa il 30 dicembre 2019 a Roma.")
    member = cast.join(project, "Jane Roe", Role.ANNOTATOR)
    screen = bench(member)

    screen.click_text("dicembre")
    screen.keys("Control+Enter")
    screen.has_finished()

    assert stored_values(member) == {"day": "2019-12-30"}
