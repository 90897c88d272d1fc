"""Objects in a table, which has a cell for every member whether or not it was given."""

from extraction.contract.fields import Field
from extraction.jsontext import Json, as_object


def nest(fields: dict[str, Json], parts: list[str]) -> dict[str, Json]:
    """Put each column such as `buyer.name` in its object. One with no value at all is absent."""
    values = {path: fields.pop(path) for path in parts}
    for path in sorted(values, key=lambda path: values[path] is None):
        holder, (*parents, name) = fields, path.split(".")
        for parent in parents:
            if holder.get(parent) is None:
                holder[parent] = None if values[path] is None else {}
            holder = as_object(holder[parent])
        if holder.get(name) is None:
            holder[name] = values[path]
    return fields


def without_blanks(field: Field, value: Json) -> Json:
    """A table cannot leave a key out, so its blank stands for that where no null is allowed."""
    if isinstance(value, list) and field.item:
        return [without_blanks(field.item, item) for item in value]
    if not isinstance(value, dict) or not field.children:
        return value
    kept = {}
    for name, member in value.items():
        child = field.children.get(name)
        if member is not None or (child and child.nullable):
            kept[name] = without_blanks(child, member) if child else member
    return kept
