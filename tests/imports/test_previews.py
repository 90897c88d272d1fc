"""The upload page shows what it understood, and imports the file as it was shown."""

import html
import os
import re

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from annotate.domain.agreement.figures import agreement
from annotate.domain.imports.previews import PendingUpload
from annotate.domain.projects.configuration import create_project
from annotate.models import Role
from extraction import Contract
from tests.support import cast
from tests.support.contracts import CASES
from tests.support.corpora import corpus
from tests.support.data_files import write_workbook
from tests.support.original_files import saved, sheet, zipped
from tests.support.pages import client_of, file, run_jobs_at_once, url


@pytest.fixture(autouse=True)
def _jobs(monkeypatch):
    run_jobs_at_once(monkeypatch)


def preview(manager, kind, **form):
    page = client_of(manager).post(url(manager, "upload", kind), form, HTTP_HX_REQUEST="true")
    assert page.status_code == 200
    return page.text


def send(manager, kind, **form):
    return client_of(manager).post(url(manager, "upload", kind), form, follow=True).text


def kept(page):
    return re.search(r'name="kept" value="([^"]+)"', page)[1]


def test_a_preview_imports_nothing_and_shows_text_as_text(project, manager):
    page = preview(manager, "documents", file=file("id;text;<b>\n007;<i>;<u>\n", "<a>.csv"))

    assert "a table separated by semicolons" in page
    assert set(re.findall(r"&lt;(\w)&gt;", page)) == set("abiu")
    assert not re.search("<[aiu]>", page)
    assert not project.jobs.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\3\4", "damaged workbook"),
        (b"[{}, 1", "must hold objects"),
        (b"\x1f\x8b\x08\x08", "is compressed"),
        (b"\x81\x8d", "not UTF-8 text"),
        (b'id,meeting_city\n1,"', "quote mark"),
        (b'{"id": 1, "answer": {"town": "Lyon"}}', "is not in the contract"),
        (b'[{"data": {"text": "a"}}]', "has no ground truth"),
    ],
)
def test_a_preview_names_what_is_wrong(manager, content, message):
    assert message in html.unescape(preview(manager, "references", file=file(content, "a")))


def test_the_chosen_sheet_is_imported_once(project, manager, tmp_path):
    sheets = {name: [["id", "text"], [1, name]] for name in ("Old", "New")}
    book = file(write_workbook(tmp_path / "a.xlsx", **sheets).read_bytes(), "a.xlsx")
    form = {"kept": kept(preview(manager, "documents", file=book)), "sheet": "New"}

    assert "1 new" in send(manager, "documents", **form)
    assert "required" in send(manager, "documents", **form)
    assert project.documents.get().text == "New"


def test_a_label_studio_export_goes_in_four_times_with_what_the_preview_selected(db):
    samples = corpus("label-studio")
    project = create_project("acme", Contract.load(samples / "label_config.xml"))
    manager = cast.join(project, "Mary Major", Role.MANAGER)
    content = (samples / "export.snapshot.json").read_bytes()

    for kind, count in ("documents", 5), ("annotations", 7), ("references", 2), ("outputs", 4):
        page = preview(manager, kind, file=file(content, "export.json"))
        selects = re.findall(r'<select name="([^"]+)"(.*?)</select>', page, re.DOTALL)
        form = {name: re.search(r'value="([^"]*)" selected', body)[1] for name, body in selects}

        assert f"{count} new" in send(manager, kind, kept=kept(page), run="a", scope="all", **form)
    assert agreement(project).to_dict()["fields"]["descuentos"]["n"] == 2


def test_a_refused_form_keeps_its_file(project, manager):
    page = send(manager, "outputs", file=file("id,output\n1,{}\n"), run="a\u202e", scope="all")

    assert "1 new" in send(manager, "outputs", kept=kept(page), run="a", scope="all")


def test_a_waiting_file_is_its_uploaders_alone_and_only_for_a_day(project, manager):
    token = kept(preview(manager, "documents", file=file("id,text\n1,a\n")))
    other, path = (
        cast.join(project, "Jane Roe", Role.MANAGER),
        PendingUpload.find(manager, token).path,
    )

    assert "Preview" not in preview(other, "documents", kept=token)
    os.utime(path, (0, 0))
    preview(other, "documents", file=file("id,text\n"))
    assert not path.exists()


def test_a_page_speaks_of_no_command_line_flag(manager):
    page = preview(manager, "references", file=file("id,town\n1,Lyon\n", "a.csv"))
    refusal = send(manager, "references", kept=kept(page))

    for shown in page, refusal:
        assert "Match it to a field, or leave it out." in shown


