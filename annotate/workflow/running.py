"""Do a job. Celery workers and the command line both come through here."""

import logging
from collections.abc import Callable
from contextlib import suppress

from django.utils import translation
from django.utils.translation import gettext as _

from annotate.models import Job
from annotate.workflow import (
    auditing,
    exporting,
    extracting,
    holding_out,
    jobs,
    pinning,
    projects,
    releasing,
    revising,
)
from annotate.workflow.importing import pipeline
from extraction.errors import InputError
from extraction.files.source import InvalidLinesError

# A job that keeps killing its worker must not be handed to the next one for ever.
_MOST_ATTEMPTS = 3

_HANDLERS: dict[str, Callable[[jobs.Lease], None]] = {
    Job.Kind.IMPORT: pipeline.run,
    Job.Kind.EXPORT: exporting.run,
    Job.Kind.RESEAT: projects.reseat,
    Job.Kind.REVISE: revising.run,
    Job.Kind.AUDIT: auditing.run,
    Job.Kind.HOLD_OUT: holding_out.run,
    Job.Kind.RELEASE: releasing.run,
    Job.Kind.JUDGE: pinning.run,
    Job.Kind.EXTRACT: extracting.run,
}

logger = logging.getLogger(__name__)


def run(job_id: int, watcher: jobs.Watcher | None = None) -> Job | None:
    """Returns the finished job, or None when it is someone else's. Bad input is raised too."""
    lease = jobs.claim(job_id, watcher)
    if lease is None:
        return None
    with translation.override(lease.job.language), suppress(jobs.LeaseLostError):
        _attempt(lease)
        return lease.job
    return None


def _attempt(lease: jobs.Lease) -> None:
    try:
        if lease.job.attempt > _MOST_ATTEMPTS:
            raise InputError(_("The worker stopped each time that it tried this job."))
        _HANDLERS[lease.job.kind](lease)
    except InputError as error:
        _fail(lease, str(error), can_skip=isinstance(error, InvalidLinesError))
        raise
    except KeyboardInterrupt:
        _fail(lease, _("It was interrupted."))
        raise
    except jobs.LeaseLostError:
        raise
    except Exception as error:
        logger.exception("Job %s failed", lease.job.pk)
        reason = error.strerror if isinstance(error, OSError) else type(error).__name__
        message = _("The job stopped on an error (%(reason)s). The server's log has the details.")
        _fail(lease, message % {"reason": reason})
        raise InputError(message % {"reason": reason}) from error
    lease.update(state=Job.State.DONE)


def _fail(lease: jobs.Lease, message: str, *, can_skip: bool = False) -> None:
    problem = {"errors": message.split("\n"), "can_skip": can_skip}
    lease.update(state=Job.State.FAILED, result=lease.job.result | problem)
    pipeline.discard_unpublished(lease.job)
    releasing.discard_unfinished(lease.job)
    if not can_skip:
        pipeline.discard_upload(lease.job)
