import csv
import io
import zipfile
from decimal import Decimal

from annotate.domain.accounts import users
from annotate.jobs import tasks
from extraction import jsontext
from tests.support.api_client import refusal
from tests.support.steps import city


def test_an_administrator_creates_a_project_with_its_contract_intact(manager, script):
    users.add_user(manager.user.name, is_administrator=True)
    total = {"type": "number", "multipleOf": Decimal("0.10")}
    contract = {"title": "Sums", "properties": {"total": total, "day": {"x-compare": "date"}}}

    made = script.post("/api/v1/projects", {"slug": "sums", "contract": contract, "overlap": 1})

    assert made.status_code == 201
    shown = made.json()
    assert "no x-locale" in shown.pop("notices")[0]
    assert shown == script.read("/api/v1/projects/sums")
    assert (shown["name"], shown["role"], shown["overlap"]) == ("Sums", "manager", 1)
    assert script.get("/api/v1/projects/sums/contract").text == jsontext.dumps(contract) + "\n"
    again = script.post("/api/v1/projects", {"slug": "sums", "contract": contract})
    assert refusal(again) == (422, "invalid", "There is already a project “sums”.")


def test_a_refused_import_names_its_faults_and_adds_nothing(project, script):
    body = b'{"id": "d1", "text": "Lyon"}\n{"id": "d2"}\n'
    # What `curl --data-binary` calls any file.
    as_curl = {"content_type": "application/x-www-form-urlencoded"}

    job = script.finished("documents?file_name=memos.jsonl", body, **as_curl)

    fault = "memos.jsonl, line 2, field text: is missing"
    assert job["error"] == {"code": "job_failed", "message": fault, "details": [fault]}
    assert (job["state"], job["result"], project.documents.count()) == ("failed", None, 0)
    result = script.finished("documents?skip_invalid=true", body, **as_curl)["result"]
    assert (result["added"], result["skipped"]) == (1, 1)
    assert [job["state"] for job in script.read("jobs")["items"]] == ["failed", "done"]


def test_answers_become_gold_and_then_a_release(document, script):
    lines = [
        {"id": "d1", "annotator": name, "answer": {"town": "Lyon"}}
        for name in ("Jack Doe", "Jill Doe")
    ]
    assert script.finished("annotations?rename=town=meeting_city", lines)["result"]["added"] == 2

    assert script.finished("releases", {"name": "v1.0"})["state"] == "done"
    release = script.read("releases/v1.0")
    assert script.read("releases")["items"] == [release]
    download = script.get(script.finished("releases/v1.0/exports", {})["url"] + "/file")

    assert download["Content-Disposition"] == 'attachment; filename="acme-v1.0.zip"'
    with zipfile.ZipFile(io.BytesIO(download.getvalue())) as archive:
        assert jsontext.loads(archive.read("card.json").decode()) == release["card"]
        assert jsontext.loads(archive.read("dev.jsonl").decode())["answer"] == {
            "meeting_city": "Lyon"
        }


def test_a_page_of_gold_imports_again_unchanged(document, script):
    script.finished("references", [city("d1", "Lyon")])
    items = script.read("gold")["items"]

    for path in "documents", "references":
        result = script.finished(path, items)["result"]
        assert (result["added"], result["unchanged"]) == (0, 1)


def test_a_file_is_there_only_between_its_job_and_the_next(document, script, monkeypatch):
    earlier, later = (script.finished("exports", {"kind": "documents"}) for _ in range(2))
    monkeypatch.setattr(tasks, "dispatch", lambda job: None)
    waiting = script.finished("exports", {"kind": "documents"})

    assert refusal(script.get(earlier["url"] + "/file"))[:2] == (404, "not_found")
    assert document.text.encode() in script.get(later["url"] + "/file").getvalue()
    assert refusal(script.get(waiting["url"] + "/file"))[:2] == (409, "conflict")


def test_a_table_is_read_with_the_options_of_the_command(project, script):
    table = "código;text\n007;Café in Kraków\n".encode("cp850")

    job = script.finished("documents?column=c%C3%B3digo=id&encoding=cp850", table)

    assert job["error"] is None
    assert project.documents.values_list("key", "text").get() == ("007", "Café in Kraków")


def test_an_export_takes_a_format_and_pseudonyms(document, script):
    names = "Jack Doe", "Jill Doe"
    script.finished("annotations", [city("d1", "Lyon", annotator=name) for name in names])

    job = script.finished("exports", {"kind": "annotations", "format": "csv", "pseudonyms": True})

    text = script.get(job["url"] + "/file").getvalue().decode("utf-8-sig")
    assert [row["meeting_city"] for row in csv.DictReader(io.StringIO(text))] == ["Lyon", "Lyon"]
    assert (job["subject"], "Doe" in text) == ("acme-annotations.csv", False)


def test_one_request_imports_all_of_a_label_studio_export(project, script):
    said = {"result": [{"from_name": "town", "value": {"text": ["Lyon"]}}], "ground_truth": True}
    task = {"id": 1, "data": {"text": "Lyon"}, "annotations": [said], "predictions": [said]}

    result = script.finished("label-studio?rename=town=meeting_city&run=a", [task])["result"]

    assert [part["added"] for part in result["parts"]] == [1, 1, 1, 1]
    report = script.read(f"runs/{result['parts'][-1]['run_id']}/report")
    assert report["end_to_end"]["passed"] == 1
