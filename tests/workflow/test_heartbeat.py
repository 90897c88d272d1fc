import threading
from datetime import timedelta

from annotate.models import Job
from annotate.workflow import heartbeat, jobs
from tests import cast
from tests.workflow.acting import let_lease_end, queue_import, texts


def test_a_silent_step_keeps_its_lease(transactional_db, monkeypatch):
    job = queue_import(cast.new_project(), "documents", texts(1))
    lease, renewed, update = jobs.claim(job.pk), threading.Event(), jobs.Lease.update
    let_lease_end(job)
    monkeypatch.setattr(heartbeat, "_PERIOD", timedelta(milliseconds=10))
    monkeypatch.setattr(jobs.Lease, "update", lambda self: (update(self), renewed.set()))

    with heartbeat.beating(lease):
        assert renewed.wait(60)

    assert jobs.claim(job.pk) is None
    assert Job.objects.get(pk=job.pk).attempt == 1
