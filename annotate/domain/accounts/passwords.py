"""Confirm a password, change it, or lock its account."""

from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.domain.accounts import identities, roles, throttle, users
from annotate.domain.history import events
from annotate.models import Invitation, User
from annotate.models.history import AccountChange
from extraction.errors import InputError


def confirm(user: User, current: str, address: str) -> None:
    """Throttled like signing in, since a browser left open must not be a way to guess."""
    with throttle.attempt(user.name, address):
        if not user.check_password(current):
            raise InputError(_("That is not your current password."))


def change(user: User, current: str, new: str, address: str) -> None:
    confirm(user, current, address)
    with write_transaction():
        users.require_unchanged(user)
        users.set_password(user, new)
        events.on_account(user, user, AccountChange.PASSWORD)


def use_only(user: User, current: str) -> None:
    """Unlink single sign-on. The password is hashed anew, which ends every session."""
    with write_transaction():
        users.require_unchanged(user)
        identities.unlink(user)
        user.set_password(current)
        user.save(update_fields=["password"])


def lock(user: User, by: User) -> None:
    """End every way in, for someone who has left. Their roles wait for a reset link."""
    with write_transaction():
        # Or two administrators could lock each other out at once.
        administrators = User.objects.filter(is_administrator=True).order_by("pk")
        if user == by or by not in administrators.select_for_update(no_key=True):
            raise InputError(_("Only another administrator can lock this account."))
        # Sessions and reset links are signed with the password's hash, and end with it.
        user.set_unusable_password()
        user.is_locked, user.is_administrator = True, False
        user.save(update_fields=["password", "is_locked", "is_administrator"])
        user.tokens.all().delete()
        Invitation.objects.open().filter(created_by=user).delete()
        events.on_account(user, by, AccountChange.LOCK)
        roles.take_over_from(user, by)
