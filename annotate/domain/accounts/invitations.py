"""One-time links that grant a role, or make the first administrator."""

import secrets
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.domain.accounts import users
from annotate.domain.accounts.roles import set_role
from annotate.domain.accounts.users import (
    clean_name,
    make_administrator,
    set_password,
)
from annotate.domain.history import events
from annotate.models import Event, Invitation, Membership, Project, Role, User
from extraction.errors import InputError

INVITATION_DAYS = 7


def invite(manager: Membership, role: Role) -> str:
    events.record(manager.project, manager, Event.Kind.INVITATION, role=role)
    return _new_token(project=manager.project, role=role, created_by=manager.user)


def withdraw(manager: Membership, invitation_id: int) -> None:
    with write_transaction():
        Invitation.objects.open().filter(project=manager.project, pk=invitation_id).delete()


def first_administrator_token() -> str | None:
    """A fresh link while the installation has no administrator. Earlier ones stop working."""
    with write_transaction():
        Invitation.objects.open().filter(project=None).delete()
        if User.objects.filter(is_administrator=True).exists():
            return None
        return _new_token(project=None, role=Role.MANAGER, created_by=None)


def find(token: str) -> Invitation | None:
    return Invitation.objects.open().filter(token_hash=users.hashed(token)).first()


def sign_up(invitation: Invitation, name: str, password: str) -> User:
    with write_transaction():
        user, is_new = User.objects.get_or_create(name=clean_name(name))
        if not is_new:
            raise InputError(_("That name is taken. Choose another, or sign in if it is yours."))
        set_password(user, password)
        accept(invitation, user)
    return user


def accept(invitation: Invitation, user: User) -> None:
    with write_transaction():
        if not Invitation.objects.open().filter(pk=invitation.pk).update(used_by=user):
            raise InputError(_("This link has already been used, or has expired."))
        if invitation.project is None:
            make_administrator(user)
            return
        member = invitation.project.members.filter(user=user, is_active=True).first()
        if member and member.is_at_least(invitation.role):
            # Rolled back, so that a manager who tries their own link does not use it up.
            raise InputError(_("You already have this role. Pass the link on unused."))
        set_role(invitation.project, user, Role(invitation.role), by=user)


def _new_token(*, project: Project | None, role: Role, created_by: User | None) -> str:
    token = secrets.token_urlsafe(24)
    with write_transaction():
        Invitation.objects.create(
            token_hash=users.hashed(token),
            project=project,
            role=role,
            created_by=created_by,
            expires_at=timezone.now() + timedelta(days=INVITATION_DAYS),
        )
    return token
