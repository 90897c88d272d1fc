"""An archived project can be read and exported, but its work cannot change."""

from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.domain.annotation import assignment
from annotate.domain.history import events
from annotate.domain.locks import lock_project
from annotate.jobs import runner
from annotate.models import Event, Job, Membership, Project, Seat
from extraction.errors import InputError

# By the name of the page or API route. Any other POST is refused, so a new route starts closed.
STILL_ALLOWED = {
    # Reading that goes on the record.
    *("look", "open", "unseal", "search-held-out", "journal"),
    *("export", "export-release", "export-verdicts", "export-values", "export-history"),
    *("create_export", "export_release"),
    # Who may read it, and what must not be kept.
    *("invite", "resend", "withdraw", "role", "remove-member"),
    *("erase", "erase-many", "delete-project", "unarchive"),
}
# Pages that are good for nothing but a change. The first would hand out a document.
WORKPLACES = {
    *("undo", "rename-run", "delete-run"),
    *("annotate", "seat", "adjudicate", "adjudicate-next", "upload", "upload-originals"),
    *("contract-edit", "contract-source", "contract-check"),
    *("publish", "new-run", "copy-run", "registries"),
    *("remedy", "loosen", "alias"),
}
_ANY_JOB = Q()


class BusyError(InputError):
    """The same request can succeed later."""


class ArchivedError(InputError, PermissionDenied):
    """A 403 for pages and the API, and exit status 2 for a command."""


def admit(project: Project, route: str | None, method: str | None) -> None:
    """Every page and API route of a project comes through here."""
    if route in WORKPLACES or not (method in ("GET", "HEAD") or route in STILL_ALLOWED):
        require_open(project)


def require_open(project: Project) -> None:
    if project.archived_at:
        raise ArchivedError(
            _("This project is archived, so it cannot be changed. A manager can reopen it.")
        )


def require_idle(project: Project, in_the_way: Q = _ANY_JOB) -> None:
    """What a dead command had half written is cleared away first, since it can hold any text."""
    idle = [job.pk for job in runner.end_abandoned(project, finishes=False)]
    unfinished = project.jobs.exclude(state__in=[Job.State.DONE, Job.State.FAILED])
    if job := unfinished.filter(in_the_way).exclude(pk__in=idle).first():
        message = _("A job is under way (%(kind)s). Try again when it is over, or cancelled.")
        raise BusyError(message % {"kind": job.get_kind_display()})


def archive_project(manager: Membership) -> None:
    """Documents in people's hands are taken back. Their drafts are kept."""
    project = manager.project
    with write_transaction():
        lock_project(project)
        require_idle(project)
        still_open = Project.objects.filter(pk=project.pk, archived_at=None)
        if still_open.update(archived_at=timezone.now()):
            assignment.take_back(project, Seat.objects.filter(member__project=project))
            events.record(project, manager, Event.Kind.ARCHIVING)
    project.refresh_from_db(fields=["archived_at"])


def unarchive_project(manager: Membership) -> None:
    project = manager.project
    with write_transaction():
        if Project.objects.filter(pk=project.pk).exclude(archived_at=None).update(archived_at=None):
            events.record(project, manager, Event.Kind.UNARCHIVING)
    project.archived_at = None
