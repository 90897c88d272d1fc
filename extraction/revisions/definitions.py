"""Inline a field's shared definition, so that editing the field changes no other."""

from copy import deepcopy
from itertools import count

from extraction.contract.dialects import Schema, definitions_behind, subschemas, target_of
from extraction.contract.flattening import COPY_OF, copied_from, merge, types_of
from extraction.jsontext import Json

_MAX_STEPS = 50
_STRUCTURAL = frozenset(["$ref", "type", "properties", "items", "enum", "const"])
# These name a place in the schema, so a copy must not carry them.
_NAMING = frozenset(["$id", "$anchor", "$dynamicAnchor"])


def inline(document: Schema, node: Schema) -> Schema:
    """Edit `node` in place and return it. Parts that only add constraints are left alone."""
    for _step in range(_MAX_STEPS):
        part = _take_structural_part(document, node)
        if part is None:
            break
        kept = {word: value for word, value in deepcopy(part).items() if word not in _NAMING}
        if node is not document:
            # A definition's title names a type, and would become this field's label.
            kept.pop("title", None)
        rules = [*kept.pop("allOf", []), *node.pop("allOf", [])]
        joined = {"allOf": rules, COPY_OF: copied_from(node) + copied_from(kept)}
        merged = merge(kept, node) | {word: items for word, items in joined.items() if items}
        node.clear()
        node.update(merged)
    if "const" in node:
        node["enum"] = [node.pop("const")]
    return node


def share_definitions(document: Schema) -> None:
    """zod refers to the first field that used a schema. Editing that field must change no other."""
    targets = dict.fromkeys(node.get("$ref", "") for node in subschemas(document))
    names: dict[str, str] = {}
    for reference in (r for r in targets if isinstance(r, str) and "/properties/" in r):
        definitions = document.setdefault("$defs", {})
        name = next(n for i in count(1) if (n := f"shared_{i}") not in definitions)
        definitions[name], names[reference] = deepcopy(target_of(document, reference)), name
    for node in subschemas(document):
        if node.get("$ref") in names:
            node["$ref"] = f"#/$defs/{names[node['$ref']]}"


def set_nullable(node: Schema, nullable: bool) -> None:
    node.pop("nullable", None)
    for word in node.keys() & {"anyOf", "oneOf"}:
        if all(map(_is_structural, node[word])) and "properties" not in node:
            others = [branch for branch in node[word] if types_of(branch) != {"null"}]
            node[word] = others + [{"type": "null"}] * nullable
    if types := sorted(types_of(node) - {"null"}):
        node["type"] = [*types, "null"] if nullable else types if types[1:] else types[0]
    if "enum" in node:
        node["enum"] = [option for option in node["enum"] if option is not None] + [None] * nullable


def _take_structural_part(document: Schema, node: Schema) -> Schema | None:
    if "$ref" in node and (target := _definition(document, node)):
        del node["$ref"]
        return target
    for part in node.get("allOf", []):
        if _is_structural(part):
            node["allOf"].remove(part)
            return dict(part)
    for word in node.keys() & {"anyOf", "oneOf"}:
        if (union := _as_one(document, node[word])) is not None:
            del node[word]
            return union
    return None


def _definition(document: Schema, node: Schema) -> Schema | None:
    """What the node refers to. Copying must not move a recursion, or the fields would change."""
    reference = node["$ref"]
    if not _is_structural(target := target_of(document, reference)):
        return None
    if not any(one is target for one in definitions_behind(document, target)):
        return dict(target)
    copies = (one for one in subschemas(document) if reference in copied_from(one))
    is_recursion = any(part is node for copy in copies for part in subschemas(copy))
    return None if is_recursion else target | {COPY_OF: [reference]}


def _as_one(document: Schema, branches: list[Json]) -> Schema | None:
    """ "This or null", or a list of options."""
    if not all(map(_is_structural, branches)):
        return None
    others = [branch for branch in branches if types_of(branch) != {"null"}]
    # A recursive model refers to itself here, so only one reference is followed.
    others = [(b.keys() == {"$ref"} and _definition(document, b)) or b for b in others]
    if len(others) == 1 and _is_structural(others[0]) and "$ref" not in others[0]:
        union = deepcopy(dict(others[0]))
    elif others and all(_is_structural(b) and b.keys() & {"const", "enum"} for b in others):
        union = {"enum": [option for b in others for option in b.get("enum", [b.get("const")])]}
    else:
        return None
    if "const" in union:
        union["enum"] = [union.pop("const")]
    if len(others) < len(branches):
        set_nullable(union, True)
    return union


def _is_structural(part: Json) -> bool:
    return isinstance(part, dict) and not _STRUCTURAL.isdisjoint(part)
