"""The reply inside a response of OpenAI, Anthropic or Google, as the keys of an outputs line."""

import json
import re
from collections.abc import Container
from decimal import Decimal
from functools import lru_cache

from pydantic.alias_generators import to_snake

from extraction.jsontext import Json, as_object, display, dumps
from extraction.language import _

_Object = dict[str, Json]
# Google's servers write names in camel case, and its Python SDK dumps them in snake case.
_GEMINI_KEYS = "usageMetadata", "usage_metadata", "promptFeedback", "prompt_feedback"
_CANDIDATE_KEYS = "finishReason", "finish_reason"
_RESPONSE_WORDS = re.compile(r'"(?:choices|role|object|candidates|prompt(?:F|_f)eedback)"')
_GEMINI_FAILURES = re.compile(r"OTHER|MALFORMED_\w+|\w+_TOOL_CALLS?|MISSING_THOUGHT_SIGNATURE")
_to_snake = lru_cache(to_snake)


def is_response(value: _Object, fields: Container[str]) -> bool:
    """An answer is never taken for one, even to a contract with `fields` of the same names."""
    if choices := _objects(value.get("choices")):
        return "choices" not in fields and ("message" in choices[0] or "object" in value)
    if is_gemini(value, fields):
        return True
    if value.get("object") == "chat.completion":
        return "object" not in fields
    if value.get("object") == "response":
        return "object" not in fields and isinstance(value.get("output"), list)
    is_message = value.get("type") == "message" and value.get("role") == "assistant"
    return is_message and "role" not in fields and isinstance(value.get("content"), list)


def is_gemini(value: _Object, fields: Container[str] = ()) -> bool:
    if not value.keys().isdisjoint(_GEMINI_KEYS) and any(
        isinstance(value.get(key), dict) and key not in fields for key in _GEMINI_KEYS
    ):
        return True
    if "candidates" not in value or "candidates" in fields:
        return False
    return any(
        "parts" in as_object(first.get("content")) or not first.keys().isdisjoint(_CANDIDATE_KEYS)
        for first in _objects(value["candidates"])[:1]
    )


def snake_cased(value: Json) -> _Object:
    return {_to_snake(name): member for name, member in as_object(value).items()}


def reply_in_text(text: str, fields: Container[str]) -> _Object | None:
    """None unless the text is a whole response, stored in place of the model's words."""
    if not _RESPONSE_WORDS.search(text):
        return None
    try:
        # Leniently, since half a surrogate pair in the reply must get its own verdict.
        value = as_object(json.loads(text, parse_float=Decimal, parse_constant=Decimal))
        return reply_in(value) if is_response(value, fields) else None
    except (ValueError, ArithmeticError, RecursionError):
        return None


def reply_in(response: _Object) -> _Object:
    if error := response.get("error"):
        reply = {"error": error_text(error)}
    elif is_gemini(response):
        reply = _gemini(snake_cased(response))
    elif "content" in response:
        reply = _message(response)
    else:
        reply = _responses_endpoint(response) if "output" in response else _completion(response)
    output = reply.get("output")
    details = {"model": response.get("model"), "usage": response.get("usage")}
    return details | reply | {"output": output if isinstance(output, str | None) else dumps(output)}


def error_text(error: Json) -> Json:
    while isinstance(error, dict) and isinstance(error.get("error"), dict):
        error = error["error"]
    if isinstance(error, dict) and error.get("message"):
        code = error.get("code") or error.get("type")
        return f"{code}: {error['message']}" if code else error["message"]
    return error


def _completion(body: _Object) -> _Object:
    choices = _objects(body.get("choices"))
    if not choices:
        return {"error": _("The response has no choices.")}
    message = as_object(choices[0].get("message"))
    content = message.get("content", choices[0].get("text"))
    calls = [as_object(call.get("function")) for call in _objects(message.get("tool_calls"))]
    calls = calls or _objects([message.get("function_call")])
    return {
        "output": _answer(
            _joined(_objects(content), "text") if isinstance(content, list) else content,
            [call.get("arguments") for call in calls],
        ),
        "finish_reason": choices[0].get("finish_reason"),
        "refusal": message.get("refusal"),
    }


def _responses_endpoint(body: _Object) -> _Object:
    items = _objects(body["output"])
    messages = [item for item in _of_type(items, "message") if item.get("phase") != "commentary"]
    parts = [part for item in messages for part in _objects(item.get("content"))]
    calls = [item.get("arguments") for item in _of_type(items, "function_call")]
    return {
        "output": _answer(_joined(parts, "output_text"), calls),
        "finish_reason": as_object(body.get("incomplete_details")).get("reason"),
        "refusal": _joined(parts, "refusal", "refusal"),
    }


def _message(message: _Object) -> _Object:
    """Anthropic's."""
    blocks = _objects(message.get("content"))
    calls = [block.get("input") for block in _of_type(blocks, "tool_use")]
    return {
        "output": _answer(_joined(blocks, "text"), calls),
        "finish_reason": message.get("stop_reason"),
    }


def _gemini(response: _Object) -> _Object:
    details = {"model": response.get("model_version"), "usage": response.get("usage_metadata")}
    feedback = snake_cased(response.get("prompt_feedback"))
    if blocked := feedback.get("block_reason"):
        return details | {"refusal": feedback.get("block_reason_message") or blocked}
    if not (candidates := _objects(response.get("candidates"))):
        return details | {"error": _("The response has no choices.")}
    first = snake_cased(candidates[0])
    parts = map(snake_cased, _objects(as_object(first.get("content")).get("parts")))
    said = [part for part in parts if not part.get("thought")]
    texts = [part["text"] for part in said if isinstance(part.get("text"), str)]
    calls = [call.get("args") or {} for call in _objects([p.get("function_call") for p in said])]
    reason = first.get("finish_reason")
    has_failed = _GEMINI_FAILURES.fullmatch(str(reason))
    return details | {
        "output": _answer("".join(texts) if texts else None, calls),
        "finish_reason": reason,
        "error": (first.get("finish_message") or reason) if has_failed else None,
    }


def _answer(text: Json, calls: list[Json]) -> Json:
    """Nobody answered a stored tool call, so its arguments are the extraction."""
    if len(calls) > 1:
        # Keep every call, so that the output fails. Picking one would inflate the score.
        return "\n".join(map(display, calls))
    return calls[0] if calls else text


def _joined(parts: list[_Object], kind: str, key: str = "text") -> str | None:
    texts = [part[key] for part in _of_type(parts, kind) if isinstance(part.get(key), str)]
    return "".join(texts) if texts else None


def _of_type(parts: list[_Object], kind: str) -> list[_Object]:
    return [part for part in parts if part.get("type") == kind]


def _objects(value: Json) -> list[_Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
