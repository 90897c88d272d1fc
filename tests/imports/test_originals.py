"""Documents as files: from the upload, through the import, to who may see them."""

import hashlib
import json
import shutil
from importlib import import_module

import pytest
from django.apps import apps

from annotate.domain.annotation import assignment
from annotate.domain.imports import uploads
from annotate.domain.imports.requests import ImportRequest, queue_import
from annotate.jobs import runner
from annotate.models import Job, Original, Role
from extraction import evaluate
from extraction.originals import isolation, ocr
from extraction.originals.words import Phrase, Word
from tests.support import cast, original_files
from tests.support.original_files import CASES, at, pdf, saved, sheet
from tests.support.pages import client_of, file, run_jobs_at_once, url
from tests.support.steps import add_run, city, reply

LYON, LIMA = pdf(at(50, 800, "ACME meets in Lyon.")), pdf(at(50, 800, "ACME meets in Lima."))


@pytest.fixture(autouse=True)
def home(settings, tmp_path, monkeypatch):
    run_jobs_at_once(monkeypatch)
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    return settings.HOME


def upload(manager, files, **more):
    chosen = [file(content, name) for name, content in files.items()]
    client_of(manager).post(url(manager, "upload-originals"), {"chosen": chosen} | more)
    return Job.objects.latest("pk")


def kept(home):
    return sorted(path.read_bytes() for path in home.glob("originals/**/*") if path.is_file())


def test_a_folder_imports_alike_from_the_browser_and_from_its_path(manager, home, tmp_path):
    files = {
        "a.pdf": LYON,
        "may/b.md": b"Notes",
        "may/c.docx": original_files.docx(original_files.paragraph("C")),
    }
    folder = original_files.written(tmp_path / "notes", files)
    asked = ImportRequest(kind="documents", path=folder, file_name="notes")

    uploaded = upload(manager, files, paths=json.dumps([f"notes/{name}" for name in files]))
    again = runner.run(queue_import(manager.project, None, asked).pk)

    assert (uploaded.result["added"], again.result["added"], again.result["unchanged"]) == (3, 0, 3)
    assert dict(manager.project.documents.values_list("key", "text")) == {
        "a": "ACME meets in Lyon.",
        "may/b": "Notes",
        "may/c": "C",
    }
    assert kept(home) == [LYON, files["may/c.docx"]]
    assert (folder / "a.pdf").read_bytes() == LYON


@pytest.mark.ocr
def test_a_refusal_keeps_nothing_and_the_rest_is_taken_without_scanning_again(
    manager, home, monkeypatch
):
    readings = iter(
        [[Phrase([Word("Total 9.50", [(0, 0), (90, 0), (90, 9), (0, 9)])], 0, 0)], [], []]
    )
    monkeypatch.setattr(ocr, "read", lambda image, width: next(readings))
    files = {"a.pdf": LYON, "b.png": saved(sheet("Total")), "blank.png": saved(sheet())}

    refused = upload(manager, files)
    assert refused.result["errors"] == ["blank.png: has no text that can be read"]
    assert (Original.with_unpublished.count(), LYON in kept(home)) == (0, False)

    client_of(manager).post(url(manager, "valid-lines", refused.pk))
    assert manager.project.documents.get(key="b").text == "Total 9.50"
    assert kept(home) == [LYON, files["b.png"]]
    assert upload(manager, {"b.png": files["b.png"]}).result["unchanged"] == 1


def test_a_file_joins_a_document_with_its_text_and_never_replaces_another(manager, home):
    same, other = cast.add_documents(manager.project, "ACME meets in Lyon.", "Something else")

    refused = upload(manager, {"d1.pdf": LYON, "d2.pdf": LIMA})
    assert refused.result["errors"] == [
        "d2.pdf, field id: “d2” is already in the project with a different text"
    ]
    assert (same.originals.count(), kept(home)) == (0, [])

    client_of(manager).post(url(manager, "valid-lines", refused.pk))
    assert (same.originals.count(), other.originals.count(), kept(home)) == (1, 0, [LYON])


