"""The upload page shows what it understood, and imports the file as it was shown."""

import html
import os
import re

import pytest

from annotate.domain.agreement.figures import agreement
from annotate.domain.imports.previews import PendingUpload
from annotate.domain.projects.configuration import create_project
from annotate.models import Role
from extraction import Contract
from tests.support import cast
from tests.support.corpora import corpus
from tests.support.data_files import write_workbook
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
    assert re.findall(r"&lt;(\w)&gt;", page) == ["a", "b", "b", "i", "u"]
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
