"""Record an act that leaves no row of its own."""

from annotate.models import Event, Membership, Project, User
from annotate.workflow.transactions import writing
from extraction.jsontext import Json


def record(
    project: Project,
    by: Membership | User | None,
    kind: Event.Kind,
    subject: str = "",
    **details: Json,
) -> None:
    """`by` is None on the command line."""
    actor = by.user if isinstance(by, Membership) else by
    with writing():
        project.events.create(actor=actor, kind=kind, subject=subject, details=details)


def exported(project: Project, by: Membership | None, what: str) -> None:
    """For an export that is no job."""
    record(project, by, Event.Kind.EXPORT, what)
