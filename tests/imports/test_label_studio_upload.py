"""One upload of a Label Studio export brings all that it holds, or nothing."""

import html
import json
import re

import pytest
from typer.testing import CliRunner

from annotate.commands import app
from annotate.domain.agreement.figures import agreement
from annotate.models import Answer, Batch, Document, Output, Reference, User
from extraction import Contract, InputError
from tests.support import cast
from tests.support.contracts import write_lines
from tests.support.corpora import corpus
from tests.support.pages import client_of, file, run_jobs_at_once, url

TABLES = Document, Answer, Reference, Output


def said(city, name="meeting_city", **more):
    return {"result": [{"from_name": name, "value": {"text": [city]}}]} | more


def task(number, city, name="meeting_city", **more):
    return {
        "id": number,
        "data": {"text": f"ACME meets in {city}."},
        "annotations": [said(city, name, completed_by=who) for who in (1, 2)],
        "predictions": [said("Lyon", name, model_version="a")],
    } | more


def export():
    truth = [said("Lima", completed_by=1, ground_truth=True)]
    prefilled = [said("Oslo", completed_by=1), said("Oslo", completed_by=2, parent_prediction=4)]
    return [
        task(1, "Lyon"),
        task(2, "Oslo", annotations=prefilled),
        task(3, "Lima", annotations=truth),
    ]


def parts(summary):
    return [(part.run or part.kind, part.added, part.unchanged) for part in summary.parts]


def stored():
    return [table.with_unpublished.count() for table in TABLES]


def verdicts(run):
    return {verdict.document.key: not verdict.causes for verdict in run.verdicts.all()}


def test_every_part_comes_in_one_job_and_a_second_upload_adds_nothing(project):
    first = cast.upload(project, "label-studio", export())
    again = cast.upload(project, "label-studio", export())

    counts = {"documents": 3, "annotations": 5, "references": 1, "Label Studio: a": 3}
    assert parts(first) == [(name, count, 0) for name, count in counts.items()]
    assert parts(again) == [(name, 0, count) for name, count in counts.items()]
    assert (first.added, again.added, stored()) == (12, 0, [3, 5, 1, 3])
    assert verdicts(project.runs.get()) == {"1": True, "2": False, "3": False}
    assert agreement(project).to_dict()["fields"]["meeting_city"]["n"] == 1
    assert "left out of agreement: 1." in " ".join(first.notices)
    job = project.jobs.earliest("pk")
    assert [table.objects.filter(batch__job=job).count() for table in TABLES] == stored()


@pytest.mark.parametrize(
    ("faulty", "cause", "taken"),
    [
        ({"data": {"text": "x", "split": "later"}}, "must be dev or test", [3, 5, 1, 3]),
        ({"annotations": [said({"a": 1})]}, "meeting_city", [4, 5, 1, 4]),
        (
            {"data": {"doc_id": 1, "text": "Another text"}},
            "different text|another text",
            [3, 5, 1, 3],
        ),
    ],
)
def test_a_fault_in_any_part_imports_nothing_until_it_is_skipped(project, faulty, cause, taken):
    tasks, people = [*export(), task(4, "Quito", **faulty)], User.objects.count()

    with pytest.raises(InputError, match=cause):
        cast.upload(project, "label-studio", tasks)
    assert (stored(), Batch.objects.count(), User.objects.count()) == ([0, 0, 0, 0], 0, people)

    summary = cast.upload(project, "label-studio", tasks, skip_invalid=True)
    assert (summary.skipped, stored()) == (1, taken)


def test_a_changed_prediction_in_the_last_part_holds_back_the_first(project):
    cast.upload(project, "label-studio", export())
    changed = task(1, "Lyon", predictions=[said("Lima", model_version="a")])
    tasks = [changed, task(4, "Quito", predictions=[])]

    with pytest.raises(InputError, match="already has a different output"):
        cast.upload(project, "label-studio", tasks)
    assert stored() == [3, 5, 1, 3]

    summary = cast.upload(project, "label-studio", tasks, skip_invalid=True)
    assert parts(summary) == [("documents", 1, 1), ("annotations", 2, 2)]


def test_documents_that_are_there_under_other_ids_are_not_added_again(project):
    cast.upload(project, "documents", [{"id": "lyon", "text": "ACME meets in Lyon.", "page": 1}])
    lyon = task(1, "Lyon", data={"text": "ACME meets in Lyon.", "page": 2})

    summary = cast.upload(project, "label-studio", [lyon, task(2, "Oslo")])

    assert parts(summary)[0] == ("documents", 1, 1)
    assert verdicts(project.runs.get()) == {"lyon": True, "2": False}


