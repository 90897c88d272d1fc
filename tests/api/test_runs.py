import json

import pytest
from typer.testing import CliRunner

from annotate.commands import reports
from annotate.models import Batch, Opening, Scoring
from tests.support import cast
from tests.support.api_client import Script, refusal
from tests.support.steps import city, reply


@pytest.fixture
def add_run(project, script):
    """Three development documents and a held-out one, whose city is Lyon."""
    lines = [city(f"d{n}", "Lyon", text=f"Paris or Lyon, {n}") for n in range(1, 5)]
    lines[3]["split"] = "test"
    for kind in "documents", "references":
        cast.upload(project, kind, lines)

    def add(name, *cities):
        outputs = [reply(f"d{number}", said) for number, said in enumerate(cities, 1)]
        return f"runs/{script.finished(f'outputs?run={name}', outputs)['result']['run_id']}"

    return add


def test_a_report_and_a_comparison_open_no_document(add_run, project, script, monkeypatch):
    before = add_run("a/1", "Lyon", "Paris", "Paris", "Lyon")
    after = add_run("a/2", "Paris", "Lyon", "Lyon", "Lyon")

    report = script.get(f"{before}/report").json()
    compared = script.read(f"{before}/comparison/{after.removeprefix('runs/')}")

    assert (report["end_to_end"]["passed"], report["documents"], report["held_out"]) == (1, 3, 1)
    monkeypatch.setattr(reports, "open_up_to_date_project", lambda slug, to_change: project)
    printed = CliRunner().invoke(reports.app, ["run", "acme", "a/1", "--json"])
    assert report == json.loads(printed.stdout)
    assert [compared[key] for key in ("both", "only_a", "only_b", "neither")] == [0, 1, 2, 0]
    assert [f"runs/{run['id']}" for run in script.read("runs", name="a/2")["items"]] == [after]
    assert not Opening.objects.exists()


def test_verdicts_are_opened_page_by_page_and_never_held_out_ones(add_run, script):
    def opened():
        return sorted(Opening.objects.values_list("document__key", flat=True))

    path = add_run("model", "Lyon", "Paris", "Paris", "Paris") + "/verdicts"

    page = script.read(path, result="failed", limit=1)
    ((verdict,), cursor) = page["items"], page["next_cursor"]
    assert (verdict["id"], verdict["schema"], verdict["cause"]) == ("d2", True, "wrong_role")
    assert opened() == ["d2"]
    assert [v["id"] for v in script.read(path, cursor=cursor)["items"]] == ["d3"]
    assert [v["id"] for v in script.read(path)["items"]] == opened() == ["d1", "d2", "d3"]


def test_wrong_values_are_opened_page_by_page_and_never_held_out_ones(add_run, script):
    path = add_run("model", "Lyon", 7.5, "Paris", "Paris") + "/values"

    page = script.read(path, field="meeting_city", limit=1)

    place = {"id": "d2", "path": "meeting_city", "field": "meeting_city"}
    assert page["items"] == [place | {"expected": "Lyon", "got": 7.5, "cause": "wrong_type"}]
    assert list(Opening.objects.values_list("document__key", flat=True)) == ["d2"]
    assert [v["id"] for v in script.read(path, cursor=page["next_cursor"])["items"]] == ["d3"]


def test_an_output_comes_back_untouched(add_run, script):
    raw = "\0\ud83d ñ"
    body = json.dumps([{"id": "d1", "output": raw}]).encode()
    run = script.finished("outputs?run=odd", body)["result"]["run_id"]

    verdicts = script.get(f"runs/{run}/verdicts").json()["items"]

    assert [verdict["output"] for verdict in verdicts] == [raw, None, None]


def test_the_held_out_split_is_scored_on_the_record(add_run, script, manager, reviewer):
    path = add_run("model", "Paris", "Paris", "Paris", "Lyon") + "/held-out"
    assert refusal(script.get(path))[0] == 404

    scored, retried = (script.post(path, b"", key="k") for _ in range(2))

    assert scored.status_code == 201
    assert scored.json() == retried.json() == Script(reviewer).get(path).json()
    assert (scored.json()["end_to_end"]["passed"], scored.json()["documents"]) == (1, 1)
    assert "d4" not in scored.text
    assert Scoring.objects.get().member == manager
    assert script.post(path, b"").json()["times_scored"] == 2


def test_a_run_has_no_figures_while_it_is_judged(add_run, script):
    run = add_run("model", "Lyon")
    Batch.objects.filter(kind="outputs").update(is_applied=False)

    assert script.read("runs")["items"][0]["being_judged"]
    for part in "report", "verdicts", f"comparison/{run.removeprefix('runs/')}":
        assert refusal(script.get(f"{run}/{part}"))[:2] == (409, "conflict")
