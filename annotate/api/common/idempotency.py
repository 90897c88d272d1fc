"""The Idempotency-Key header, which makes any POST safe to send again."""

import hashlib
import re
from collections.abc import Callable
from typing import TypeVar

from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from annotate.api.common.payloads import Request
from annotate.domain.accounts import idempotency_keys
from annotate.models.accounts import MAX_KEY_LENGTH
from extraction.errors import InputError

_HEADER = "Idempotency-Key"
_KEY = rf"^[!-~]{{1,{MAX_KEY_LENGTH}}}$"

PARAMETER = {
    "in": "header",
    "name": _HEADER,
    "required": False,
    "schema": {"type": "string", "pattern": _KEY},
    "description": (
        "Any unique text, such as a UUID. The same request with the same key is carried out "
        f"only once in {idempotency_keys.KEPT_FOR.days} days."
    ),
}

_Row = TypeVar("_Row", bound=Model)


def once(
    request: Request, among: QuerySet[_Row], make: Callable[[], _Row], body_hash: str = ""
) -> tuple[_Row, bool]:
    """What the request made, and whether it did so now. A streamed body passes its hash."""
    key = request.headers.get(_HEADER)
    if key is None:
        return make(), True
    if not re.fullmatch(_KEY, key):
        message = _("An Idempotency-Key has 1 to %(limit)d ASCII characters, and no space.")
        raise InputError(message % {"limit": MAX_KEY_LENGTH})
    body_hash = body_hash or hashlib.sha256(request.body).hexdigest()
    asked = ascii([request.path, sorted(request.GET.lists()), body_hash])
    made_id, is_new = idempotency_keys.once(
        request.user, key, hashlib.sha256(asked.encode()).hexdigest(), make
    )
    return get_object_or_404(among, pk=made_id), is_new
