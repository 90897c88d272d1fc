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


def member_with_defaults(member: Field, reference: dict[str, Json]) -> Json:
    """One member of a reference, as `with_defaults` would give it."""
    if _takes_default(member, reference, is_reference=True):
        return _filled(member, member.default, False, _MAX_NESTED - 1)
    return with_defaults(member, reference.get(member.name), is_reference=True)


def defaults_for(field: Field, value: dict[str, Json]) -> dict[str, Json]:
    """What the keys stand for that this object leaves out."""
    members = field.members_for(value).items()
    return {n: f.default for n, f in members if _takes_default(f, value, is_reference=False)}


def _takes_default(member: Field, holder: dict[str, Json], *, is_reference: bool) -> bool:
    if member.default is None or holder.get(member.name) is not None:
        return False
    return member.name not in holder or (is_reference and not member.nullable)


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
        if member.default is not None and _takes_default(member, value, is_reference=is_reference):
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
