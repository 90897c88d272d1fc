"""A code after the password: from an authenticator app (TOTP), or one of ten spare ones."""

import base64
import secrets
import textwrap

from allauth.mfa.adapter import get_adapter
from allauth.mfa.models import Authenticator
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.domain.accounts import throttle
from annotate.domain.accounts.users import hashed
from annotate.domain.history import events
from annotate.models import User
from annotate.models.history import AccountChange
from extraction.errors import InputError

_APP, _RECOVERY = Authenticator.Type.TOTP, Authenticator.Type.RECOVERY_CODES
_RECOVERY_CODES = 10
# The present one, and one either side.
_CODES_VALID_AT_ONCE = 3


def is_on(user: User) -> bool:
    return bool(Authenticator.objects.filter(user=user).exists())


def user_ids() -> set[int]:
    return set(Authenticator.objects.values_list("user", flat=True))


def recovery_codes_left(user: User) -> int:
    spare = Authenticator.objects.filter(user=user, type=_RECOVERY).first()
    return len(spare.wrap().get_unused_codes()) if spare else 0


def new_secret() -> str:
    return base64.b32encode(secrets.token_bytes(20)).decode()


def qr_code(user: User, secret: str) -> str:
    """As an address for an image."""
    adapter = get_adapter()
    picture = adapter.build_totp_svg(adapter.build_totp_url(user, secret))
    return "data:image/svg+xml;base64," + base64.b64encode(picture.encode()).decode()


def turn_on(user: User, secret: str, code: str) -> list[str]:
    """The code shows that their app has the secret. Returns the recovery codes."""
    spare = [secrets.token_hex(10) for _each in range(_RECOVERY_CODES)]
    with write_transaction():
        app, is_new = Authenticator.objects.get_or_create(
            user=user, type=_APP, defaults={"data": {"secret": secret}}
        )
        if not is_new:
            raise InputError(_("Two-step sign-in is already on."))
        _spend(code, app)
        stored = {"migrated_codes": [hashed(each) for each in spare]}
        Authenticator.objects.create(user=user, type=_RECOVERY, data=stored)
        events.on_account(user, user, AccountChange.TWO_STEP_ON)
    return ["-".join(textwrap.wrap(each, 5)) for each in spare]


def turn_off(user: User) -> None:
    with write_transaction():
        if Authenticator.objects.filter(user=user).delete()[0]:
            events.on_account(user, user, AccountChange.TWO_STEP_OFF)


def require_code(user: User, code: str) -> None:
    """Anything will do for someone who has not turned it on."""
    if not is_on(user):
        return
    with throttle.code_attempt(user.name), write_transaction():
        _spend(code, *Authenticator.objects.select_for_update().filter(user=user))


def _spend(typed: str, *authenticators: Authenticator) -> None:
    code = "".join(filter(str.isalnum, typed)).lower()
    for each in authenticators:
        # allauth remembers used codes only in one process's memory.
        used = each.data.get("used", [])
        as_stored = code if each.type == _APP else hashed(code)
        if code.isascii() and code not in used and each.wrap().validate_code(as_stored):
            if each.type == _APP:
                each.data["used"] = [code, *used][:_CODES_VALID_AT_ONCE]
                each.save()
            return
    raise InputError(_("That code is wrong, or has been used. Type the next one from your app."))
