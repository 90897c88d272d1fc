"""Links that let someone back into their account.

Each is signed and not stored. It stops working once its owner has a new way in, or signs in.
"""

from enum import Enum

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.domain.accounts import two_step, users
from annotate.domain.accounts.users import Credential
from annotate.domain.history import events
from annotate.models import User
from annotate.models.history import AccountChange
from extraction.errors import InputError


class Link(Enum):
    """Each has a salt of its own, so that one kind cannot pass for another."""

    # It replaces every way in, and unlocks the account.
    FROM_ADMINISTRATOR = PasswordResetTokenGenerator.key_salt
    # It proves only who reads the mail, so it replaces only a password, and needs the code too.
    BY_MAIL = "mailed reset"
    # It signs in once, and changes nothing.
    FROM_TERMINAL = "sign in once"

    def token_for(self, user: User) -> str:
        return self._generator().make_token(user)

    def admits(self, user: User | None, token: str) -> bool:
        return self._generator().check_token(user, token)

    def _generator(self) -> PasswordResetTokenGenerator:
        generator = PasswordResetTokenGenerator()
        generator.key_salt = self.value
        return generator


def reset_token(user: User, by: User) -> str:
    with write_transaction():
        events.on_account(user, by, AccountChange.RESET_LINK)
    return Link.FROM_ADMINISTRATOR.token_for(user)


def sign_in_token(name: str) -> tuple[User, str]:
    """For whoever has the server's terminal, when nothing else lets them in."""
    user = User.objects.filter(name=users.clean_name(name)).first()
    if user is None:
        raise InputError(_("There is no account “%(name)s”.") % {"name": name})
    if user.is_locked:
        raise InputError(_("The account of %(name)s is locked.") % {"name": user.name})
    with write_transaction():
        events.on_account(user, None, AccountChange.SIGN_IN_LINK)
    return user, Link.FROM_TERMINAL.token_for(user)


def signs_in(user_id: int, token: str) -> User | None:
    user = User.objects.filter(pk=user_id).first()
    return user if Link.FROM_TERMINAL.admits(user, token) else None


def find_reset(user_id: int, token: str) -> tuple[User, Link] | None:
    user = User.objects.filter(pk=user_id).first()
    kinds = [Link.FROM_ADMINISTRATOR, *([Link.BY_MAIL] if settings.PASSWORD_SIGN_IN else [])]
    return next(((user, link) for link in kinds if user and link.admits(user, token)), None)


def reset(user_id: int, token: str, credential: Credential, code: str = "") -> User:
    # Outside the transaction, whose undoing would also undo the count of wrong codes.
    user, link = _require_reset(user_id, token)
    if link is Link.BY_MAIL:
        if not isinstance(credential, str):
            raise InputError(_("This link can only set a password."))
        # First, so that a password that is refused does not use up a recovery code.
        users.require_good_password(user, credential)
        two_step.require_code(user, code)
    with write_transaction():
        # Locked, so that of two uses of one link the second finds it spent.
        User.objects.select_for_update(no_key=True).get(pk=user_id)
        user, link = _require_reset(user_id, token)
        was_in_use = not user.is_unclaimed
        users.give(user, credential)
        # Whoever knew the old password may have added any of these.
        user.tokens.all().delete()
        if was_in_use and link is Link.FROM_ADMINISTRATOR:
            two_step.turn_off(user)
            users.set_address(user, "", user)
        if isinstance(credential, str):
            events.on_account(user, user, AccountChange.RESET)
    return user


def _require_reset(user_id: int, token: str) -> tuple[User, Link]:
    if found := find_reset(user_id, token):
        return found
    raise InputError(_("This link has already been used, or has expired."))
