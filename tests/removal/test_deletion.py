"""Runs are renamed and deleted, projects are deleted, and documents are erased in bulk."""

import pytest

from annotate.domain import bulk_actions
from annotate.domain.history import timeline
from annotate.domain.model_runs import plans
from annotate.domain.projects.configuration import project_named
from annotate.domain.retention import project_deletion
from annotate.domain.retention.erasure import documents as erasure
from annotate.domain.runs import held_out_scores, lifecycle, reviews
from annotate.jobs import runner
from annotate.models import Event, Job, Output, Project, Step, User
from extraction.errors import InputError
from tests.support import cast
from tests.support.full_installation import KEY, MARKER
from tests.support.inspection import crawl, every_file, every_row
from tests.support.pages import client_of, file, url
from tests.support.steps import add_run, city, let_lease_end, reply, texts

pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture
def run(project, manager):
    cast.upload(project, "documents", texts(2))
    cast.upload(project, "references", [city("d1", "Lyon"), city("d2", "Lyon")])
    bulk_actions.set_split(manager, project.documents.filter(key="d2"), "test")
    return add_run(project, [reply("d1", "Lima"), reply("d2", "Lyon")], requester=manager)


def _history(project):
    events = timeline.of_project(project, timeline.Filter(topic="runs"))
    return [(event.person, event.description.words, event.description.subject) for event in events]


def test_a_deleted_run_frees_its_name_and_its_scorings_still_count(project, manager, run):
    held_out_scores.score(manager, run)
    client, address = client_of(manager), url(manager, "delete-run", run.pk)
    assert "still count as uses of it: 1." in client.post(address).text

    client.post(address, {"confirmed": "on"})

    assert (project.runs.count(), Output.objects.count(), run.verdicts.count()) == (0, 0, 0)
    assert client.get(url(manager, "run", run.pk)).status_code == 404
    assert _history(project) == [
        ("Mary Major", "deleted a run", "model"),
        ("Mary Major", "scored the held-out split", "model"),
    ]
    again = add_run(project, [reply("d2", "Quito")])
    assert held_out_scores.score(manager, again).times_scored == 2


def test_its_reviews_go_on_applying_in_other_runs(project, reviewer, run):
    other, document = add_run(project, [reply("d1", "Lima")], "other"), project.documents.first()
    shown = run.verdicts.get(document=document).etag
    reviews.review(reviewer, run, document, "overruled", shown=shown, reason="Near enough")

    runner.run(lifecycle.delete(run, None).pk)

    later = add_run(project, [reply("d1", "Lima")], "later")
    assert all(r.verdicts.get(document=document).reviewed_fidelity for r in (other, later))
    page = client_of(reviewer).get(url(reviewer, "review", other.pk, document.pk)).text
    assert "Near enough" in page
    assert url(reviewer, "review", run.pk, document.pk) not in page
    erasure.erase_documents(project, None, [document])
    assert not Output.objects.exists()


def test_only_its_own_work_stands_in_the_way_of_deleting_a_run(manager, run):
    running = plans.start(manager, plans.RunRequest("made")).run

    with pytest.raises(InputError, match="A job is under way"):
        lifecycle.delete(running, manager)
    runner.run(lifecycle.delete(run, manager).pk)

    assert list(manager.project.runs.all()) == [running]


def test_a_run_is_renamed_to_any_name_that_is_free(project, manager, run):
    add_run(project, [reply("d1", "Lyon")], "taken")
    client, address = client_of(manager), url(manager, "rename-run", run.pk)

    assert "There is already a run" in client.post(address, {"name": "taken"}).text
    assert "printable" in client.post(address, {"name": "a\tb"}).text
    client.post(address, {"name": " better "})

    assert lifecycle.named(project, "better") == run
    assert _history(project) == [("Mary Major", "renamed the run “model”", "better")]


def test_an_upload_asks_before_it_joins_a_run(project, manager, run):
    cast.upload(project, "documents", texts(3))
    client, address = client_of(manager), url(manager, "upload", "outputs")
    form = {"run": "model", "scope": "all"}

    asked = client.post(address, form | {"file": file(cast.as_json(reply("d3", "Lyon")))})
    assert "There is already a run “model”. Its outputs so far: 2." in asked.text
    form["kept"] = asked.context["form"].upload.token
    assert client.post(address, form | {"joins": "another"}).status_code == 200
    assert project.runs.get().output_count == 2

    client.post(address, form | {"joins": "model"})
    assert project.runs.get().output_count == 3


def test_the_documents_that_were_shown_are_erased_in_a_job(project, manager, run, monkeypatch):
    monkeypatch.setattr(erasure, "_PART", 1)
    client, address = client_of(manager), url(manager, "erase-many")
    other = cast.add_documents(cast.new_project(slug="other"), "Not ours")[0]
    assert "Tick at least one" in client.post(address, follow=True).text

    asked = client.post(address, {"all_matching": "on"})
    assert "Erase 2 documents?" in asked.text
    (later,) = cast.add_documents(project, "It came later")
    form = {"ids": f"{asked.context['posted_ids']},{other.pk}", "confirmed": "on"}
    assert "Documents erased: 2" in client.post(address, form, follow=True).text

    assert (project.documents.get(), other.project.documents.get()) == (later, other)
    assert [e.subject for e in project.events.filter(kind="erasure").order_by("pk")] == ["d1", "d2"]
    assert not Output.objects.exists()


def test_a_deletion_that_failed_is_taken_up_again(project, manager, run, monkeypatch):
    client, address = client_of(manager), url(manager, "delete-project")
    assert "not this project" in client.post(address, {"slug": "other"}).text
    with monkeypatch.context() as patched:
        patched.setattr(project_deletion, "_delete_the_rest", lambda project: 1 / 0)
        client.post(address, {"slug": "acme"})
    assert client.get(url(manager, "home")).status_code == 404
    with pytest.raises(InputError, match="is being deleted"):
        project_named("acme")
    job = Job.objects.get(kind=Job.Kind.DELETE_PROJECT)
    let_lease_end(job)

    project_deletion.resume_failed()
    runner.run(job.pk)

    assert not Project.objects.exists()
    assert not project_deletion.deletions(manager.user), "It is for administrators"


@pytest.mark.extended
def test_every_run_of_a_full_installation_can_be_deleted(administrator):
    for run in administrator.project.runs.all():
        runner.run(lifecycle.delete(run, administrator).pk)

    assert ([output.key for output in Output.objects.all()], Step.objects.count()) == ([KEY], 0)
    crawl(administrator, most_visits=2)


@pytest.mark.extended
def test_a_deleted_project_is_in_no_table_or_file(administrator, home):
    client = client_of(administrator)
    texts_there = list(Project.objects.get(slug="payslips").documents.values())

    page = client.post(url(administrator, "delete-project"), {"slug": "acme"}, follow=True).text

    assert list(Project.objects.get().documents.values()) == texts_there
    assert MARKER not in repr(every_row())
    assert MARKER not in repr(every_file(home, "originals", "exports", "uploads"))
    assert "Deleted projects" in page
    assert Event.objects.get(project=None).actor == administrator.user
    assert not User.objects.filter(name="Baby Doe").exists()

    runner.run(project_deletion.delete(Project.objects.get(), None).pk)
    assert every_file(home, "originals", "exports", "uploads") == {}
    left = {table for table, rows in every_row().items() if rows}
    of_accounts = {"User", "Token", "IdempotencyKey", "Attempt", "Authenticator", "SocialAccount"}
    assert left == {*of_accounts, "ModelServer", "Event"}
