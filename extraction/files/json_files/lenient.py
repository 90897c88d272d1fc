"""Parse a line of outputs so that no fault of the model's is a fault of the line."""

import json
import re

from extraction import jsontext
from extraction.jsontext import Json, JsonError

DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
_TEXT_OR_NAN = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|NaN', re.DOTALL)
_BEFORE_FIRST_NAME = re.compile(r"\s*\{\s*")
_BEFORE_NAME = re.compile(r"\s*,\s*")
_BEFORE_VALUE = re.compile(r"\s*:\s*")


class LenientLine(dict[str, Json]):
    """A line that is not strict JSON. Its numbers are text."""

    def __init__(self) -> None:
        # Each member's value as the file has it.
        self.written: dict[str, str] = {}


def parse_output_line(text: str) -> Json:
    """Like `loads`, but nothing inside `output` is a fault: it is kept as the model's text."""
    try:
        return jsontext.loads(text)
    except JsonError as strict_fault:
        line = _members(text, strict_fault)
    if "NaN" not in line.written.values():
        return line
    # An empty cell of a DataFrame. Further in, NaN is the model's own.
    members = (
        f"{jsontext.dumps(name)}: {'null' if written == 'NaN' else written}"
        for name, written in line.written.items()
    )
    return parse_output_line("{" + ", ".join(members) + "}")


def parse_line(text: str) -> Json:
    """Like `loads`, but NaN is null: Python's `json` writes a DataFrame's empty cells so."""
    try:
        return jsontext.loads(text)
    except JsonError:
        if "NaN" not in text:
            raise
    return jsontext.loads(_TEXT_OR_NAN.sub(lambda found: found[1] or "null", text))


def _members(text: str, strict_fault: JsonError) -> LenientLine:
    members, position = LenientLine(), 0
    try:
        while gap := (_BEFORE_NAME if members else _BEFORE_FIRST_NAME).match(text, position):
            name, position = DECODER.raw_decode(text, gap.end())
            colon = _BEFORE_VALUE.match(text, position)
            if colon is None or not isinstance(name, str) or name in members:
                raise strict_fault
            read = _output_at if name == "output" else DECODER.raw_decode
            members[name], position = read(text, colon.end())
            members.written[name] = text[colon.end() : position]
        # From Python 3.12, `json` reads deeper nesting than `dumps` can write back.
        jsontext.dumps(members)
    except (ValueError, RecursionError):
        raise strict_fault from None
    if not members or text[position:].strip() != "}":
        raise strict_fault
    return members


def _output_at(text: str, start: int) -> tuple[Json, int]:
    """The output as written, and where it ends. No parser would follow it to any depth."""
    if text.startswith(("{", "["), start):
        end = jsontext.end_of_value(text, start) or len(text)
        return text[start:end], end
    return DECODER.raw_decode(text, start)
