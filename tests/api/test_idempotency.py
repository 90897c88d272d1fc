from datetime import timedelta

import pytest
from django.db.models import F

from annotate.domain.accounts import users
from annotate.domain.exports import files
from annotate.jobs import tasks
from annotate.models import Job, Project
from annotate.models.accounts import IdempotencyKey
from tests.support import cast
from tests.support.api_client import Script, refusal
from tests.support.steps import at_once, city

DOCUMENTS = [{"id": "d1", "text": "Lyon"}]


@pytest.fixture(autouse=True)
def uploads(settings, tmp_path):
    settings.HOME = tmp_path
    return lambda: list(tmp_path.glob("uploads/*"))


def test_every_kind_of_request_happens_once(manager, script, uploads):
    users.add_user(manager.user.name, is_administrator=True)
    requests = {
        "/api/v1/projects": {"slug": "new", "contract": manager.project.contract.schema},
        "documents": DOCUMENTS,
        "references": [city("d1", "Lyon")],
        "releases": {"name": "v1"},
        "releases/v1/exports": {},
        "exports": {"kind": "gold"},
    }
    for path, body in requests.items():
        once, twice = (script.post(path, body, key=path) for _ in range(2))
        status = 201 if path.endswith("projects") else 202
        assert once.status_code == twice.status_code == status, twice.text
        assert once.json()["created_at"] == twice.json()["created_at"]

    assert (Project.objects.count(), Job.objects.count(), uploads()) == (2, 5, [])


def test_a_key_belongs_to_one_request_of_one_person(project, script, uploads):
    script.post("documents", DOCUMENTS, "k")

    others = [("documents", DOCUMENTS * 2), ("documents?skip_invalid=true", DOCUMENTS)]
    for path, body in (*others, ("references", DOCUMENTS)):
        assert refusal(script.post(path, body, "k"))[:2] == (409, "conflict")
    assert (Job.objects.count(), uploads()) == (1, [])
    colleague = Script(cast.join(project, "Jane Roe", "manager"))
    assert colleague.finished("documents", DOCUMENTS, key="k")["result"]["unchanged"] == 1


def test_a_refusal_or_a_crash_leaves_the_key_unused(document, script, monkeypatch):
    assert refusal(script.post("releases", {"name": "v1"}, "k"))[0] == 422
    queue = files.request
    with monkeypatch.context() as patch:
        patch.setattr(files, "request", lambda *a, **options: queue(*a, **options) / 0)
        assert refusal(script.post("exports", {"kind": "gold"}, "k"))[:2] == (500, "server_error")
    assert script.read("jobs")["items"] == []

    assert script.finished("exports", {"kind": "documents"}, key="k")["result"]["lines"] == 1


def test_a_key_is_forgotten_after_a_week(script):
    def job_after(days):
        IdempotencyKey.objects.update(created_at=F("created_at") - timedelta(days=days))
        return script.post("documents", DOCUMENTS, "k").json()["id"]

    assert job_after(0) == job_after(6) != job_after(2)


@pytest.mark.django_db(transaction=True)
def test_requests_that_arrive_together_share_one_job(manager, monkeypatch, uploads):
    dispatched = []
    monkeypatch.setattr(tasks, "dispatch", dispatched.append)
    scripts, replies = [Script(manager) for _ in range(4)], []

    at_once(lambda script: replies.append(script.post("documents", DOCUMENTS, "k")), scripts)

    assert [reply.json()["id"] for reply in replies] == [Job.objects.get().pk] * 4
    assert (len(dispatched), len(uploads())) == (1, 1)