def test_identical_texts_are_pointed_out_once_and_on_each_document(manager):
    (earlier,) = cast.add_documents(manager.project, "ACME meets in Lyon.")

    job = upload(manager, {"copy.pdf": LYON, "other.pdf": LIMA})

    assert job.result["notices"] == ["These documents have identical text: “d1”, “copy”."]
    assert cast.upload(manager.project, "documents", [{"id": "x", "text": "New"}]).notices == []
    pairs = [{"id": f"n{number}", "text": f"Text {number // 2}"} for number in range(24)]
    assert cast.upload(manager.project, "documents", pairs).notices[9:] == [
        "These documents have identical text: “n18”, “n19”.",
        "More texts that are repeated: 2.",
    ]
    page = client_of(manager).get(url(manager, "document", earlier.pk))
    assert [other.key for other in page.context["duplicates"]] == ["copy"]


def test_an_original_is_served_only_to_those_who_may_see_its_document(first, reviewer, manager):
    upload(manager, {"a.pdf": LYON, "b.pdf": LIMA})
    own, other = manager.project.documents.order_by("pk")
    assignment.claim_next(first)
    outsider = cast.join(cast.new_project(slug="other"), "John Roe", Role.MANAGER)

    def statuses(visitor, document, project_of=None):
        routes = ("original", document.pk), ("original-page", document.pk, 1)
        return {client_of(visitor).get(url(project_of or visitor, *r)).status_code for r in routes}

    assert statuses(first, own) == statuses(reviewer, other) == {200}
    assert statuses(first, other) == statuses(outsider, own) == {404}
    assert statuses(outsider, own, manager) == {404}
    assert statuses(None, own, manager) == {302}


def test_the_original_is_on_every_page_of_its_document_and_downloads_unchanged(manager, home):
    upload(manager, {"<b>año.pdf": LYON})
    client, document = client_of(manager), manager.project.documents.get()
    cast.upload(
        manager.project, "references", [{"id": document.key, "answer": {"meeting_city": "Lyon"}}]
    )
    outputs = [{"id": document.key, "output": "{}"}]
    run = cast.upload(manager.project, "outputs", outputs, run="a").run_id
    picture = url(manager, "original-page", document.pk, 1)

    for route in ("document",), ("adjudicate",), ("review", run):
        page = client.get(url(manager, *route, document.pk)).text
        assert (picture in page, "<b>año" in page) == (True, False), route
    download = client.get(url(manager, "original", document.pk))
    assert download.getvalue() == LYON
    assert download["Content-Disposition"] == "attachment; filename*=utf-8''%3Cb%3Ea%C3%B1o.pdf"
    assert client.get(url(manager, "original-page", document.pk, 2)).status_code == 404
    shutil.rmtree(home / "originals")
    assert client.get(picture).status_code == 404


def test_a_busy_reader_skips_no_file_and_a_picture_asks_to_be_tried_again(manager, monkeypatch):
    upload(manager, {"a.pdf": LYON})
    picture = url(manager, "original-page", manager.project.documents.get().pk, 1)
    monkeypatch.setattr(isolation._POOL._places, "acquire", lambda timeout: False)
    client = client_of(manager)
    client.raise_request_exception = False

    job = upload(manager, {"b.pdf": LIMA, "c.txt": b"ACME"}, skip_invalid=True)
    answer = client.get(picture)

    assert job.result["errors"][0].startswith("Too many PDFs")
    assert (answer.status_code, "Too many PDFs" in answer.text) == (503, True)
    assert manager.project.documents.count() == 1


def test_the_lease_is_renewed_at_each_file_though_it_has_no_pages(manager):
    letters = {
        f"{n}.docx": original_files.docx(original_files.paragraph(f"Letter {n}")) for n in range(3)
    }
    path = uploads.save([original_files.zipped(letters)])
    asked = ImportRequest(kind="documents", path=path, file_name="letters.zip")
    reported = set()

    job = queue_import(manager.project, manager, asked)
    runner.run(job.pk, lambda _phase, done, _total: reported.add(done))

    assert reported == {0, 1, 2, 3}


