"""A key that is left out stands for its default, as it does once a program has parsed it."""

from functools import lru_cache

from extraction.contract.fields import Field
from extraction.jsontext import Json

_MAX_DEPTH = 100
# A default can hold the object that it is a member of, and would then grow without end.
_MAX_NESTED = 5


def with_defaults(field: Field, value: Json, *, is_reference: bool = False) -> Json:
    """In a reference, null also stands for the default where the contract allows no null."""
    return _filled(field, value, is_reference, _MAX_DEPTH)


def _filled(field: Field, value: Json, is_reference: bool, room: int) -> Json:
    if not (room and _may_have_defaults(field)):
        return value
    if isinstance(value, list):
        return [_filled(field.at(i), item, is_reference, room - 1) for i, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    filled = dict(value)
    members = field.members_for(value)
    for name, member in members.items():
        if member.default is None or value.get(name) is not None:
            continue
        if name not in value or (is_reference and not member.nullable):
            filled[name] = _filled(member, member.default, False, min(room, _MAX_NESTED) - 1)
    for name, given in value.items():
        if isinstance(given, (dict, list)):
            member = members.get(name) or field.child(name)
            filled[name] = _filled(member, given, is_reference, room - 1)
    return filled


@lru_cache(maxsize=4096)
def _may_have_defaults(field: Field) -> bool:
    inside = (part.default is not None or _may_have_defaults(part) for part in field.parts)
    return field.unfold is not None or any(inside)
