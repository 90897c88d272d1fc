import time

import pytest
from kombu.exceptions import OperationalError

from annotate import tasks
from annotate.models import Job
from annotate.server import worker_in_thread
from annotate.workflow import jobs, running
from extraction.errors import InputError
from tests.workflow.acting import let_lease_end, queue_import, texts


@pytest.fixture
def job(project, manager):
    return queue_import(project, "documents", texts(3), manager)


def finished(job):
    for _poll in range(1200):
        job.refresh_from_db()
        if job.is_finished:
            break
        time.sleep(0.05)
    return job


def test_a_job_is_done_once_however_often_it_is_sent(job):
    assert running.run(job.pk).state == "done"
    let_lease_end(job)

    assert (running.run(job.pk), jobs.to_resend()) == (None, [])


def test_progress_is_reported_with_its_total(job):
    shown = []

    running.run(job.pk, lambda *progress: shown.append(progress))

    assert shown[:2] == [("Reading", 0, 3), ("Reading", 3, 3)]


def test_a_worker_given_up_for_dead_can_no_longer_write(job):
    dead = jobs.claim(job.pk)
    assert jobs.claim(job.pk) is None
    let_lease_end(job)

    assert jobs.claim(job.pk).job.attempt == 2
    with pytest.raises(jobs.LeaseLostError):
        dead.advance(1)


def test_a_worker_that_loses_its_lease_publishes_nothing(project, job):
    def taken_over(_phase, done, _total):
        if done:
            let_lease_end(job)
            jobs.claim(job.pk)

    assert running.run(job.pk, taken_over) is None
    assert not project.documents.exists()


def test_progress_renews_the_lease(job):
    lease = jobs.claim(job.pk)
    let_lease_end(job)
    assert jobs.to_resend() == [job.pk]

    lease.advance(1)

    assert jobs.to_resend() == []


def test_a_lost_message_is_sent_again_once_for_each_wait(job):
    assert jobs.to_resend() == []
    let_lease_end(job)

    assert (jobs.to_resend(), jobs.to_resend()) == ([job.pk], [])


def test_a_job_that_keeps_killing_its_worker_is_given_up(job):
    for _attempt in range(3):
        jobs.claim(job.pk)
        let_lease_end(job)

    with pytest.raises(InputError, match="stopped each time"):
        running.run(job.pk)

    assert Job.objects.get().state == "failed"


def test_an_unexpected_error_fails_the_job_without_quoting_it(job, monkeypatch):
    def crash(*_arguments):
        raise KeyError("private text")

    monkeypatch.setattr("annotate.workflow.importing.documents.DocumentStager.write", crash)
    with pytest.raises(InputError):
        running.run(job.pk)

    (message,) = Job.objects.get().result["errors"]
    assert "KeyError" in message
    assert "private" not in message


def test_a_job_waits_while_the_broker_is_down(job, monkeypatch):
    def refuse(_job_id):
        raise OperationalError("Connection refused")

    monkeypatch.setattr(tasks.run_job, "delay", refuse)
    tasks.dispatch(job)

    assert Job.objects.get().state == "queued"


@pytest.mark.django_db(transaction=True)
def test_a_real_worker_does_sent_refused_and_abandoned_jobs(project, manager, job):
    jobs.claim(job.pk)
    let_lease_end(job)
    refused = queue_import(project, "documents", [{"id": "d8"}], manager)
    sent = queue_import(project, "documents", [{"id": "d9", "text": "Text"}], manager)

    with worker_in_thread():
        tasks.dispatch(refused)
        tasks.dispatch(sent)
        states = [finished(each).state for each in (job, refused, sent)]

    assert states == ["done", "failed", "done"]
    assert refused.result["errors"] == ["documents.jsonl, line 1, field text: is missing"]
    assert project.documents.count() == 4
