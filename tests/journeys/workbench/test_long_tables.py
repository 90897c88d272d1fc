"""A long table has cells only near the view, and loses nothing of the rest."""

import pytest
from playwright.sync_api import expect

from annotate.models import Role
from extraction.answers import Entry, Span
from tests.journeys.workbench.bench import stored, stored_values
from tests.journeys.workbench.orders import alone_with
from tests.journeys.workbench.paper import Paper
from tests.support import cast

_COLUMNS = {
    "name": {"type": "string"},
    "count": {"type": "integer"},
    "unit": {"enum": ["kg", "box"]},
    "note": {"type": "string"},
}
_ITEMS = {"type": "array", "items": {"type": "object", "properties": _COLUMNS}}
_ROWS = [
    {"name": f"Item {row:03}", "count": row, "unit": "kg", "note": "a+b & <c>=ñ"}
    for row in range(300)
]
_TEXT = "\n".join(row["name"] for row in _ROWS)


@pytest.fixture
def project(transactional_db):
    project = cast.new_project({"properties": {"items": _ITEMS}})
    cast.add_documents(project, _TEXT)
    return project


def as_sheet(rows):
    return "".join("\t".join(map(str, row.values())) + "\n" for row in rows)


def with_evidence(rows):
    starts = (_TEXT.index(row["name"]) for row in rows)
    return Entry.of(rows, tuple(Span(at, at + 8, (n, "name")) for n, at in enumerate(starts)))


def changed(changes):
    return [row | changes.get(number, {}) for number, row in enumerate(_ROWS)]


def has_focus_on(screen, text):
    expect(screen.page.locator(":focus")).to_have_value(text)


def test_it_is_pasted_edited_reopened_and_submitted_whole(bench, project):
    member = cast.join(project, "John Doe")
    screen = bench(member)
    screen.input("name").focus()
    screen.paste(as_sheet(changed({200: {"count": "many"}, 250: {"unit": "KG"}})))
    screen.sees("Rows pasted: 300.")
    screen.keys("Control+ArrowDown")
    screen.type("Last")
    screen.keys("Control+ArrowUp")
    expect(screen.page.locator("[data-row]").last).to_contain_text("Last · 299")
    assert screen.input("name").count() < 100

    screen.is_saved()
    screen.page.reload()
    has_focus_on(screen, "many")
    screen.sees("“many” is not a whole number")
    screen.type("200")
    screen.keys("Alt+x", "Control+z", "Control+Enter")

    screen.has_finished()
    assert stored_values(member) == {"items": changed({299: {"name": "Last"}})}


def test_what_never_reached_the_server_comes_back(bench, project):
    member = cast.join(project, "John Doe")
    screen = bench(member)
    screen.page.add_init_script("navigator.sendBeacon = () => true")
    screen.page.reload()
    screen.page.route("**/draft/", lambda route: route.abort())
    screen.input("name").focus()
    screen.paste(as_sheet(_ROWS))
    screen.sees("No connection")

    screen.page.reload()
    screen.page.unroute("**/draft/")
    screen.is_saved()
    screen.keys("Control+Enter")

    screen.has_finished()
    assert stored_values(member) == {"items": _ROWS}


def test_a_paste_over_folded_rows_is_taken_back_with_their_evidence(bench, project):
    member = cast.join(project, "John Doe")
    seat = cast.answer(member, items=with_evidence(_ROWS))
    screen = bench(member, f"annotate/{seat.pk}/")
    screen.input("name").first.focus()
    screen.paste("Other\t1\n" * 400)
    screen.page.locator("[data-row]").nth(150).scroll_into_view_if_needed()
    expect(screen.page.locator("[data-row]").nth(150).locator("textarea").first).to_have_value(
        "Other"
    )
    screen.keys("Control+z")
    screen.input("count").first.fill("7")
    screen.keys("Control+Enter")

    screen.has_finished()
    assert stored(member) == {"items": with_evidence(changed({0: {"count": 7}}))}


def test_it_is_captured_with_the_evidence_of_every_row(bench, project):
    member = cast.join(project, "John Doe")
    cast.answer(member, items=[])
    lines = (f"{row['name']}   {row['count']:5}   kg     ok" for row in _ROWS[:150])
    cast.add_documents(project, "\n".join(["name       count   unit   note", *lines, "", "END"]))
    screen = bench(member)
    screen.page.set_viewport_size({"width": 1280, "height": 3600})
    paper = Paper(screen)

    screen.keys("Alt+t")
    first, below = paper.box("name"), paper.box("END")
    paper.drag((first["left"] - 8, first["top"] - 2), (600, below["top"] - 4))
    screen.sees("Rows: 150.")
    screen.keys("Enter", "Control+Enter")

    screen.has_finished()
    items = stored(member)["items"]
    assert items.value == [row | {"note": "ok"} for row in _ROWS[:150]]
    assert {span.location[0] for span in items.evidence} == set(range(150))