def shown_choices(page):
    """What a browser would send."""
    soup = BeautifulSoup(page, "html.parser")
    inputs = soup.select("input[type=hidden], input[checked]")
    chosen = {select["name"]: select.find(selected=True) for select in soup.select("select")}
    return {each["name"]: each.get("value", "") for each in inputs} | {
        name: option["value"] for name, option in chosen.items() if option
    }


def control(page, label):
    return BeautifulSoup(page, "html.parser").find("label", string=label)["for"].removeprefix("id_")


@pytest.mark.parametrize("name", ["a.csv", "1.txt", "a.zip"])
def test_the_text_is_shown_in_each_usual_encoding(project, manager, name):
    text = "Счёт на оплату от ACME"
    contents = {
        "a.csv": (CASES / "files/cp1251.csv").read_bytes(),
        "1.txt": text.encode("cp1251"),
        "a.zip": zipped({"1.txt": text.encode("cp1251")}),
    }

    page = preview(manager, "documents", file=file(contents[name], name))

    assert re.search(rf"Cyrillic \(cp1251\)</span> <bdi>[1;]*{text}<", page)
    assert "Ñ÷¸ò" in page
    assert "--encoding" not in page
    assert "1 new" in send(manager, "documents", kept=kept(page), encoding="cp1251")
    assert project.documents.get().text == text


def test_the_header_row_can_be_chosen(project, manager):
    page = preview(manager, "documents", file=file("id,text\nID,Text\n1,a\n", "a.csv"))

    assert "Automatic, 1: “id | text”" in page
    assert "1 new" in send(manager, "documents", kept=kept(page), header_row="2")


def test_choices_that_do_not_suit_the_next_file_are_dropped(project, manager, tmp_path):
    book = write_workbook(tmp_path / "a.xlsx", Data=[["id", "text"], [1, "é"]]).read_bytes()
    stale = {"sheet": "Old", "header_row": "9", "encoding": "cp1251"}

    for content in book, "id,text\n2,é\n":
        assert "1 new" in send(manager, "documents", file=file(content, "a"), **stale)
    assert [document.text for document in project.documents.all()] == ["é", "é"]


def test_a_corrected_file_is_read_as_the_refused_one_was(project, manager):
    cast.add_documents(project, "ACME meets in Lyon.")
    table = "Notas;ACME\nCódigo;Ciudad\n%s;Lyon\nd1;Lyon\n%s;Lyon\n"
    first = file((table % ("d8", "d9")).encode("cp1252"), "a.csv")
    settings = {"encoding": "cp1252", "header_row": "2"}
    page = preview(manager, "references", file=first, **settings)
    matches = {control(page, "Código"): "key:id", control(page, "Ciudad"): "field:meeting_city"}

    refusal = send(manager, "references", **(shown_choices(page) | matches))
    link = re.search(r'href="([^"]+)">Upload a corrected file', refusal)[1]
    again = shown_choices(client_of(manager).get(link).text)
    corrected = file((table % ("d1", "d1")).encode("cp1252"), "b.csv")
    page = preview(manager, "references", file=corrected, **again)

    assert "Lines to correct: 2." in refusal
    assert "1 new" in send(manager, "references", **shown_choices(page))
    other = cast.join(project, "Jane Roe", Role.MANAGER)
    assert "header_row" not in shown_choices(client_of(other).get(link).text)


def test_chosen_text_files_take_an_encoding(project, manager):
    chosen = [file("Счёт".encode("cp1251"), "a.txt"), file("ACME", "b.txt")]

    client_of(manager).post(
        url(manager, "upload-originals"), {"chosen": chosen, "encoding": "cp1251"}
    )

    assert {document.text for document in project.documents.all()} == {"Счёт", "ACME"}


def test_a_file_that_is_not_text_is_offered_no_encoding(manager):
    parquet = pd.DataFrame({"id": ["d1"], "text": ["Lyon"]}).to_parquet()
    files = {"a.parquet": parquet, "a.bmp": saved(sheet(size=(9, 9)), "BMP")}

    for name, content in files.items():
        assert "not UTF-8" not in preview(manager, "documents", file=file(content, name))
    table = file("id,text\n1,Coruña\n".encode("utf-16-le"), "a.csv")
    assert "<bdi>id,text 1,Coruña</bdi>" in preview(manager, "documents", file=table)
