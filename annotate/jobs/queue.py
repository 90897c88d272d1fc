"""Queue a job, claim it, try it again, and find those that were lost."""

from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.jobs import command_locks
from annotate.jobs.leases import LEASE, Lease, Watcher, from_now
from annotate.models import Job, Mail, Membership, Project
from annotate.models.jobs import MAX_ATTEMPTS
from extraction.errors import InputError
from extraction.jsontext import Json

# How long a message may take to reach a worker before it is sent again.
DELIVERY = timedelta(seconds=15)
_UNFINISHED = Job.State.QUEUED, Job.State.RUNNING
_OF_FAILURE = "errors", "can_skip", "can_retry"


def enqueue(
    project: Project, requester: Membership | None, kind: Job.Kind, arguments: dict[str, Json]
) -> Job:
    """A job with no requester is a command's, and only this process may carry it out."""
    with write_transaction():
        job = project.jobs.create(
            requester=requester,
            kind=kind,
            arguments=arguments,
            language=get_language(),
            lease_ends_at=from_now(DELIVERY),
        )
        if requester is None:
            command_locks.take(job.pk)
    return job


def claim(job_id: int, watcher: Watcher | None = None) -> Lease | None:
    """At most one caller gets the lease, however many messages were sent."""
    with write_transaction():
        free = Job.objects.filter(Q(state=Job.State.QUEUED) | Q(pk__in=_overdue()), pk=job_id)
        if not free.update(
            state=Job.State.RUNNING, attempt=F("attempt") + 1, lease_ends_at=from_now(LEASE)
        ):
            return None
        return Lease(Job.objects.select_related("project").get(pk=job_id), watcher)


def retry(job: Job) -> None:
    """The same job goes on from where it stopped, so nothing that it published is done twice."""
    with write_transaction():
        job.refresh_from_db(from_queryset=Job.objects.select_for_update(no_key=True))
        if job.state != Job.State.FAILED:
            return  # A second press.
        if not job.can_retry:
            raise InputError(_("This job would fail in the same way again."))
        job.state, job.phase, job.done, job.total = Job.State.QUEUED, "", 0, 0
        job.last_attempt, job.lease_ends_at = job.attempt + MAX_ATTEMPTS, from_now(DELIVERY)
        job.result = {key: value for key, value in job.result.items() if key not in _OF_FAILURE}
        job.save()


def to_resend() -> list[int]:
    """Jobs whose message was lost, or whose worker or command died."""
    release_abandoned(Job.objects.all())
    return redelivered(_overdue())


def redelivered(overdue: QuerySet[Job] | QuerySet[Mail]) -> list[int]:
    """Their ids. Those still queued get time for a new message to arrive."""
    table, ids = overdue.model, list(overdue.values_list("pk", flat=True))
    if ids:
        with write_transaction():
            queued = table.objects.filter(pk__in=ids, state=table.State.QUEUED)
            queued.update(lease_ends_at=from_now(DELIVERY))
    return ids


def release_abandoned(jobs: QuerySet[Job]) -> list[Job]:
    """Those of these jobs whose command has died. Their leases end now, and not in a minute."""
    of_commands = jobs.filter(state__in=_UNFINISHED, requester=None)
    abandoned = [job for job in of_commands if not command_locks.is_held(job.pk)]
    for job in abandoned:
        with write_transaction():
            unclaimed = of_commands.filter(pk=job.pk, attempt=job.attempt)
            unclaimed.update(lease_ends_at=timezone.now())
    return abandoned


def _overdue() -> QuerySet[Job]:
    return Job.objects.filter(state__in=_UNFINISHED, lease_ends_at__lte=timezone.now())
