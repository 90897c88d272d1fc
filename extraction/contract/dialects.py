"""Rewrite what OpenAPI, zod and Gemini emit as standard JSON Schema."""

from collections.abc import Iterator
from copy import deepcopy
from urllib.parse import unquote

from extraction.jsontext import Json

Schema = dict[str, Json]

# Their keys are names that the user chose, and their values are schemas.
_BY_NAME = frozenset(
    ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions", "schemas"]
)
_DATA = frozenset(["enum", "const", "default", "example", "examples", "discriminator"])


def subschemas(node: Json) -> Iterator[Schema]:
    """The schema and all within it, outermost first. Each may be edited as it comes."""
    if isinstance(node, list):
        for item in node:
            yield from subschemas(item)
    elif isinstance(node, dict):
        yield node
        for word, value in node.items():
            if word in _BY_NAME and isinstance(value, dict):
                yield from subschemas(list(value.values()))
            elif word not in _DATA and not word.startswith("x-"):
                yield from subschemas(value)


def target_of(document: Schema, reference: str) -> Json:
    if not reference.startswith("#/"):
        definitions = document.get("$defs", {}).values()
        named = (d for d in definitions if isinstance(d, dict) and "$anchor" in d)
        return next((d for d in named if reference == f"#{d['$anchor']}"), {})
    target: Json = document
    for step in unquote(reference).split("/")[1:]:
        name = step.replace("~1", "/").replace("~0", "~")
        if isinstance(target, list):
            target = {str(index): item for index, item in enumerate(target)}
        target = target.get(name, {}) if isinstance(target, dict) else {}
    return target


def definitions_behind(document: Schema, value: Json) -> Iterator[Json]:
    """Each that it refers to, directly or through others."""
    waiting, seen = [value], {"#"}
    while waiting:
        part = waiting.pop()
        # `properties` holds schemas by name, and is not one.
        for node in subschemas([part, *part.values()] if isinstance(part, dict) else part):
            if isinstance(reference := node.get("$ref"), str) and reference not in seen:
                seen.add(reference)
                waiting.append(target := target_of(document, reference))
                yield target


def standard(schema: Schema) -> Schema:
    """A copy. What is not a valid schema is left for the validator to report."""
    document = deepcopy(schema)
    edition = str(document.get("$schema", "2020-12"))
    for node in subschemas(document):
        if isinstance(node.get("type"), str):
            node["type"] = node["type"].lower()
        if node.get("nullable") is True:
            _allow_null(node)
        if "draft-04" not in edition:
            _number_the_bounds(node)
        if "2020-12" in edition and isinstance(node.get("items"), list):
            node["prefixItems"] = node.pop("items")
            if "additionalItems" in node:
                node["items"] = node.pop("additionalItems")
    for node in subschemas(document):
        if isinstance(node.get("$ref"), str):
            node["$ref"] = _moved(document, node["$ref"])
        if isinstance(node.get("discriminator"), dict):
            _tell_branches_apart(document, node)
    return document


def _allow_null(node: Schema) -> None:
    declared = node.get("type")
    if isinstance(declared, str) and declared != "null":
        node["type"] = [declared, "null"]
    elif isinstance(declared, list) and "null" not in declared:
        declared.append("null")
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if isinstance(node.get("enum"), list) and None not in node["enum"]:
        node["enum"].append(None)
    if unions := [node[w] for w in ("anyOf", "oneOf") if isinstance(node.get(w), list)]:
        for branches in unions:
            if not any(map(_names_null, branches)):
                branches.append({"type": "null"})
    elif parts := {word: node.pop(word) for word in ("$ref", "allOf") if word in node}:
        node["anyOf"] = [parts, {"type": "null"}]


def _tell_branches_apart(document: Schema, node: Schema) -> None:
    """In OpenAPI a tag may name its branch with no `const`. Each rules out the others' names."""
    tag, mapping = (node["discriminator"].get(word) for word in ("propertyName", "mapping"))
    branches = node.get("oneOf", node.get("anyOf"))
    if not (isinstance(tag, str) and isinstance(branches, list)):
        return
    references = {
        index: str(branch["$ref"])
        for index, branch in enumerate(branches)
        if isinstance(branch, dict) and str(branch.get("$ref")).startswith("#/")
    }
    by_name = {reference.rpartition("/")[2]: reference for reference in references.values()}
    if isinstance(mapping, dict):
        by_name |= {name: by_name.get(str(target), target) for name, target in mapping.items()}
    for index, reference in references.items():
        others = [name for name, target in by_name.items() if target != reference]
        if others and not _fixes(target_of(document, reference), tag):
            rule = {"properties": {tag: {"not": {"enum": others}}}}
            branches[index] = {"allOf": [rule, branches[index]]}


def _fixes(schema: Json, name: str) -> bool:
    """Whether the object allows only one value for this member."""
    match schema:
        case {"properties": dict(members)} if isinstance(member := members.get(name), dict):
            options = member.get("enum")
            return "const" in member or (isinstance(options, list) and len(options) == 1)
    return False


def _names_null(branch: Json) -> bool:
    if not isinstance(branch, dict):
        return False
    declared = branch.get("type")
    types = declared if isinstance(declared, list) else [declared]
    return branch.get("nullable") is True or "null" in types


def _number_the_bounds(node: Schema) -> None:
    """OpenAPI 3.0 writes "more than 0" as `minimum: 0` with `exclusiveMinimum: true`."""
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(node.get(flag), bool) and node.pop(flag) and bound in node:
            node[flag] = node.pop(bound)


def _moved(document: Schema, reference: str) -> str:
    """zod refers to a schema by the place of its first use, which rewriting may have moved."""
    steps = reference.split("/")
    node: Json = document
    position = 1
    while position < len(steps):
        step, following = steps[position], "".join(steps[position + 1 : position + 2])
        if isinstance(node, list):
            node = {str(index): item for index, item in enumerate(node)}
        if not isinstance(node, dict):
            break
        if step == "items" and following.isdigit() and "prefixItems" in node:
            steps[position] = "prefixItems"
        elif step == "allOf" and step not in node and node.get("nullable") is True:
            steps[position:position] = ["anyOf", "0"]
        node = node.get(steps[position])
        position += 1
    return "/".join(steps)
