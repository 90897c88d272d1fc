"""Answering on the pages themselves."""

import json
import re
from decimal import Decimal

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotate.models import Original, Role
from extraction.answers import Entry, Span, State
from extraction.jsontext import dumps
from extraction.originals import ocr
from extraction.originals.words import Phrase, Place, Word
from tests.journeys.workbench.bench import Bench, stored, stored_values
from tests.journeys.workbench.invoices import ITEMS, invoice_pdf, invoice_project, upload
from tests.journeys.workbench.paper import Paper
from tests.support import cast
from tests.support.contracts import NUMBER, TEXT, object_of
from tests.support.corpora import corpus
from tests.support.original_files import at, pdf, saved, sheet
from tests.support.pages import run_jobs_at_once
from tests.support.steps import add_run

BUYER = "John Doe 1 Long Example Street, Floor 2 Exampleton"
TABLET = {"viewport": {"width": 768, "height": 1024}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def project(transactional_db, monkeypatch):
    run_jobs_at_once(monkeypatch)
    return cast.new_project(object_of(number=TEXT, buyer=TEXT, total=NUMBER))


def violations(page):
    return Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa"]}).response["violations"]


def test_every_value_that_ocr_read_on_six_scans_is_picked_in_one_move(visit, monkeypatch):
    run_jobs_at_once(monkeypatch)
    project = cast.new_project(object_of(company=TEXT, date=TEXT, address=TEXT, total=TEXT))
    page = visit(cast.join(project, "Mary Major", Role.MANAGER), "data/upload/documents/")
    page.set_default_timeout(300_000)
    bench = Bench(page)
    page.get_by_label("Or a whole folder").set_input_files(corpus("sroie") / "images")
    bench.press("Read them")
    bench.sees("6 new")
    bench.sees("Pages read by OCR, which can misread letters and digits: 6.")
    with (corpus("sroie") / "references.jsonl").open() as lines:
        references = {line["id"]: line["answer"] for line in map(json.loads, lines)}

    page.goto("/p/acme/annotate/")
    paper, picked = Paper(bench), 0
    for key, text in project.documents.order_by("key").values_list("key", "text"):
        bench.is_at(key)
        for name, value in references[key].items():
            letters = r"\s*".join(map(re.escape, "".join(value.split())))
            read = re.search(rf"(?<![\d.]){letters}(?!\d)", text, re.IGNORECASE)
            bench.input(name).focus()
            if not read:
                bench.type("Not read")
                continue
            paper.pick(read.group(), text.count(read.group(), 0, read.start()))
            expect(bench.input(name)).to_have_value(" ".join(read.group().split()))
            picked += 1
        bench.keys("Control+Enter")
    bench.has_finished()
    print(f"Values that OCR read, of 24: {picked}")
    assert picked >= 16


@pytest.mark.parametrize(
    ("rotation", "turns", "zooms"), [(0, 0, 0), (90, 0, 0), (90, 3, 2), (0, 2, 0)]
)
def test_words_are_picked_at_any_zoom_and_rotation(bench, manager, rotation, turns, zooms):
    upload(manager, invoice_pdf(page_entries=f"/Rotate {rotation}"))
    screen = bench(manager)
    paper = Paper(screen)
    expect(screen.input("number")).to_be_focused()
    screen.keys(*["Alt+u"] * turns, *["Alt+i"] * zooms)

    paper.click("A-10442", click_count=2)
    paper.drag_words("John", "Exampleton")
    paper.click("2728.00")
    assert paper.has_box_on("evidence", "2728.00")
    screen.keys("Control+Enter")

    screen.has_finished()
    assert stored_values(manager) == {"number": "A-10442", "buyer": BUYER, "total": 2728}
    assert len(stored(manager)["buyer"].evidence) in (1, 3)


def test_a_box_is_where_the_picture_has_its_word(bench, manager):
    upload(manager, pdf(at(119, 757, "ACME")))
    screen = bench(manager)
    paper = Paper(screen)
    paper.click("ACME")

    def share():
        page = screen.page.locator(".sheet").bounding_box()
        box = paper.layer("evidence").bounding_box()
        return (box["x"] - page["x"]) / page["width"], (box["y"] - page["y"]) / page["height"]

    assert share() == pytest.approx((0.2, 0.09), abs=0.005)
    screen.press("Turn the page round")
    assert share() == pytest.approx((0.896, 0.2), abs=0.005)


def test_fields_and_boxes_lead_to_each_other_and_search_marks_the_page(bench, manager):
    upload(manager, invoice_pdf())
    screen = bench(manager)
    paper, page = Paper(screen), screen.page
    page.mouse.move(*paper.middle("Supplies"))
    assert paper.has_box_on("pointed", "Supplies")
    screen.type("A-1")
    screen.keys("ArrowDown", "Enter")
    paper.frame("Jane", "Sampleville", right=paper.box("Road")["right"])
    expect(screen.input("buyer")).to_have_value("Jane Roe 9 Sample Road Sampleville")
    paper.click("2728.00")

    screen.input("number").focus()
    expect(paper.layer("current")).to_be_in_viewport()
    expect(paper.layer("current")).to_have_text("number")
    paper.click("Roe")
    expect(screen.input("buyer")).to_be_focused()
    assert violations(page) == []

    page.get_by_role("searchbox").fill("model t")
    expect(paper.layer("found-here")).to_be_in_viewport()
    expect(page.get_by_role("spinbutton", name="Page")).to_have_value("2")
    screen.keys("Alt+v")
    expect(page.locator('[data-page="2"]')).to_be_in_viewport()
    page.reload()
    expect(page.get_by_role("region", name="Original")).to_be_hidden()


def test_a_misread_value_keeps_its_box_and_one_can_be_drawn(bench, manager, monkeypatch):
    places = ("A-1O4", Place(20, 120, 20, 30)), ("9.60", Place(20, 80, 60, 30))
    read = [Phrase([Word(text, where.corners(0))], 0, n) for n, (text, where) in enumerate(places)]
    monkeypatch.setattr(ocr, "read", lambda image, width: read)
    document = upload(manager, saved(sheet("A-104", "9.00", "ACME")), "a.png")
    screen = bench(manager)
    paper = Paper(screen)

    paper.click("A-1O4")
    left, top, width, height = screen.page.locator(".sheet").bounding_box().values()
    paper.drag(
        (left + width * 0.04, top + height * 0.33), (left + width * 0.25, top + height * 0.45)
    )
    screen.type("ACME")
    screen.keys("Enter")
    paper.click("9.60")
    screen.input("total").fill("")
    screen.type("9.00")
    screen.input("number").fill("Another")
    screen.is_saved()
    screen.page.reload()
    expect(paper.layer("evidence")).to_have_count(2)
    screen.keys("Control+Enter")

    screen.has_finished()
    entries, start = stored(manager), document.text.index("9.60")
    assert entries["total"] == Entry(State.VALUE, 9, "", (Span(start, start + 4),))
    assert entries["buyer"].evidence[0].box == pytest.approx((1, 400, 3300, 2500, 4500), abs=40)
    assert entries["number"].evidence == ()


def test_on_a_tablet_a_finger_scrolls_taps_and_selects(bench, manager):
    upload(manager, invoice_pdf())
    cast.add_documents(manager.project, "Sold to John Doe of ACME")
    screen = bench(manager, **TABLET)
    paper, page = Paper(screen, by_finger=True), screen.page
    word = paper.box("Supplies")
    assert word["bottom"] - word["top"] >= 13
    assert page.evaluate("document.documentElement.scrollWidth") == 768

    x, y = paper.middle("Hex bolt")
    paper.drag((x, y), (x, y - 150))
    page.wait_for_function("() => document.querySelector('[data-original]').scrollTop > 50")
    page.wait_for_timeout(1000)
    paper.drag_words("ACME", "Supplies")
    paper.drag_words("John", "Exampleton", rests=True)
    paper.click("2728.00")
    screen.press("Submit")
    screen.sees("Sold to John Doe of ACME")
    assert stored_values(manager) == {"number": "ACME Supplies", "buyer": BUYER, "total": 2728}

    paper.drag_words("John", "ACME")
    expect(screen.input("number")).to_have_value("John Doe of ACME")


def test_a_long_document_loads_only_the_pages_in_view(bench, manager):
    filler = "".join(at(50, 700 - 12 * row, "ACME sells anvils. " * 5) for row in range(5))
    upload(manager, pdf(*(at(50, 800, f"Page {n} of many") + filler for n in range(1, 61))))
    screen = bench(manager)
    assert "Page 50 of many" not in screen.page.request.get(screen.page.url).text()
    screen.page.route("**/original/text/", lambda route: route.abort())
    screen.page.reload()
    screen.sees("has not arrived")
    screen.page.unroute("**/original/text/")
    screen.page.get_by_role("searchbox").fill("Page 50")
    screen.sees("1 of 1")
    screen.input("number").focus()
    Paper(screen).click("50")

    expect(screen.input("number")).to_have_value("50")
    loaded = screen.page.evaluate("performance.getEntriesByType('resource').map(e => e.name)")
    pages = {int(found[1]) for name in loaded if (found := re.search(r"original/(\d+)/", name))}
    assert {1, 50} <= pages
    assert len(pages) < 20


def test_a_page_that_cannot_be_drawn_says_so_and_its_text_works(bench, manager):
    upload(manager, invoice_pdf())
    Original.objects.get().path.write_bytes(b"Damaged")
    screen = bench(manager)

    screen.sees("This page cannot be drawn")
    screen.page.get_by_role("button", name="Show the text").first.click()
    screen.click_text("A-10442")
    expect(screen.input("number")).to_have_value("A-10442")


def test_adjudication_and_review_show_each_side_on_the_page(bench, manager, first, second):
    document = upload(manager, invoice_pdf())
    start = document.text.index("Jane Roe")
    jane = Entry(State.VALUE, "Jane Roe", "", (Span(start, start + 8),))
    cast.answer(first, number="A-10442", buyer=jane, total=2728)
    cast.answer(second, number="A-10442", buyer="John Doe", total=Decimal("15.00"))
    screen = bench(manager, f"adjudicate/{document.pk}/")
    paper, page = Paper(screen), screen.page

    assert paper.has_box_on("marks", "Jane Roe")
    assert paper.has_box_on("in-question", "John Doe")
    expect(page.locator('[data-layer="marks"] .box:not(.found)')).to_have_count(1)
    screen.sees("found by search")
    screen.field("buyer").get_by_text("John Doe").click()
    screen.field("total").get_by_text("2728").click()
    expect(page.locator('[data-layer="marks"] .box', has_text="total")).to_have_count(4)
    screen.press("Settle")
    screen.sees("Nothing is waiting")

    answer = {"number": "A-10442", "buyer": "Jane Roe", "total": 2728}
    run = add_run(manager.project, [{"id": "a", "output": json.dumps(answer)}])
    page.goto(f"/p/acme/runs/{run.pk}/verdicts/{document.pk}/")
    expect(page.locator(".box.output.found")).to_have_text("buyer")
    assert paper.has_box_on("marks", "John Doe")
    assert violations(page) == []


def test_a_row_that_one_side_left_out_is_what_the_reviewer_sees(
    bench, transactional_db, monkeypatch
):
    run_jobs_at_once(monkeypatch)
    manager = invoice_project()
    first, second = (cast.join(manager.project, name) for name in ("John Doe", "Jane Doe"))
    document = upload(manager, invoice_pdf())
    head = {"number": "A-10442", "buyer": "John Doe", "total": 1}
    cast.answer(first, **head, items=ITEMS)
    cast.answer(second, **head, items=ITEMS[:-1])
    screen = bench(manager, f"adjudicate/{document.pk}/")
    paper, page = Paper(screen), screen.page

    screen.sees("only the 19 parts that all answers share")
    assert paper.has_box_on("in-question", "430.50")
    expect(paper.layer("in-question")).to_have_count(4)
    page.get_by_role("radio", name=ITEMS[-1]["description"]).check()
    screen.press("Settle")
    screen.sees("Nothing is waiting")

    output = dumps(head | {"items": ITEMS[:-1]})
    run = add_run(manager.project, [{"id": "a", "output": output}])
    page.goto(f"/p/invoices/runs/{run.pk}/verdicts/{document.pk}/")
    expect(paper.layer("in-question")).to_have_count(4)
    page.get_by_role("rowheader", name="amount").click()
    expect(paper.layer("in-question")).to_have_count(1)
    expect(paper.layer("in-question")).to_be_in_viewport()
    assert paper.has_box_on("in-question", "430.50")


def test_a_label_with_no_room_hides_no_word(bench, manager, first, second):
    lines = (at(400, 700 - 13 * n, f"Reference number A-{n} of ACME Ltd") for n in range(3))
    document = upload(manager, pdf("".join(lines)))
    for annotator, number in (first, "A-1"), (second, "A-2"):
        cast.answer(annotator, number=number, buyer="ACME", total=1)
    paper = Paper(bench(manager, f"adjudicate/{document.pk}/"))

    assert paper.has_box_on("marks", "A-1")
    # The last line has room below it, and the middle one has none.
    expect(paper.layer("marks").locator(".box-label")).to_have_count(1)
