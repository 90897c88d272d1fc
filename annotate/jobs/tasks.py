"""Celery. Messages carry a job's id and nothing else, so losing or repeating one is harmless."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from celery import Celery, Task
from django.conf import settings
from django.db import connection
from kombu.exceptions import OperationalError
from redis import RedisError

from annotate.jobs import handlers, outbox, queue, runner, workers
from annotate.models import Job, Mail
from annotate.runtime import logs, outages
from extraction.errors import InputError

logger = logging.getLogger(__name__)

app = Celery("cotejo")
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://localhost/",
    broker_transport_options=(
        {
            "global_keyprefix": settings.REDIS_PREFIX,
            "socket_connect_timeout": 2,
            "socket_timeout": 10,
        }
        if settings.REDIS_URL
        else {"polling_interval": 0.05}
    ),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,
    # It applies to no task of ours. Unset, it earns a warning whenever Redis goes away.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    # Without Redis, Celery acknowledges only between polls, and a limit would stall the queue.
    worker_prefetch_multiplier=1 if settings.REDIS_URL else 0,
)


@app.task(name="cotejo.run_job")
def run_job(job_id: int) -> None:
    with _logging_errors(job=job_id):
        slow = [kind for kind, handler in handlers.by_kind().items() if handler.has_own_thread]
        if Job.objects.filter(pk=job_id, kind__in=slow).exists():
            threading.Thread(target=_run, args=[job_id], name=f"job {job_id}", daemon=True).start()
        else:
            runner.run(job_id)


@app.task(name="cotejo.send_mail")
def send_mail(mail_id: int) -> None:
    """A slow mail server must hold up no job."""
    threading.Thread(target=_mail, args=[mail_id], name=f"mail {mail_id}", daemon=True).start()


def _mail(mail_id: int) -> None:
    with _logging_errors(mail=mail_id):
        outbox.send(mail_id)


def _run(job_id: int) -> None:
    with _logging_errors(job=job_id):
        runner.run(job_id)


@contextmanager
def _logging_errors(**row: int) -> Iterator[None]:
    """Nothing is left to Celery or the thread, which would log an error's message."""
    try:
        # The job's row already holds the message for whoever asked.
        with suppress(InputError):
            yield
    except Exception:
        logger.exception("A job could not go on", extra=logs.facts(**row))
    finally:
        connection.close()


def dispatch(job: Job) -> None:
    if _send(job.pk) and workers.are_missing():
        logger.warning("A job waits, and no worker is running", extra=logs.facts(job=job.pk))


def dispatch_mail(mail: Mail) -> None:
    # Without Redis the worker is in this process, and may be an hour into an import.
    if settings.REDIS_URL:
        _send(mail.pk, send_mail)
    else:
        send_mail(mail.pk)


def sweep() -> None:
    """Resend jobs whose message was lost or whose worker died, and tidy up after failed ones."""
    try:
        for job_id in queue.to_resend():
            _send(job_id)
        for mail_id in outbox.to_resend():
            _send(mail_id, send_mail)
        for handler in handlers.by_kind().values():
            handler.sweep()
    except Exception as error:
        if outage := outages.behind(error):
            # It comes round every few seconds, and tracebacks would bury the log.
            logger.warning("Could not look for stalled jobs: %s", outage.value)
        else:
            logger.exception("Could not look for stalled jobs")
    finally:
        connection.close()


def _send(row_id: int, task: "Task[[int], None]" = run_job) -> bool:
    try:
        # One try, since a request is waiting and the sweeper will send it again.
        with app.connection_for_write(transport_options={"max_retries": 0}) as broker:
            task.apply_async((row_id,), producer=app.amqp.Producer(broker))
    except (OperationalError, RedisError) as error:
        logger.warning("A job waits for Redis: %s", error, extra=logs.facts(job=row_id))
        return False
    return True
