"""An open schema lets an output invent any number of keys. Past a limit, they count as one."""

from collections.abc import Collection

from extraction.contract.fields import Field, child_path, is_within

MAX_INVENTED_PATHS = 100


def folded(root: Field, paths: Collection[str], known: Collection[str] = ()) -> dict[str, str]:
    """For each path past the limit, the one that stands for it: `…`, within its own field."""
    if len(paths) <= MAX_INVENTED_PATHS:
        return {}
    declared = _declared(root)
    invented = [path for path in paths if path not in declared and path not in known]
    return {
        path: child_path(next((name for name in root.children if is_within(path, name)), ""), "…")
        for path in invented[MAX_INVENTED_PATHS:]
    }


def _declared(field: Field) -> set[str]:
    return {field.path}.union(*map(_declared, field.parts))
