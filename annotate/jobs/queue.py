"""Queue a job, claim it, try it again, and find those that were lost."""

from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.jobs.leases import LEASE, Lease, Watcher, from_now
from annotate.models import Job, Membership, Project
from annotate.models.jobs import MAX_ATTEMPTS
from extraction.errors import InputError
from extraction.jsontext import Json

# How long a message may take to reach a worker before it is sent again.
DELIVERY = timedelta(seconds=15)
_OF_FAILURE = "errors", "can_skip", "can_retry"


def enqueue(
    project: Project, requester: Membership | None, kind: Job.Kind, arguments: dict[str, Json]
) -> Job:
    with write_transaction():
        return project.jobs.create(
            requester=requester,
            kind=kind,
            arguments=arguments,
            language=get_language(),
            lease_ends_at=from_now(DELIVERY),
        )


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
    """Jobs whose message was lost or whose worker died."""
    ids = list(_overdue().values_list("pk", flat=True))
    if ids:
        with write_transaction():
            queued = Job.objects.filter(pk__in=ids, state=Job.State.QUEUED)
            queued.update(lease_ends_at=from_now(DELIVERY))
    return ids


def _overdue() -> QuerySet[Job]:
    unfinished = Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])
    return unfinished.filter(lease_ends_at__lte=timezone.now())
