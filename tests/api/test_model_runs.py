"""A pipeline evaluates a prompt, and takes its mistakes back."""

import pytest

from annotate.domain.model_runs.servers import save_server
from annotate.jobs import queue, runner
from annotate.models import Job, ModelServer, Plan
from tests.support import cast
from tests.support.api_client import refusal
from tests.support.stand_in import fails, says
from tests.support.steps import city, texts
from tests.support.undoing import latest_import


@pytest.fixture(autouse=True)
def _gold(project, home):
    cast.upload(project, "documents", texts(2))
    cast.upload(project, "references", [city("d1", "Lyon"), city("d2", "Lima")])


@pytest.fixture
def server(stand_in):
    save_server(ModelServer(name="local", url=stand_in.url, model="small"))
    stand_in.will(says())
    return stand_in


def test_a_prompt_is_evaluated_once_and_its_run_deleted(script, server):
    settings = {"instructions": "Name the city.", "temperature": 0.5}
    body = {"name": "new", "settings": settings, "policy": {"input_price": 1, "output_price": 2.5}}

    started, again = (script.post("runs", body, "key") for _time in range(2))

    assert (started.status_code, again.json()) == (201, started.json())
    progress = script.read(started.json()["url"])
    assert [progress[key] for key in ("state", "halt", "answered", "of")] == ["done", None, 2, 2]
    assert [(r["model"], r["temperature"]) for r in server.requests] == [("small", 0.5)] * 2
    assert "Name the city." in server.requests[0]["messages"][0]["content"]
    run = f"runs/{progress['id']}"
    assert [(v["id"], v["got"]) for v in script.read(f"{run}/values")["items"]] == [("d2", "Lyon")]
    for _time in range(2):
        assert script.finished(f"{run}/delete", {}, key="delete")["state"] == "done"
    assert (script.read("runs")["items"], script.get(f"{run}/progress").status_code) == ([], 404)


def test_a_run_that_is_cancelled_or_paused_says_why_and_is_resumed(script, server, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("annotate.jobs.tasks.dispatch", lambda job: None)
        run = f"runs/{script.post('runs', {'name': 'new'}).json()['id']}"
    assert "under way" in refusal(script.post(f"{run}/delete", {}))[2]
    assert script.post(f"{run}/cancel", {}).json()["state"] == "stopping"
    runner.run(Plan.objects.get().job_id)
    assert (script.read(f"{run}/progress")["state"], server.requests) == ("cancelled", [])

    server.will(fails(401, "Wrong key"), says())
    paused = script.post(f"{run}/resume", {}).json()
    done = script.post(f"{run}/resume", {"policy": {"concurrency": 2}}).json()

    assert (paused["state"], done["state"], done["answered"]) == ("paused", "done", 2)
    assert "did not accept the key" in paused["halt"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"scripted": False}, "No model server is set up"),
        ({"scripted": False, "server": "other"}, "no model server “other”"),
        ({"name": " "}, "A run needs a name"),
        ({"name": "a\tb"}, "A run needs a name"),
        ({"registries": ["people"]}, "no registry “people”"),
        ({"documents": {"family": "none"}}, "No document matches"),
        ({"settings": {"temprature": 0}}, "settings.temprature"),
        ({"policy": {"budget_money": 1}}, "needs both prices"),
    ],
)
def test_a_faulty_request_starts_no_run(script, project, body, cause):
    status, _code, message = refusal(script.post("runs", {"name": "new", "scripted": True} | body))

    assert (status, project.runs.count()) == (422, 0)
    assert cause in message


def test_an_import_is_undone_only_with_consent_to_lose_the_work_on_it(script, project, first):
    cast.upload(project, "documents", [{"id": "wrong", "text": "Another file"}])
    cast.answer(first, meeting_city="Lyon")
    undo = f"jobs/{latest_import(project).pk}/undo"

    assert script.read(undo)["work"] == ["Answers: 1, by John Doe (1), on wrong."]
    assert refusal(script.post(undo, {}))[:2] == (422, "invalid")
    assert script.finished(undo, {"with_work": True})["state"] == "done"
    assert (project.documents.count(), script.get(undo).status_code) == (2, 404)


def test_a_job_in_the_way_is_a_conflict_and_a_mistyped_field_is_refused(script, manager):
    cities = {"d1": "Lyon", "d2": "Lima"}
    right = [{"id": key, "output": {"meeting_city": city}} for key, city in cities.items()]
    values = f"runs/{cast.upload(manager.project, 'outputs', right, run='right').run_id}/values"
    assert script.read(f"{values}?field=meeting_city")["items"] == []
    assert refusal(script.get(f"{values}?field=meting_city"))[:2] == (422, "invalid")
    undo = f"jobs/{latest_import(manager.project).pk}/undo"

    queue.enqueue(manager.project, manager, Job.Kind.RESEAT, {})

    assert refusal(script.post(undo, {}))[:2] == (409, "conflict")
