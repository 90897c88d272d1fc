"""Objects in a table, which has a cell for every member whether or not it was given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from extraction.contract.fields import Field
from extraction.equality import is_absent
from extraction.files.findings import Findings
from extraction.jsontext import Json, as_object
from extraction.language import _

# For each column such as `buyer.name`, the fields that lead to it.
Parts = Mapping[str, Sequence[Field]]


def nest(fields: dict[str, Json], parts: Parts) -> dict[str, Json]:
    """Put each such column in its object. One with no value at all is absent."""
    values = {path: fields.pop(path) for path in parts}
    for path in sorted(values, key=lambda path: values[path] is None):
        holder, (*parents, last) = fields, parts[path]
        for parent in parents:
            if holder.get(parent.name) is None:
                must_exist = parent.required and not parent.nullable and parent.nothing == {}
                holder[parent.name] = {} if must_exist or values[path] is not None else None
            holder = as_object(holder[parent.name])
        if holder.get(last.name) is None:
            holder[last.name] = values[path]
    return fields


def nest_flattened(fields: dict[str, Json], parts: Parts) -> dict[str, Json]:
    """The same for a JSON record, such as pandas writes after `json_normalize`."""
    blanks, nested = Blanks(Findings.silent(), are_padding=False), nest(fields, parts)
    tops = {steps[0].name: steps[0] for steps in parts.values()}
    return nested | {name: blanks.removed(field, nested[name]) for name, field in tops.items()}


@dataclass(frozen=True)
class Blanks:
    """A table cannot leave a key out, so its blank stands for that where no null is allowed."""

    findings: Findings
    # A DataFrame pads the rows that lack a key. There, a blank also stands for a default.
    are_padding: bool

    def removed(self, field: Field, value: Json) -> Json:
        if not field.holds_objects:
            return value
        if isinstance(value, list):
            return [self.removed(field.at(index), item) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        members, kept = field.members_for(value), {}
        for name, member in value.items():
            child = members.get(name)
            if member is not None:
                kept[name] = self.removed(child or field.child(name), member)
            elif child and child.nullable and not self.means_default(child):
                kept[name] = None
        return kept

    def means_default(self, field: Field) -> bool:
        """Says so in a notice, since the blank could have been a null."""
        if not (self.are_padding and field.nullable) or field.required or is_absent(field.default):
            return False
        notice = _(
            "In %(file)s, an empty %(field)s was read as its default, since a table cannot tell "
            "null from a missing key. To keep nulls, give the rows as JSON or as mappings."
        )
        self.findings.notice(notice % {"file": self.findings.name, "field": field.path})
        return True
