"""Give a person a role in a project, or take it away."""

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.domain.accounts import identities
from annotate.domain.annotation import assignment
from annotate.domain.annotation.seats import take_seat
from annotate.domain.annotation.state import lock_records, refresh
from annotate.domain.history import events
from annotate.domain.locks import lock_project
from annotate.models import Event, Invitation, Membership, Project, Role, Seat, User
from extraction.errors import InputError


def set_role(project: Project, user: User, role: Role, by: User | None = None) -> Membership:
    """`by` is None on the command line."""
    with write_transaction():
        lock_project(project)
        if role != Role.MANAGER:
            _drop_manager_rights(project, user)
        present = project.members.filter(user=user, is_active=True).first()
        if not present or present.role != role:
            joined = by == user and not present
            events.record(project, by, Event.Kind.ROLE, user.name, role=role, joined=joined)
        changes = {"role": role, "is_active": True, "removed_at": None}
        return project.members.update_or_create(user=user, defaults=changes)[0]


def remove_member(manager: Membership, member: Membership) -> None:
    """All that they answered, decided and reviewed still counts."""
    project = manager.project
    with write_transaction():
        lock_project(project)
        _drop_manager_rights(project, member.user)
        present = project.members.filter(pk=member.pk, is_active=True)
        if present.update(is_active=False, removed_at=timezone.now()):
            events.record(project, manager, Event.Kind.REMOVAL, member.user.name)
    # Apart, since someone who is being handed a document locks their own row first.
    assignment.take_back(project, member.seats.all())
    _let_answers_stand(member)


def take_over_from(locked: User, administrator: User) -> None:
    """Manage the projects in which no manager can sign in any more."""
    managed = locked.memberships.filter(role=Role.MANAGER, is_active=True)
    for project in Project.objects.filter(members__in=managed).order_by("pk"):
        lock_project(project)
        if not _managers(project, identities.able_to_sign_in()):
            set_role(project, administrator, Role.MANAGER, by=administrator)


def _managers(project: Project, among: QuerySet[User]) -> list[User]:
    managers = project.members.filter(role=Role.MANAGER, is_active=True)
    return list(among.filter(memberships__in=managers))


def _drop_manager_rights(project: Project, user: User) -> None:
    """This person is to be no manager. Call with the project locked."""
    managers = _managers(project, User.objects.all())
    is_needed = not _managers(project, identities.able_to_sign_in().exclude(pk=user.pk))
    # Anyone else may be signed in now, even if they could not sign in again.
    is_shut_out = user.is_locked or user.is_unclaimed
    if managers == [user] or (user in managers and is_needed and not is_shut_out):
        raise InputError(
            _("A project needs a manager who can sign in. Make someone else one first.")
        )
    # Or a former manager could take the role back with a link that they kept.
    Invitation.objects.open().filter(project=project, created_by=user).delete()


def _let_answers_stand(member: Membership) -> None:
    """A document that was sent back to them would otherwise wait for ever."""
    returned = member.seats.filter(state=Seat.State.RETURNED).values_list("document", flat=True)
    with lock_records(member.project, list(returned)) as locked:
        for record in locked:
            take_seat(record, member.pk, Seat.State.ANSWERED)
        refresh(member.project, *locked)
