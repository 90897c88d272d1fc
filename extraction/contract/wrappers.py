"""Find the schema in what a user gives as a new contract, and make it describe one object."""

from copy import deepcopy

from extraction.contract.dialects import Schema, standard, subschemas
from extraction.contract.flattening import Flattener, types_of
from extraction.contract.keywords import ROOT_KEYWORDS
from extraction.errors import Fault, FaultsError, did_you_mean, shorten
from extraction.jsontext import Json
from extraction.language import _

LIST_FIELD = "items"

# The keys under which providers' requests, response formats and tools hold a schema.
_WRAPPERS = (
    *("response_format", "json_schema", "schema", "text", "output_config", "output_format"),
    *("format", "tools", "functions", "function", "parameters", "input_schema", "inputSchema"),
    *("toolSpec", "json", "generationConfig", "generation_config", "responseSchema"),
    *("response_schema", "responseJsonSchema", "response_json_schema", "functionDeclarations"),
    *("function_declarations", "parametersJsonSchema", "data_schema", "schema_definition"),
)
_OF_A_SCHEMA = frozenset(
    ["properties", "additionalProperties", "items", "$ref", "allOf", "anyOf", "oneOf"]
)
_STAY_AT_ROOT = frozenset(
    ["$schema", "$id", "$defs", "definitions", "components", "title", "description", *ROOT_KEYWORDS]
)


def unwrapped(given: Json) -> Json:
    if isinstance(given, list) and given and all(isinstance(tool, dict) for tool in given):
        if len(given) > 1 and all(tool.keys() & set(_WRAPPERS) for tool in given):
            cause = _("it defines %(count)d tools; keep only the one that takes the answer")
            raise FaultsError(Fault(cause % {"count": len(given)}))
        return given if given[1:] or (inner := unwrapped(given[0])) is given[0] else inner
    if not isinstance(given, dict) or given.keys() & _OF_A_SCHEMA:
        return given
    for key in _WRAPPERS:
        inner = unwrapped(given.get(key))
        if isinstance(inner, dict) and inner.keys() & _OF_A_SCHEMA:
            about = {"title": given.get("name"), "description": given.get("description")}
            kept = {word: text for word, text in about.items() if text and isinstance(text, str)}
            return kept | {word: given[word] for word in ROOT_KEYWORDS if word in given} | inner
    return given


def with_object_root(schema: Schema) -> Schema:
    """A list at the root becomes the only field. The schema must be valid."""
    document = standard(schema)
    flat, _followed = Flattener(document).flatten(document, frozenset("#"))
    if types_of(flat) - {"null"} != {"array"}:
        return schema
    field = deepcopy(schema)
    for node in subschemas(field):
        start, *steps = node.get("$ref", "").split("/")
        if start == "#" and _STAY_AT_ROOT.isdisjoint(steps[:1]):
            node["$ref"] = "/".join(["#/properties", LIST_FIELD, *steps])
    root = {word: field.pop(word) for word in list(field) if word in _STAY_AT_ROOT}
    return root | {
        "x-bare-list": True,
        "type": "object",
        "properties": {LIST_FIELD: field},
        "required": [LIST_FIELD],
        "additionalProperties": False,
    }


def why_empty(schema: Schema) -> Fault:
    """The fault of a schema that every object meets."""
    cause = _("the contract has no “properties”, so it names no field to annotate or score.")
    objects = {key: value for key, value in schema.items() if isinstance(value, dict)}
    misspelt = (key for key in objects if did_you_mean(key, ["properties"], cutoff=0.8))
    holders = (k for k, v in objects.items() if any("properties" in s for s in subschemas(v)))
    if key := next((key for key in misspelt if key != "properties"), None):
        hint = _("“%(key)s” is not a keyword.") + did_you_mean(key, ["properties"])
    elif key := next(holders, None):
        hint = _("There is a schema inside “%(key)s”: give that schema alone.")
    elif key := next((key for key, value in objects.items() if "type" in value), None):
        hint = _("If “%(key)s” is a field, put it under “properties”.")
    else:
        return Fault(cause)
    return Fault(f"{cause} {hint % {'key': shorten(key)}}")
