"""The syntax verdict: is the raw text one JSON value, and if not, why not?"""

import re
from dataclasses import dataclass

from extraction import jsontext
from extraction.jsontext import Json, JsonError

MAX_OUTPUT_CHARACTERS = 16_000_000

_LENGTH_LIMITS = {"length", "max_tokens", "max_output_tokens", "model_length"}
_REFUSALS = {"content_filter", "refusal", "safety"}
_OBJECT_START = re.compile(r"""\{\s*(?:["'}]|\w+\s*:|\Z)|\[\s*\{""")
_STRUCTURE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}\[\]]', re.DOTALL)
_STRAY_JSON = re.compile(r'\s*+(?:[}\]]|,\s*+(?:"|\Z))')
_LOOKS_LIKE_JSON = re.compile(r'\s*(?:[{\["]|(?:NaN|-?Infinity|[-+.\deE]+)\s*\Z)')


@dataclass(frozen=True)
class Reply:
    """What a model sent back for one document."""

    text: str | None
    finish_reason: str | None = None
    refusal: str | None = None
    error: str | None = None


@dataclass(frozen=True)
class Parsed:
    cause: str | None
    # Present when syntax passed, and for a wrapped output, where repair can use it.
    value: Json = None
    fault: JsonError | None = None


def parse_reply(reply: Reply | None) -> Parsed:
    if reply is None:
        return Parsed("no_output")
    text = reply.text or ""
    if len(text) > MAX_OUTPUT_CHARACTERS:
        return Parsed("malformed", fault=JsonError("too long"))
    try:
        return Parsed(None, jsontext.loads(text))
    except JsonError as fault:
        if cause := _reported_cause(reply):
            return Parsed(cause, fault=fault if text.strip() else None)
        return _diagnose(text, fault)


def _reported_cause(reply: Reply) -> str | None:
    is_blank = not (reply.text or "").strip()
    finish_reason = (reply.finish_reason or "").lower()
    if is_blank and (reply.error or finish_reason == "error"):
        return "error"
    if reply.refusal or finish_reason in _REFUSALS:
        return "refused"
    if finish_reason in _LENGTH_LIMITS:
        return "truncated"
    return "empty" if is_blank else None


def _diagnose(text: str, fault: JsonError) -> Parsed:
    answer = text.rpartition("</think>")[2] if not text.lstrip().startswith("{") else text
    if answer.lstrip().startswith("<think>"):
        return Parsed("truncated", fault=fault)
    candidates = _candidates(answer)
    results = [_attempt(candidate) for candidate in candidates]
    faults = [result for result in results if isinstance(result, JsonError)]
    if any(found.is_cut_short for found in faults):
        return Parsed("truncated", fault=fault)
    if fault.is_repeated_key or any(found.is_repeated_key for found in faults):
        return Parsed("duplicate_key", fault=fault)
    if len(results) == 1 and isinstance(results[0], dict) and _stands_alone(answer, candidates[0]):
        return Parsed("wrapped", results[0], fault)
    is_prose = not candidates and not _LOOKS_LIKE_JSON.match(answer)
    return Parsed("free_text" if is_prose else "malformed", fault=fault)


def _stands_alone(answer: str, candidate: str) -> bool:
    """A stray bracket or comma beside the object is broken JSON, not a wrapper."""
    before, _candidate, after = answer.partition(candidate)
    return not before.rstrip().endswith("{") and not _STRAY_JSON.match(after)


def _candidates(text: str) -> list[str]:
    """The outermost stretches that start like an object. Two are enough to know."""
    found: list[str] = []
    position = 0
    while len(found) < 2 and (start := _OBJECT_START.search(text, position)):
        position = _end_of_value(text, start.start())
        found.append(text[start.start() : position].rstrip())
    return found


def _end_of_value(text: str, start: int) -> int:
    depth = 0
    for token in _STRUCTURE.finditer(text, start):
        depth += {"{": 1, "[": 1, "}": -1, "]": -1}.get(token.group(), 0)
        if depth == 0:
            return token.end()
    return len(text)


def _attempt(text: str) -> Json:
    try:
        return jsontext.loads(text)
    except JsonError as fault:
        return fault
