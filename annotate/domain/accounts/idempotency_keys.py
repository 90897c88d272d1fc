"""Carry an API request out once, however often it is sent."""

from collections.abc import Callable
from datetime import timedelta

from django.db.models import Model
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.db.transactions import write_transaction
from annotate.models import IdempotencyKey, User
from extraction.errors import InputError

KEPT_FOR = timedelta(days=7)


class KeyReusedError(InputError):
    """The key belongs to a different request."""


def once(user: User, key: str, fingerprint: str, make: Callable[[], Model]) -> tuple[int, bool]:
    """The id of what `make` made, and whether it was made just now.

    The key and the work commit together. A refusal or a crash therefore leaves the key
    unused, and a second request waits for the first to end.
    """
    with write_transaction():
        IdempotencyKey.objects.filter(user=user, created_at__lt=timezone.now() - KEPT_FOR).delete()
        used, is_new = IdempotencyKey.objects.get_or_create(
            user=user, key=key, defaults={"fingerprint": fingerprint}
        )
        if used.fingerprint != fingerprint:
            raise KeyReusedError(_("This Idempotency-Key was used for a different request."))
        if is_new:
            used.made_id = make().pk
            used.save()
    return used.made_id, is_new
