"""Personal tokens for the REST API."""

import secrets

from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.domain.accounts.users import hashed
from annotate.models import User
from annotate.models.accounts import MAX_TOKEN_NAME_LENGTH, Token
from extraction.errors import InputError

# Lets a person, or a scanner of secrets, recognise a token that was left in a file.
_PREFIX = "cotejo_"


def create(user: User, name: str) -> str:
    """Returns the secret, which nothing can recover afterwards."""
    name = name.strip()
    if not (name and name.isprintable() and len(name) <= MAX_TOKEN_NAME_LENGTH):
        message = _("A name has 1 to %(limit)d characters, all of them printable.")
        raise InputError(message % {"limit": MAX_TOKEN_NAME_LENGTH})
    secret = _PREFIX + secrets.token_hex(24)
    with write_transaction():
        _token, is_new = user.tokens.get_or_create(
            name=name, defaults={"secret_hash": hashed(secret), "ending": secret[-4:]}
        )
    if not is_new:
        message = _("You already have a token “%(name)s”. Revoke it, or choose another name.")
        raise InputError(message % {"name": name})
    return secret


def revoke(token: Token) -> None:
    with write_transaction():
        token.delete()


def use(secret: str) -> User | None:
    """The token's owner, if it is a token."""
    found = Token.objects.filter(secret_hash=hashed(secret))
    token = found.select_related("user").first()
    if token is None:
        return None
    # By the day, so that reading does not queue for SQLite's one writer.
    if token.last_used_on != (today := timezone.localdate()):
        with write_transaction():
            found.update(last_used_on=today)
    return token.user