def test_a_reviewer_goes_from_dispute_to_dispute(bench, project):
    first, second = (cast.join(project, name) for name in ("John Doe", "Jane Doe"))
    cast.answer(first, items=with_evidence(_ROWS))
    cast.answer(second, items=with_evidence(changed({100: {"count": 1}, 200: {"count": 2}})[:-1]))
    screen = bench(cast.join(project, "Max Doe", Role.REVIEWER), "adjudicate/")

    screen.keys("3", "3")
    screen.type("555")
    screen.keys("Enter", "3")
    expect(screen.page.locator(":focus")).to_be_in_viewport()
    screen.type("777")
    screen.keys("Enter", "1")
    screen.is_saved()
    screen.page.reload()
    screen.keys("Control+Enter")

    screen.sees("d1 is gold.")
    document = project.documents.get()
    gold = project.version.unpack(document.gold.entries)["items"]
    expected = changed({100: {"count": 555}, 200: {"count": 777}})
    assert sorted(gold.value, key=lambda row: row["name"]) == expected
    assert len(gold.evidence) == len(_ROWS)


def test_past_a_limit_the_cause_is_named_and_nothing_is_lost(bench, project, settings):
    member = cast.join(project, "John Doe")
    screen = bench(member)
    screen.input("name").focus()
    screen.paste("Item\t1\n" * 4001)
    screen.sees("Nothing was added, since this table holds at most 4000 rows.")

    settings.DATA_UPLOAD_MAX_NUMBER_FIELDS = 1000
    screen.paste(as_sheet(_ROWS))
    screen.sees("This is more than one form can send")
    with screen.page.expect_response(lambda response: "hx-request" in response.request.headers):
        screen.keys("Control+Enter")
    expect(screen.input("name").first).to_be_editable()
    screen.sees("This is more than one form can send")

    settings.DATA_UPLOAD_MAX_NUMBER_FIELDS = 2000
    screen.keys("Control+Enter")
    screen.has_finished()
    assert stored_values(member) == {"items": _ROWS}


def test_a_refused_answer_keeps_its_message_in_a_blank_cell(bench, db):
    row = {"type": "object", "properties": _COLUMNS, "required": ["name", "count"]}
    screen = bench(alone_with({"items": {"type": "array", "items": row}}))
    gaps = [each | {"count": ""} if n in (0, 200) else each for n, each in enumerate(_ROWS)]
    screen.paste(as_sheet(gaps))
    refusal = screen.page.get_by_text("The contract needs a value here.")

    for count in "1", "2":
        with screen.page.expect_response(lambda r: "/draft/" not in r.url):
            screen.keys("Control+Enter")
        expect(refusal).to_be_in_viewport()
        screen.is_saved()
        expect(refusal).to_be_in_viewport()
        screen.type(count)
        screen.is_saved()
        expect(refusal).to_have_count(0)
    screen.keys("Control+Enter")
    screen.has_finished()


def test_a_refused_decision_goes_to_the_row_that_is_still_open(bench, project):
    first, second = (cast.join(project, name) for name in ("John Doe", "Jane Doe"))
    cast.answer(first, items=_ROWS)
    cast.answer(second, items=_ROWS[:150] + _ROWS[151:])
    screen = bench(cast.join(project, "Max Doe", Role.REVIEWER), "adjudicate/")
    screen.keys("3")
    screen.press("Settle")

    expect(screen.page.get_by_text("Choose one.")).to_be_in_viewport()
    expect(screen.page.get_by_role("radio", name="Keep")).to_be_focused()
    screen.keys("1")
    expect(screen.page.get_by_text("Choose one.")).to_have_count(0)
    screen.press("Settle")
    screen.sees("d1 is gold.")
    assert cast.gold_of(project.documents.get())["items"] == _ROWS


def test_a_list_in_a_row_takes_its_column_of_a_paste(bench, db):
    tags = {"type": "array", "items": {"type": "string"}}
    columns = {
        "name": {"type": "string"},
        "tags": tags,
        "parts": _ITEMS,
        "note": {"type": "string"},
    }
    member = alone_with({"items": {"type": "array", "items": {"properties": columns}}})
    screen = bench(member)
    screen.paste("".join(f'Old\t"x\ny\nz"\t\t{row}\n' for row in range(200)))
    screen.paste("".join(f'Item {row}\t"a, b\nc"\tlost\tN{row}\n' for row in range(200)))

    expect(screen.page.get_by_text("had no place here: 1")).to_be_in_viewport()
    screen.keys("Control+Enter")
    screen.has_finished()
    assert [(r["name"], r["tags"], r["note"]) for r in stored_values(member)["items"]] == [
        (f"Item {row}", ["a, b", "c"], f"N{row}") for row in range(200)
    ]