def test_tasks_about_files_need_the_files_first(project):
    tasks = [task(1, "Lyon", data={"image": "s3://acme/may/a.jpg", "source": "scanner"})]
    with pytest.raises(InputError, match="Import those files as the documents"):
        cast.upload(project, "label-studio", tasks)
    cast.upload(project, "documents", [{"id": "may/a", "text": "ACME meets in Lyon."}])

    summary = cast.upload(project, "label-studio", tasks)

    assert verdicts(project.runs.get()) == {"may/a": True}
    assert "empty" not in " ".join(summary.notices)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, ["Label Studio: a", "Label Studio: b"]),
        ({"run": "May"}, ["May: a", "May: b"]),
        ({"run": "May", "model_version": "b"}, ["May"]),
    ],
)
def test_each_model_gets_a_run_and_renames_reach_its_predictions(project, options, names):
    predictions = [said("Lyon", "town", model_version=name) for name in "ab"]
    tasks = [task(1, "Lyon", "town", predictions=predictions)]

    cast.upload(project, "label-studio", tasks, renames=["town=meeting_city"], **options)

    assert {run.name: verdicts(run) for run in project.runs.all()} == {
        n: {"1": True} for n in names
    }


@pytest.mark.parametrize(
    ("predictions", "notice"),
    [([7], "only the ids"), ([said("x", model_version=n) for n in range(1, 22)], "than 20 models")],
)
def test_predictions_that_cannot_be_scored_do_not_hold_back_the_rest(project, predictions, notice):
    summary = cast.upload(project, "label-studio", [task(1, "Lyon", predictions=predictions)])

    assert stored() == [1, 2, 0, 0]
    assert notice in " ".join(summary.notices)


def test_another_kind_of_file_is_refused(project):
    with pytest.raises(InputError, match="is not a Label Studio export"):
        cast.upload(project, "label-studio", [{"id": "a", "text": "ACME"}])


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("export.snapshot.json", [5, 7, 2, 4]),
        ("export.json", [5, 7, 2, 0]),
        ("export.min.json", [5, 8, 0, 0]),
        ("export.csv", [5, 8, 0, 0]),
    ],
)
def test_the_exports_of_a_real_server(db, name, counts):
    samples = corpus("label-studio")
    project = cast.new_project(Contract.load(samples / "label_config.xml").schema)

    cast.upload(project, "label-studio", [(samples / name).read_bytes()])

    assert stored() == counts


def test_the_page_previews_and_then_imports(project, manager, monkeypatch):
    run_jobs_at_once(monkeypatch)
    client, address = client_of(manager), url(manager, "upload", "label-studio")
    chosen = {"file": file(json.dumps(export()), "export.json")}

    preview = client.post(address, chosen, HTTP_HX_REQUEST="true").text
    assert re.findall(r'<td class="number">(\d+)</td>', preview) == ["3", "5", "1", "3"]
    assert "left out of agreement: 1." in preview
    assert stored() == [0, 0, 0, 0]

    kept = re.search(r'name="kept" value="([^"]+)"', preview)[1]
    done = client.post(address, {"kept": kept, "scope": "all"}, follow=True).text
    assert stored() == [3, 5, 1, 3]
    assert url(manager, "run", project.runs.get().pk) in done
    assert "imported a Label Studio export" in client.get(url(manager, "history")).text


@pytest.mark.parametrize("kind", ["label-studio", "annotations"])
def test_a_preview_says_when_a_task_has_no_document(project, manager, kind):
    cast.add_documents(project, "ACME")
    chosen = {"file": file(json.dumps([task(1, "Lyon", data={"image": "a.jpg"})]), "export.json")}

    page = client_of(manager).post(url(manager, "upload", kind), chosen, HTTP_HX_REQUEST="true")

    assert "no document was made from the file “a.jpg”" in html.unescape(page.text)


def test_the_command_names_each_part(project, tmp_path, monkeypatch):
    monkeypatch.setattr("annotate.commands.common.installation.open_installation", lambda: None)
    path = write_lines(tmp_path / "export.jsonl", *export())

    first = CliRunner().invoke(app, ["import", "label-studio", "acme", str(path)])
    again = CliRunner().invoke(app, ["import", "label-studio", "acme", str(path), "--json"])

    assert "Imported outputs into “Label Studio: a”: 3 new, 0 already there." in first.stdout
    documents = {"kind": "documents", "run": "", "added": 0, "unchanged": 3}
    assert json.loads(again.stdout)["parts"][0] == documents


def test_tasks_with_no_known_text_add_no_document_and_say_so(project):
    cast.add_documents(project, "ACME meets in Lyon.")
    data = {"question": "Where?", "context": "ACME meets in Lyon."}

    summary = cast.upload(project, "label-studio", [task(7, "Lyon", data=data)])

    assert stored() == [1, 2, 0, 1]
    assert "Tasks that add no document" in summary.notices[0]


def test_a_new_task_with_an_earlier_ones_text_gets_its_own_document(project):
    first = [task(1, "Lyon")]
    twin = task(2, "Lyon", annotations=[said("Oslo", completed_by=3)])
    cast.upload(project, "label-studio", first)

    cast.upload(project, "label-studio", [*first, twin])

    assert sorted(Answer.objects.values_list("document__key", flat=True)) == ["1", "1", "2"]
