"""Keys that the contract does not name. They are scored in a map, or if the reference has them."""

from collections.abc import Collection, Iterator

from extraction.contract.fields import Field, child_path
from extraction.contract.paths import declared_start
from extraction.jsontext import Json

MAX_INVENTED_PATHS = 100


def without_unasked(root: Field, output: Json, reference: Json) -> Json:
    """The output itself, unless it has undeclared keys that the reference does not have.

    Only this document's reference counts, so that a verdict does not depend on other documents.
    """
    if not (unasked := set(_undeclared_paths(root, output))):
        return output
    unasked.difference_update(_undeclared_paths(root, reference))
    return _without(root, output, unasked) if unasked else output


def _undeclared_paths(field: Field, value: Json) -> Iterator[tuple[str, str]]:
    """Each undeclared key, after the path of its object."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _undeclared_paths(field.at(index), item)
    elif isinstance(value, dict):
        inside = field.containers
        if not value.keys() <= field.children.keys():
            others = [name for name in value if name not in field.children]
            yield from ((field.path, name) for name in others if not field.declares(name))
            nested = (n for n in others if field.unfold and isinstance(value[n], (dict, list)))
            inside += tuple(map(field.child, nested))
        for member in inside:
            yield from _undeclared_paths(member, value.get(member.name))


def _without(field: Field, value: Json, keys: Collection[tuple[str, str]]) -> Json:
    if isinstance(value, list) and field.holds_objects:
        return [_without(field.at(index), item, keys) for index, item in enumerate(value)]
    if isinstance(value, dict) and field.holds_objects:
        kept = (name for name in value if (field.path, name) not in keys)
        return {name: _without(field.child(name), value[name], keys) for name in kept}
    return value


def folded(root: Field, paths: Collection[str], known: Collection[str] = ()) -> dict[str, str]:
    """An output can invent any number of keys in a map. Past a limit, they count as one.

    For each such path, the one that stands for it: `…`, within its own field.
    """
    if len(paths) <= MAX_INVENTED_PATHS:
        return {}
    declared = _declared(root)
    invented = [path for path in paths if path not in declared and path not in known]
    return {
        path: child_path(declared_start(root, path), "…") for path in invented[MAX_INVENTED_PATHS:]
    }


def _declared(field: Field) -> set[str]:
    return {field.path}.union(*map(_declared, field.parts))
