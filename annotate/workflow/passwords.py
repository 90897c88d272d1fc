"""Change a password, or reset a forgotten one with an administrator's link."""

from django.contrib.auth.tokens import default_token_generator
from django.utils.translation import gettext as _

from annotate.models import User
from annotate.workflow import accounts, throttling
from annotate.workflow.transactions import writing
from extraction.errors import InputError


def change(user: User, current: str, new: str, address: str) -> None:
    """Throttled like signing in, since a browser left open must not be a way to guess."""
    with throttling.attempt(user.name, address):
        if not user.check_password(current):
            raise InputError(_("That is not your current password."))
    accounts.set_password(user, new)


def reset_token(user: User) -> str:
    """Signed and not stored. It stops working once its owner has a new password or signs in."""
    return str(default_token_generator.make_token(user))


def owner_of(user_id: int, token: str) -> User | None:
    user = User.objects.filter(pk=user_id).first()
    return user if default_token_generator.check_token(user, token) else None


def reset(user_id: int, token: str, new: str) -> User:
    with writing():
        # Locked, so that of two uses of one link the second finds it spent.
        user = User.objects.select_for_update(no_key=True).get(pk=user_id)
        if not default_token_generator.check_token(user, token):
            raise InputError(_("This link has already been used, or has expired."))
        accounts.set_password(user, new)
        # Whoever knew the old password may have made one.
        user.tokens.all().delete()
    return user
