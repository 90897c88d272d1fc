"""Whether two outputs, perhaps of different runs, say the same."""

import hashlib
from collections.abc import Hashable
from decimal import Decimal

from extraction.contract.fields import Field
from extraction.contract.paths import is_within
from extraction.defaults import with_defaults
from extraction.equality import is_one_value, members_of, normalised
from extraction.jsontext import Json, dumps


def same_at(root: Field, path: str, first: Json, second: Json) -> bool:
    """Whether both have the same value at `path`. A path into a list means the whole list."""
    field, first, second = root, with_defaults(root, first), with_defaults(root, second)
    while isinstance(first, dict) and isinstance(second, dict):
        members = members_of(field, first, second)
        inner = next((member for member in members if is_within(root, path, member.path)), None)
        if inner is None:
            break
        field, first, second = inner, first.get(inner.name), second.get(inner.name)
    return is_one_value(field, first, second)


def value_digest(field: Field, value: Json) -> str:
    """The same for every spelling that the field's comparison ignores."""
    return form_digest(normalised(field, value))


def form_digest(form: Hashable) -> str:
    return hashlib.sha256(_canonical_text(form).encode("utf-8", "surrogatepass")).hexdigest()[:32]


def _canonical_text(form: Hashable) -> str:
    if isinstance(form, frozenset):
        return "{" + ",".join(sorted(map(_canonical_text, form))) + "}"
    if isinstance(form, tuple):
        return "(" + ",".join(map(_canonical_text, form)) + ")"
    return str(form.as_integer_ratio()) if isinstance(form, Decimal) else dumps(form)
