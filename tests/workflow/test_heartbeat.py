import threading
from datetime import timedelta

from annotate.jobs import leases, queue
from annotate.jobs.leases import Lease, heartbeat
from annotate.models import Job
from tests import cast
from tests.workflow.acting import let_lease_end, queue_import, texts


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
