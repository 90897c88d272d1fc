import errno
import threading
import time
from contextlib import nullcontext
from datetime import timedelta

import pytest
from django import db
from kombu.exceptions import OperationalError

from annotate.domain.imports import pipeline
from annotate.domain.imports.requests import ImportRequest
from annotate.jobs import leases, queue, runner, tasks
from annotate.jobs.leases import Lease, LeaseLostError, heartbeat
from annotate.models import Document, Job
from annotate.runtime.server import worker_in_thread
from extraction.errors import InputError
from tests.support import cast
from tests.support.steps import let_lease_end, queue_import, texts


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
    assert runner.run(job.pk).state == "done"
    let_lease_end(job)

    assert (runner.run(job.pk), queue.to_resend()) == (None, [])


def test_progress_is_reported_with_its_total(job):
    shown = []

    runner.run(job.pk, lambda *progress: shown.append(progress))

    assert shown[:2] == [("Reading", 0, 3), ("Reading", 3, 3)]


def test_a_worker_given_up_for_dead_can_no_longer_write(job):
    dead = queue.claim(job.pk)
    assert queue.claim(job.pk) is None
    let_lease_end(job)

    assert queue.claim(job.pk).job.attempt == 2
    with pytest.raises(LeaseLostError):
        dead.advance(1)


def test_a_worker_that_loses_its_lease_publishes_nothing(project, job):
    def taken_over(_phase, done, _total):
        if done:
            let_lease_end(job)
            queue.claim(job.pk)

    assert runner.run(job.pk, taken_over) is None
    assert not project.documents.exists()


def test_progress_renews_the_lease(job):
    lease = queue.claim(job.pk)
    let_lease_end(job)
    assert queue.to_resend() == [job.pk]

    lease.advance(1)

    assert queue.to_resend() == []


def test_a_lost_message_is_sent_again_once_for_each_wait(job):
    assert queue.to_resend() == []
    let_lease_end(job)

    assert (queue.to_resend(), queue.to_resend()) == ([job.pk], [])


def test_a_job_that_keeps_killing_its_worker_is_given_up(job):
    for _attempt in range(3):
        queue.claim(job.pk)
        let_lease_end(job)

    with pytest.raises(InputError, match="stopped each time"):
        runner.run(job.pk)

    assert Job.objects.get().state == "failed"


def test_an_unexpected_error_fails_the_job_without_quoting_it(job, monkeypatch):
    def crash(*_arguments):
        raise KeyError("private text")

    monkeypatch.setattr("annotate.domain.imports.stagers.documents.DocumentStager.write", crash)
    with pytest.raises(InputError):
        runner.run(job.pk)

    (message,) = Job.objects.get().result["errors"]
    assert "KeyError" in message
    assert "private" not in message


def test_a_job_waits_while_the_broker_is_down(job, monkeypatch):
    def refuse(*_arguments, **_options):
        raise OperationalError("Connection refused")

    monkeypatch.setattr(tasks.run_job, "apply_async", refuse)
    tasks.dispatch(job)

    assert Job.objects.get().state == "queued"


@pytest.mark.django_db(transaction=True)
def test_a_real_worker_does_sent_refused_and_abandoned_jobs(project, manager, job):
    queue.claim(job.pk)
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


def failing_once(monkeypatch, target, error):
    def fail(*_arguments):
        monkeypatch.undo()
        raise error

    monkeypatch.setattr(target, fail)


@pytest.mark.parametrize(
    ("target", "error", "reason"),
    [
        ("pipeline._stage", OSError(errno.ENOSPC, "No space left"), "disk is full"),
        ("pipeline.finish_pending", KeyError("after publishing"), "KeyError"),
    ],
)
def test_a_failed_import_is_tried_again_without_a_new_upload(
    project, job, monkeypatch, target, error, reason
):
    failing_once(monkeypatch, f"annotate.domain.imports.{target}", error)
    with pytest.raises(InputError, match=reason):
        runner.run(job.pk)

    for _press in range(2):
        queue.retry(job)
    done = runner.run(job.pk)

    assert (done.state, done.result["added"], project.documents.count()) == ("done", 3, 3)
    assert "errors" not in done.result
    assert not ImportRequest.model_validate(job.arguments).path.exists()


