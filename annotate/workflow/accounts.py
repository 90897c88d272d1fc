"""Accounts, roles and the links that grant them."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.models import Event, Invitation, Membership, Project, Role, User
from annotate.models.history import AccountChange
from annotate.workflow import events, throttling
from annotate.workflow.transactions import lock_project, writing
from extraction.errors import InputError
from extraction.files.lines import MAX_NAME_LENGTH

INVITATION_DAYS = 7


def clean_name(name: str) -> str:
    """Signing in trims and normalises a name, so every other way in must do the same."""
    name = User.normalize_username(name).strip()
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        message = _("A name has 1 to %(limit)d characters, all of them printable.")
        raise InputError(message % {"limit": MAX_NAME_LENGTH})
    return name


def account(name: str) -> User:
    """The account of this name. A new one cannot sign in until it has a password."""
    return User.objects.get_or_create(name=clean_name(name), defaults={"password": "!"})[0]


def set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    user.set_password(password)
    with writing():
        user.save(update_fields=["password"])
        throttling.forgive(user.name)


def add_user(
    name: str,
    *,
    password: str | None = None,
    project: Project | None = None,
    role: Role = Role.ANNOTATOR,
    is_administrator: bool = False,
) -> User:
    """Create an account, or give an existing one a password or a role."""
    with writing():
        user = account(name)
        if password is not None:
            set_password(user, password)
            events.on_account(user, None, AccountChange.PASSWORD)
        if is_administrator:
            _make_administrator(user)
        if project:
            set_role(project, user, role)
    return user


def role_of(name: str, project: Project) -> Role | None:
    member = project.members.filter(user__name=clean_name(name), is_active=True).first()
    return Role(member.role) if member else None


def set_role(project: Project, user: User, role: Role, by: User | None = None) -> Membership:
    """`by` is None on the command line."""
    with writing():
        lock_project(project)
        if role != Role.MANAGER:
            stand_down(project, user)
        present = project.members.filter(user=user, is_active=True).first()
        if not present or present.role != role:
            joined = by == user and not present
            events.record(project, by, Event.Kind.ROLE, user.name, role=role, joined=joined)
        changes = {"role": role, "is_active": True, "removed_at": None}
        return project.members.update_or_create(user=user, defaults=changes)[0]


def stand_down(project: Project, user: User) -> None:
    """This person is to be no manager. Call with the project locked."""
    managers = project.members.filter(role=Role.MANAGER, is_active=True)
    if [manager.user for manager in managers] == [user]:
        raise InputError(_("A project needs a manager. Make someone else one first."))
    # Or a former manager could take the role back with a link that they kept.
    open_invitations().filter(project=project, created_by=user).delete()


def invite(manager: Membership, role: Role) -> str:
    events.record(manager.project, manager, Event.Kind.INVITATION, role=role)
    return _new_token(project=manager.project, role=role, created_by=manager.user)


def withdraw(manager: Membership, invitation_id: int) -> None:
    with writing():
        open_invitations().filter(project=manager.project, pk=invitation_id).delete()


def first_administrator_token() -> str | None:
    """A fresh link while the installation has no administrator. Earlier ones stop working."""
    with writing():
        open_invitations().filter(project=None).delete()
        if User.objects.filter(is_administrator=True).exists():
            return None
        return _new_token(project=None, role=Role.MANAGER, created_by=None)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(used_by=None, expires_at__gt=timezone.now())


def invitation_for(token: str) -> Invitation | None:
    return open_invitations().filter(token_hash=hashed(token)).first()


def sign_up(invitation: Invitation, name: str, password: str) -> User:
    with writing():
        user, is_new = User.objects.get_or_create(name=clean_name(name))
        if not is_new:
            raise InputError(_("That name is taken. Choose another, or sign in if it is yours."))
        set_password(user, password)
        accept(invitation, user)
    return user


def accept(invitation: Invitation, user: User) -> None:
    with writing():
        if not open_invitations().filter(pk=invitation.pk).update(used_by=user):
            raise InputError(_("This link has already been used, or has expired."))
        if invitation.project is None:
            _make_administrator(user)
            return
        member = invitation.project.members.filter(user=user, is_active=True).first()
        if member and member.is_at_least(invitation.role):
            # Rolled back, so that a manager who tries their own link does not use it up.
            raise InputError(_("You already have this role. Pass the link on unused."))
        set_role(invitation.project, user, Role(invitation.role), by=user)


def _make_administrator(user: User) -> None:
    user.is_administrator = True
    user.save()
    open_invitations().filter(project=None).delete()
    for project in Project.objects.all():
        set_role(project, user, Role.MANAGER)


def _new_token(*, project: Project | None, role: Role, created_by: User | None) -> str:
    token = secrets.token_urlsafe(24)
    with writing():
        Invitation.objects.create(
            token_hash=hashed(token),
            project=project,
            role=role,
            created_by=created_by,
            expires_at=timezone.now() + timedelta(days=INVITATION_DAYS),
        )
    return token


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
