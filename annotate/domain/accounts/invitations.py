"""One-time links that grant a role, or make the first administrator."""

import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.domain.accounts import users
from annotate.domain.accounts.roles import set_role
from annotate.domain.accounts.users import Credential, clean_name, make_administrator
from annotate.domain.history import events
from annotate.models import Event, Invitation, Membership, Project, Role, User
from annotate.models.history import AccountChange
from extraction.errors import InputError

INVITATION_DAYS = 7


def invite(manager: Membership, role: Role, account: User | None = None) -> str:
    """With `account`, the link admits only that one, and can give it its first way in."""
    if account and account.is_unclaimed:
        _require_within_reach(account, manager.user)
    name = account.name if account else ""
    events.record(manager.project, manager, Event.Kind.INVITATION, name, role=role)
    return _new_token(project=manager.project, role=role, created_by=manager.user, account=account)


def imported_authors(project: Project) -> QuerySet[Membership]:
    """Those who have never had access."""
    return project.members.filter(is_active=False, removed_at=None)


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


def sign_up(invitation: Invitation, name: str, credential: Credential) -> User:
    with write_transaction():
        user, is_new = User.objects.get_or_create(name=clean_name(name))
        # A list of people would not tell “mary major” from “Mary Major”.
        alike = User.objects.filter(name__iexact=user.name).exclude(pk=user.pk).first()
        if taken := alike if is_new else user:
            raise InputError(_why_taken(taken, invitation.project))
        users.give(user, credential)
        accept(invitation, user)
    return user


def claim(invitation: Invitation, credential: Credential) -> User:
    """Give the invitation's account its first way in."""
    with write_transaction():
        user = User.objects.select_for_update(no_key=True).get(pk=invitation.account_id or 0)
        if not user.is_unclaimed:
            raise InputError(_("This account is already in use. Sign in to it."))
        # Asked again, since another project may have given it a role after the link was made.
        _require_within_reach(user, invitation.created_by)
        accept(invitation, user)
        users.give(user, credential)
        if isinstance(credential, str):
            events.on_account(user, user, AccountChange.PASSWORD)
    return user


def accept(invitation: Invitation, user: User) -> None:
    if invitation.account_id not in (None, user.pk):
        raise InputError(_("This link is for another account."))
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


def _require_within_reach(account: User, inviter: User | None) -> None:
    """Whoever makes the link could use it, so it must open nothing that they do not manage."""
    managed = Membership.objects.filter(user=inviter, role=Role.MANAGER, is_active=True)
    elsewhere = account.memberships.exclude(project__in=managed.values("project"))
    if account.is_administrator or elsewhere.exists():
        message = _(
            "The account of %(name)s also belongs to another project, so the link must come from "
            "an administrator, or from someone who manages both."
        )
        raise InputError(message % {"name": account.name})


def _why_taken(user: User, project: Project | None) -> str:
    if project and user.is_unclaimed and imported_authors(project).filter(user=user).exists():
        return _(
            "Imported answers have that name. If they are yours, ask a manager to invite you into "
            "that account. If not, choose another name."
        )
    return _("That name is taken. Choose another, or sign in if it is yours.")


def _new_token(
    *, project: Project | None, role: Role, created_by: User | None, account: User | None = None
) -> str:
    token = secrets.token_urlsafe(24)
    with write_transaction():
        Invitation.objects.create(
            token_hash=users.hashed(token),
            project=project,
            role=role,
            account=account,
            created_by=created_by,
            expires_at=timezone.now() + timedelta(days=INVITATION_DAYS),
        )
    return token