def test_a_job_that_was_given_up_gets_new_attempts_and_its_old_workers_none(job):
    for _attempt in range(3):
        dead = queue.claim(job.pk)
        let_lease_end(job)
    with pytest.raises(InputError):
        runner.run(job.pk)

    queue.retry(job)

    with pytest.raises(LeaseLostError):
        dead.advance(1)
    assert runner.run(job.pk).state == "done"


def test_a_bad_file_is_not_tried_again(project, manager):
    refused = queue_import(project, "documents", [{"id": "d1"}], manager)
    with pytest.raises(InputError):
        runner.run(refused.pk)

    with pytest.raises(InputError, match="same way again"):
        queue.retry(refused)


def test_a_job_that_keeps_losing_the_database_is_handed_back_and_then_fails(job, monkeypatch):
    def lose(*_arguments):
        raise db.OperationalError("server closed the connection")

    monkeypatch.setattr("annotate.domain.imports.pipeline._stage", lose)
    states = []
    for _attempt in range(3):
        with pytest.raises(InputError, match="database stopped answering"):
            runner.run(job.pk)
        job.refresh_from_db()
        states.append(job.state)

    assert (states, job.can_retry) == (["queued", "queued", "failed"], True)


def test_rows_that_a_full_disk_kept_from_being_discarded_go_later(project, job, monkeypatch):
    def no_room(*_arguments):
        raise db.OperationalError from OSError(errno.ENOSPC, "No space left")

    kept = cast.add_documents(cast.new_project(slug="other"), "Text")
    with monkeypatch.context() as full:
        full.setattr(pipeline, "lock_project", no_room)
        full.setattr(pipeline, "_discard", no_room)
        with pytest.raises(InputError, match="disk is full"):
            runner.run(job.pk)
    pipeline.discard_left_over()
    assert Document.with_unpublished.filter(project=project).count() == 3
    let_lease_end(job)

    pipeline.discard_left_over()

    assert list(Document.with_unpublished.all()) == kept


@pytest.mark.django_db(transaction=True)
def test_frequent_progress_is_stored_only_in_a_transaction_and_at_the_end(job, monkeypatch):
    monkeypatch.setattr(leases, "_SECONDS_BETWEEN_REPORTS", 3600)
    shown, stored = [], []
    lease = queue.claim(job.pk, lambda _phase, done, _total: shown.append(done))
    lease.begin(Job.Phase.WRITING, 4)

    for is_in_transaction in (False, True, False, False):
        with db.transaction.atomic() if is_in_transaction else nullcontext():
            lease.advance(1)
        stored.append(Job.objects.get(pk=job.pk).done)

    assert (shown, stored) == ([0, 1, 2, 3, 4], [0, 2, 2, 4])


def test_a_job_leaves_postgresqls_other_cores_to_requests(job):
    def parallel_workers():
        with db.connection.cursor() as cursor:
            return cursor.execute("SHOW max_parallel_workers_per_gather").fetchone()[0]

    is_postgresql, seen = db.connection.vendor == "postgresql", set()
    if is_postgresql:
        db.connection.cursor().execute("SET max_parallel_workers_per_gather = 2")

    done = runner.run(job.pk, lambda *_progress: is_postgresql and seen.add(parallel_workers()))

    assert (done.state, seen) == ("done", {"0"} if is_postgresql else set())


def test_a_silent_step_keeps_its_lease(transactional_db, monkeypatch):
    job = queue_import(cast.new_project(), "documents", texts(1))
    lease, renewed, update = queue.claim(job.pk), threading.Event(), Lease.update
    let_lease_end(job)
    monkeypatch.setattr(leases, "_HEARTBEAT_PERIOD", timedelta(milliseconds=10))
    monkeypatch.setattr(Lease, "update", lambda self: (update(self), renewed.set()))

    with heartbeat(lease):
        assert renewed.wait(60)

    assert queue.claim(job.pk) is None
    assert Job.objects.get(pk=job.pk).attempt == 1
