"""Sub-fields, named by the keys that lead to them. A list on the way means each of its items."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

from extraction.contract.fields import Field
from extraction.equality import is_absent
from extraction.jsontext import Json

Part = tuple[str, ...]


@lru_cache(maxsize=1024)
def parts_by_path(field: Field) -> Mapping[str, Part]:
    """Everything within the field that is scored, in contract order."""
    if field.item:
        return parts_by_path(field.item)
    found: dict[str, Part] = {}
    for child in field.scored_children:
        found[child.path] = (child.name,)
        for path, part in parts_by_path(child).items():
            found.setdefault(path, (child.name, *part))
    return found


def presence(field: Field, value: Json) -> Iterator[tuple[str, bool]]:
    """For each scored member of each object in the value, its path and whether it has a key."""
    if isinstance(value, list) and field.item:
        for item in value:
            yield from presence(field.item, item)
    elif isinstance(value, dict):
        for child in field.scored_children:
            yield child.path, child.name in value
            yield from presence(child, value.get(child.name))


def has_value(value: Json, part: Part) -> bool:
    if isinstance(value, list):
        return any(has_value(item, part) for item in value)
    if not part:
        return not is_absent(value)
    return isinstance(value, dict) and has_value(value.get(part[0]), part[1:])


def without(parts: Collection[Part], value: Json) -> Json:
    if parts and isinstance(value, list):
        return [without(parts, item) for item in value]
    if parts and isinstance(value, dict):
        return {
            name: without([part[1:] for part in parts if part[0] == name], member)
            for name, member in value.items()
            if (name,) not in parts
        }
    return value
