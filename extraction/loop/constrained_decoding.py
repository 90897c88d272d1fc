"""The schema sent for constrained decoding: the contract, cut down to what servers can enforce.

Answers are still judged against the contract itself.
"""

import json
import re

from extraction import jsontext
from extraction.contract.contract import Contract
from extraction.contract.fields import Field, Kind
from extraction.jsontext import Json, JsonError
from extraction.verdicts.reasoning import after_reasoning

_FORMATS = "date", "time", "date-time", "uuid"
# Not `\w`: a class of ASCII letters would forbid José, which the contract allows.
_CLASSES = {"d": "0-9", "s": " "}
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


def response_format(root: Field) -> dict[str, Json]:
    described = {"name": "answer", "strict": _is_closed(root), "schema": _schema(root)}
    return {"type": "json_schema", "json_schema": described}


def as_contracted(contract: Contract, text: str) -> str:
    """Undo what strict mode forces: a null for a key left out, and an object around a list."""
    _answer, objects = after_reasoning(text) or ("", [])
    if len(objects) != 1:
        return text
    try:
        answer = jsontext.loads(objects[0])
    except JsonError:
        return text
    restored = _restored(contract.root, contract.as_object(answer))
    # An empty object is no answer, and must not pass for an empty list.
    restored = restored and contract.as_output(restored)
    before, _object, after = text.rpartition(objects[0])
    return text if restored == answer else before + jsontext.dumps(restored) + after


def _restored(field: Field, value: Json) -> Json:
    if isinstance(value, list) and field.item:
        return [_restored(field.item, item) for item in value]
    if not (isinstance(value, dict) and field.children):
        return value
    left_out = {n for n, child in field.children.items() if not (child.required or child.nullable)}
    return {
        name: _restored(field.child(name), member)
        for name, member in value.items()
        if member is not None or name not in left_out
    }


def _is_closed(field: Field) -> bool:
    if field.kind is Kind.LIST:
        return field.item is not None and _is_closed(field.item)
    if field.kind is Kind.OBJECT:
        return bool(field.children) and all(map(_is_closed, field.children.values()))
    return field.kind is not Kind.JSON


def _schema(field: Field, *, may_be_null: bool = False) -> dict[str, Json]:
    if field.kind is Kind.JSON:
        return {}
    if field.kind is Kind.ENUM:
        # The client's encoder takes no decimals.
        options = json.loads(jsontext.dumps([o for o in field.options if o is not None]))
        options += [None] * may_be_null
        types = list(dict.fromkeys(_TYPES.get(type(option), "object") for option in options))
        return {"type": types if len(types) > 1 else types[0], "enum": options}
    schema: dict[str, Json] = {"type": "array" if field.kind is Kind.LIST else field.kind.value}
    if field.item:
        schema["items"] = _schema(field.item, may_be_null=field.item.nullable)
    elif field.children:
        schema["properties"] = {
            name: _schema(child, may_be_null=child.nullable or not child.required)
            for name, child in field.children.items()
        }
        schema |= {"required": list(field.children), "additionalProperties": False}
    elif pattern := _portable(field.pattern):
        schema["pattern"] = pattern
    elif field.format in _FORMATS:
        schema["format"] = field.format
    return {"anyOf": [schema, {"type": "null"}]} if may_be_null else schema


def _portable(pattern: str) -> str:
    """llama.cpp needs anchors, and knows no shorthand class or look-around. Empty if it cannot."""
    if not (pattern.startswith("^") and pattern.endswith("$")) or "(?" in pattern:
        return ""
    pieces, is_in_class = [], False
    for piece in re.findall(r"\\.|.", pattern, re.DOTALL):
        if piece[1:] in _CLASSES:
            members = _CLASSES[piece[1:]]
            piece = members if is_in_class else f"[{members}]"
        elif piece[1:].isalnum():
            return ""
        elif piece in ("[", "]"):
            is_in_class = piece == "["
        elif piece in (r"\-", r"\/"):
            piece = r"\x2D" if is_in_class and piece == r"\-" else piece[1]
        pieces.append(piece)
    return "".join(pieces)
