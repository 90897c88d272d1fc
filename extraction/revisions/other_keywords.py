"""What a contract says of each field besides the settings that the editor has controls for."""

from extraction.contract.contract import Contract
from extraction.contract.dialects import Schema, definitions_behind, standard
from extraction.contract.fields import Field, Kind
from extraction.contract.flattening import BRANCHES, Flattener
from extraction.jsontext import Json

_SETTINGS = frozenset(
    [
        *("title", "description", "type", "enum", "required", "$defs", "x-checks"),
        *("x-aliases", "x-catalogue", "x-compare", "x-threshold", "x-tolerance"),
    ]
)


def other_keywords(contract: Contract) -> dict[Field, Schema]:
    """For the root, and for each scored field at any depth."""
    document = standard(contract.schema)
    flatten = Flattener(document).flatten
    found: dict[Field, Schema] = {}

    def read(field: Field, given: Json, followed: frozenset[str]) -> Schema:
        schema, followed = flatten(given, followed)
        # The parts of a union, a map or a tuple are not fields, so all of it counts.
        is_whole = field.kind is Kind.JSON
        own = {
            _name(word): _with_definitions(document, value)
            for word, value in schema.items()
            if word not in _SETTINGS or (is_whole and word in ("type", "required"))
        }
        if own.get("format") == "date":
            del own["format"]
        if field.item:
            del own["items"]
            inner = read(field.item, schema["items"], followed)
            return own | {w if w not in own else f"items.{w}": v for w, v in inner.items()}
        members = {} if is_whole else own.pop("properties", {}) and schema["properties"]
        for name, child in field.children.items():
            if child.scored:
                found[child] = read(child, members.get(name), followed)
            else:
                own[f"properties.{name}"] = _with_definitions(document, members.get(name))
        return own

    found[contract.root] = read(contract.root, document, frozenset(["#"]))
    return found


def _name(word: str) -> str:
    return "anyOf" if word == BRANCHES else word


def _with_definitions(document: Schema, value: Json) -> Json:
    """A rule changes when a definition that it refers to does."""
    definitions = list(definitions_behind(document, value))
    return [value, *definitions] if definitions else value
