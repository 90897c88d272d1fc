"""Queue a mail, send it, and try it again. As with a job, its row is the truth."""

import logging
import smtplib
from datetime import timedelta

from django.core.mail import EmailMessage
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotate.db.transactions import write_transaction
from annotate.jobs.leases import from_now
from annotate.jobs.queue import DELIVERY, redelivered
from annotate.models import Invitation, Mail, User
from annotate.runtime import logs, sealing

logger = logging.getLogger(__name__)

# Longer than every step of one exchange with the server can take together.
_LEASE = timedelta(minutes=5)
# As long as the longest link lasts.
_KEPT = timedelta(days=7)


def enqueue(
    address: str,
    subject: str,
    body: str,
    *,
    link: str = "",
    invitation: Invitation | None = None,
    owner: User | None = None,
) -> Mail:
    """`link` is kept so that whoever made it can still copy it if the mail fails."""
    with write_transaction():
        Mail.objects.filter(created_at__lt=timezone.now() - _KEPT).delete()
        return Mail.objects.create(
            address=address,
            subject=" ".join(subject.split()),
            sealed_body=sealing.sealed(body),
            sealed_link=sealing.sealed(link),
            invitation=invitation,
            owner=owner,
            lease_ends_at=from_now(DELIVERY),
        )


def send(mail_id: int) -> None:
    """One caller sends it, however many messages named it."""
    own = Mail.objects.filter(pk=mail_id)
    with write_transaction():
        free = own.filter(Q(state=Mail.State.QUEUED) | Q(pk__in=_overdue()))
        if not free.update(state=Mail.State.SENDING, lease_ends_at=from_now(_LEASE)):
            return
        mail = own.get()
    error = _hand_over(mail) if mail.address else ""
    with write_transaction():
        if error:
            own.update(state=Mail.State.FAILED, error=error)
        else:
            own.update(state=Mail.State.SENT, sealed_body="", sealed_link="")


def retry(mail: Mail) -> None:
    with write_transaction():
        failed = Mail.objects.filter(pk=mail.pk, state=Mail.State.FAILED)
        failed.update(state=Mail.State.QUEUED, error="", lease_ends_at=from_now(DELIVERY))


def to_resend() -> list[int]:
    """Those whose message was lost, or whose worker died."""
    return redelivered(_overdue())


def _overdue() -> QuerySet[Mail]:
    unfinished = Mail.State.QUEUED, Mail.State.SENDING
    return Mail.objects.filter(state__in=unfinished, lease_ends_at__lte=timezone.now())


def _hand_over(mail: Mail) -> str:
    """Returns why it failed, if it did."""
    if not (body := sealing.opened(mail.sealed_body)):
        return "It was written by another installation."
    # The header keeps out-of-office replies from answering it.
    headers = {"Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(mail.subject, body, to=[mail.address], headers=headers).send()
    except (OSError, ValueError) as error:
        facts = logs.facts(mail=mail.pk, error=type(error).__name__)
        logger.warning("A mail could not be sent", extra=facts)
        return _reason(error)
    return ""


def _reason(error: OSError | ValueError) -> str:
    """The server's own words, where it gave any."""
    match error:
        case smtplib.SMTPRecipientsRefused(recipients=refused):
            code, words = next(iter(refused.values()))
        case smtplib.SMTPResponseException(smtp_code=code, smtp_error=words):
            pass
        case _:
            return getattr(error, "strerror", None) or str(error) or type(error).__name__
    return f"{code} {words.decode(errors='replace') if isinstance(words, bytes) else words}"