def test_what_was_not_read_is_named_on_the_import_and_to_the_annotator(manager, first):
    logo = original_files.scanned_page(sheet("PAID", size=(99, 60)), "99 0 0 60 50 600")
    pages = [at(50, 800, "ACME meets in Lyon.") + logo] * 2

    job = upload(manager, {"<a>.pdf": pdf(*pages), "b.pdf": LIMA})

    notices = ["Not in the text of <a>.pdf: pictures on pages 1–2."]
    assert job.result["notices"] == notices
    assert "&lt;a&gt;.pdf: pictures" in client_of(manager).get(url(manager, "job", job.pk)).text
    seat = assignment.claim_next(first)
    page = client_of(first).get(url(first, "seat", seat.pk))
    assert "Not in this text: pictures on pages 1–2." in page.text
    assert upload(manager, {"<a>.pdf": pdf(*pages)}).result["notices"] == notices


def test_scans_are_counted_on_the_import_and_each_says_that_its_ticks_are_not_read(
    manager, first, monkeypatch
):
    word = Word("Yes No", [(0, 0), (60, 0), (60, 10), (0, 10)])
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "read", lambda *_page: [Phrase([word], 0, 0)])
    searchable = original_files.scanned_page(sheet("Total 9.50"), "420 0 0 300 0 0")
    searchable += "3 Tr " + at(20, 255, "Total 9.50", "2.6 0 0 2.6")

    job = upload(manager, {"a.png": saved(sheet("Yes No")), "b.pdf": pdf(searchable)})

    notice = "Files with scans, whose ticks and crossings-out are not read: 2."
    assert [said for said in job.result["notices"] if "ticks" in said] == [notice]
    page = client_of(first).get(url(first, "seat", assignment.claim_next(first).pk))
    assert "Not in this text: any ticks or crossings-out in the scan on page 1." in page.text


def test_a_value_that_ocr_may_have_missed_is_not_called_an_invention(
    manager, monkeypatch, tmp_path
):
    phrase = Phrase([Word("ACME meets in Lyon.", [(0, 0), (90, 0), (90, 9), (0, 9)])], 0, 0)
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "read", lambda *_page: [phrase])
    files = {"scan.png": saved(sheet("ACME meets in Lyon.")), "typed.pdf": LYON}
    references = [city(key, "Lyon") for key in ("scan", "typed")]
    outputs = [reply(key, "Bogotá") for key in ("scan", "typed")]
    project, causes = manager.project, ["not_read_by_ocr", "not_in_document"]

    upload(manager, files)
    cast.upload(project, "references", references)
    verdicts = add_run(project, outputs).verdicts.order_by("document__key")
    folder = original_files.written(tmp_path / "files", files)
    report = evaluate(project.contract, references, outputs, documents=folder)

    assert [verdict.cause for verdict in verdicts] == causes
    assert [value["cause"] for value in report.wrong_values] == causes
    page = client_of(manager).get(
        url(manager, "review", verdicts[0].run_id, verdicts[0].document_id)
    )
    assert "may be on the page" in page.text


def test_a_file_that_0_1_0_read_keeps_its_text_and_a_new_id_gets_the_new_one(manager):
    texts = json.loads((CASES / "texts-read-by-0.1.0.json").read_bytes())
    files = {name: (CASES / name).read_bytes() for name in texts}
    stored = {name.partition(".")[0]: text for name, text in texts.items()}
    cast.upload(manager.project, "documents", [{"id": k, "text": t} for k, t in stored.items()])
    for name, content in files.items():
        key, kind = name.split(".")
        document, digest = manager.project.documents.get(key=key), hashlib.sha256(content)
        document.originals.create(batch=document.batch, kind=kind, digest=digest.hexdigest())

    copy = upload(manager, {"copy.docx": files["form.docx"]})
    again = upload(manager, files | {"copy.docx": files["form.docx"]})

    assert (again.result["added"], again.result["unchanged"]) == (0, 4)
    now = dict(manager.project.documents.values_list("key", "text"))
    assert "Yes ☒ No ☐" in now.pop("copy")
    assert (now, Original.objects.count()) == (stored, 4)
    assert copy.result["notices"][-1].endswith("not count as duplicates: copy.")


def test_the_upgrade_tells_old_imports_of_files_from_imports_of_lines(manager):
    files = upload(manager, {"a.pdf": b"", "b.pdf": b""})
    cast.add_documents(manager.project, "ACME")
    del files.result["are_files"]
    files.save()

    import_module("annotate.migrations.0004_fill_new_columns").mark_imports_of_files(apps, None)

    assert [job.pk for job in Job.objects.all() if "are_files" in job.result] == [files.pk]
