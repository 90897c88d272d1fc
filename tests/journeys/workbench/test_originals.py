import json

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotate.models import Role
from tests.journeys.workbench.bench import Bench, stored_values
from tests.support import cast
from tests.support.corpora import corpus
from tests.support.original_files import at, pdf
from tests.support.pages import client_of, file, run_jobs_at_once, url


def test_six_scans_are_read_and_one_is_annotated_beside_its_image(visit, monkeypatch):
    run_jobs_at_once(monkeypatch)
    printed = {"type": "string"}
    project = cast.new_project(
        {"type": "object", "properties": {"date": printed, "total": printed}}
    )
    manager = cast.join(project, "Mary Major", Role.MANAGER)
    page = visit(manager, "data/upload/documents/")
    page.set_default_timeout(300_000)
    bench = Bench(page)

    page.get_by_label("Or a whole folder").set_input_files(corpus("sroie") / "images")
    bench.press("Read them")
    bench.sees("6 new")
    bench.sees("Pages read by OCR, which can misread letters and digits: 6.")
    texts = dict(project.documents.values_list("key", "text"))
    with (corpus("sroie") / "references.jsonl").open() as lines:
        totals = {line["id"]: line["answer"]["total"] for line in map(json.loads, lines)}
    assert [key for key, text in texts.items() if totals[key] not in text] == []

    page.goto("/p/acme/annotate/")
    bench.is_at("000")
    image = page.get_by_role("img", name="Page 1 of the original")
    expect(image).to_have_js_property("naturalWidth", 463)
    fitted, text = image.bounding_box(), page.get_by_role("region", name="Document").bounding_box()
    assert fitted["x"] + fitted["width"] <= text["x"]
    bench.press("Zoom in")
    bench.keys("Alt+i")
    assert round(image.bounding_box()["width"] / fitted["width"], 1) == 2

    bench.click_text("25/12/2018")
    bench.type("9.00")
    bench.keys("Control+Enter")
    bench.is_at("001")
    expect(image).to_have_js_property("naturalWidth", 439)
    assert stored_values(manager) == {"date": "25/12/2018", "total": "9.00"}


def test_the_pages_of_a_pdf_turn_with_its_text(visit, manager, monkeypatch):
    run_jobs_at_once(monkeypatch)
    pages = ("".join(at(50, 800 - 12 * row, f"Page {n}") for row in range(60)) for n in range(1, 5))
    client_of(manager).post(
        url(manager, "upload-originals"), {"chosen": file(pdf(*pages), "a.pdf")}
    )
    page = visit(manager, "annotate/")

    page.get_by_role("searchbox").fill("Page 3")
    page.keyboard.press("Shift+Enter")
    third = page.get_by_role("img", name="Page 3 of the original")
    expect(third).to_be_in_viewport(ratio=0.9)
    third.hover()
    page.mouse.wheel(0, -5000)
    expect(page.get_by_role("spinbutton", name="Page")).to_have_value("1")
    assert Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa"]}).response["violations"] == []

    page.get_by_label("Show", exact=True).select_option("text")
    page.reload()
    expect(page.get_by_role("region", name="Original")).to_be_hidden()
