"""Record an event that leaves no row of its own."""

import logging

from django.db import transaction

from annotate.db.transactions import write_transaction
from annotate.models import Event, Membership, Project, User
from annotate.models.history import AccountChange
from annotate.runtime import logs
from extraction.jsontext import Json

logger = logging.getLogger(__name__)


def record(
    project: Project,
    by: Membership | User | None,
    kind: Event.Kind,
    subject: str = "",
    **details: Json,
) -> None:
    """`by` is None on the command line."""
    actor = by.user if isinstance(by, Membership) else by
    with write_transaction():
        project.events.create(actor=actor, kind=kind, subject=subject, details=details)


def on_account(owner: User, by: User | None, change: AccountChange) -> None:
    """In each of the owner's projects, since it bears on who can act there under that name."""
    for project in Project.objects.filter(members__user=owner, members__is_active=True):
        record(project, by, Event.Kind.ACCOUNT, owner.name, change=change)
    facts = logs.facts(change=change, account=owner.pk, by=by and by.pk)
    transaction.on_commit(lambda: logger.info("Account changed", extra=facts))


def exported(project: Project, by: Membership | None, what: str) -> None:
    """For an export that is no job."""
    record(project, by, Event.Kind.EXPORT, what)
