"""A job's life: queued, claimed under a lease, then done or failed."""

import math
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.db import connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotate.models import Job, Membership, Project
from annotate.models.jobs import MOST_ATTEMPTS
from annotate.workflow.transactions import writing
from extraction.errors import InputError
from extraction.jsontext import Json

# A worker that reports no progress for this long is taken for dead.
LEASE = timedelta(seconds=60)
# How long a message may take to reach a worker before it is sent again.
DELIVERY = timedelta(seconds=15)

_SECONDS_BETWEEN_REPORTS = 0.5
_OF_FAILURE = "errors", "can_skip", "can_retry"

Watcher = Callable[[str, int, int], None]


class LeaseLostError(Exception):
    """Another worker has taken the job over."""


class Lease:
    """The right to work on a job. Reports of progress renew it."""

    def __init__(self, job: Job, watcher: Watcher | None = None) -> None:
        self.job = job
        self._watcher = watcher
        self._written_at = -math.inf

    def begin(self, phase: Job.Phase, total: int) -> None:
        self.update(phase=phase, total=total, done=0)

    def advance(self, count: int) -> None:
        done = min(self.job.done + count, self.job.total)
        is_soon = time.monotonic() - self._written_at < _SECONDS_BETWEEN_REPORTS
        # On its own, a report costs a commit. In a transaction, it guards the other writes.
        if is_soon and done < self.job.total and not connection.in_atomic_block:
            self._note(done=done)
        else:
            self.update(done=done)

    def hand_back(self) -> None:
        """For the next worker that is free."""
        self.update(state=Job.State.QUEUED, lease_ends_at=timezone.now())

    def update(self, **columns: Any) -> None:
        """Inside a transaction, a lost lease also undoes that transaction's other writes."""
        job = self.job
        with writing():
            own = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)
            if not own.update(**{"lease_ends_at": _in(LEASE)} | columns):
                raise LeaseLostError
        self._written_at = time.monotonic()
        self._note(**columns)

    def _note(self, **columns: Any) -> None:
        vars(self.job).update(columns)
        if self._watcher:
            self._watcher(self.job.get_phase_display(), self.job.done, self.job.total)


def queue(
    project: Project, requester: Membership | None, kind: Job.Kind, arguments: dict[str, Json]
) -> Job:
    with writing():
        return project.jobs.create(
            requester=requester,
            kind=kind,
            arguments=arguments,
            language=get_language(),
            lease_ends_at=_in(DELIVERY),
        )


def claim(job_id: int, watcher: Watcher | None = None) -> Lease | None:
    """At most one caller gets the lease, however many messages were sent."""
    with writing():
        free = Job.objects.filter(Q(state=Job.State.QUEUED) | Q(pk__in=_overdue()), pk=job_id)
        if not free.update(
            state=Job.State.RUNNING, attempt=F("attempt") + 1, lease_ends_at=_in(LEASE)
        ):
            return None
        return Lease(Job.objects.select_related("project").get(pk=job_id), watcher)


def retry(job: Job) -> None:
    """The same job goes on from where it stopped, so nothing that it published is done twice."""
    with writing():
        job.refresh_from_db(from_queryset=Job.objects.select_for_update(no_key=True))
        if job.state != Job.State.FAILED:
            return  # A second press.
        if not job.can_retry:
            raise InputError(_("This job would fail in the same way again."))
        job.state, job.phase, job.done, job.total = Job.State.QUEUED, "", 0, 0
        job.last_attempt, job.lease_ends_at = job.attempt + MOST_ATTEMPTS, _in(DELIVERY)
        job.result = {key: value for key, value in job.result.items() if key not in _OF_FAILURE}
        job.save()


def to_resend() -> list[int]:
    """Jobs whose message was lost or whose worker died."""
    ids = list(_overdue().values_list("pk", flat=True))
    if ids:
        with writing():
            queued = Job.objects.filter(pk__in=ids, state=Job.State.QUEUED)
            queued.update(lease_ends_at=_in(DELIVERY))
    return ids


def _overdue() -> QuerySet[Job]:
    unfinished = Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])
    return unfinished.filter(lease_ends_at__lte=timezone.now())


def _in(delay: timedelta) -> datetime:
    return timezone.now() + delay
