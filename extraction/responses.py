"""The reply inside a response of a provider or of LangChain, as the keys of an outputs line."""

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
_RESPONSE_WORDS = re.compile(
    r'"(?:choices|role|object|candidates|prompt(?:F|_f)eedback|response_metadata)"'
)
# A model may well write a role and a content around its answer, but a server adds one of these.
_CHAT_MESSAGE_KEYS = "refusal", "tool_calls", "function_call"
_GEMINI_FAILURES = re.compile(r"OTHER|MALFORMED_\w+|\w+_TOOL_CALLS?|MISSING_THOUGHT_SIGNATURE")
_to_snake = lru_cache(to_snake)


def is_response(value: _Object, fields: Container[str]) -> bool:
    """An answer is never taken for one, even to a contract with `fields` of the same names."""
    if choices := _objects(value.get("choices")):
        return "choices" not in fields and ("message" in choices[0] or "object" in value)
    if is_gemini(value, fields):
        return True
    if _is_langchains(value):
        return "response_metadata" not in fields
    if _is_ollamas(value):
        return "done" not in fields
    if _is_chat_message(value):
        return "role" not in fields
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


def _is_langchains(value: _Object) -> bool:
    return value.get("type") == "ai" and "response_metadata" in value


def _is_ollamas(value: _Object) -> bool:
    return "done" in value and as_object(value.get("message")).get("role") == "assistant"


def _is_chat_message(value: _Object) -> bool:
    """The message of a chat completion, without the completion."""
    return value.get("role") == "assistant" and not value.keys().isdisjoint(_CHAT_MESSAGE_KEYS)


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
    elif _is_langchains(response):
        reply = _langchain(response)
    elif _is_ollamas(response):
        reply = _ollama(response)
    elif _is_chat_message(response):
        reply = _chat_message(response)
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
    message = {"content": choices[0].get("text")} | as_object(choices[0].get("message"))
    return _chat_message(message) | {"finish_reason": choices[0].get("finish_reason")}


def _chat_message(message: _Object) -> _Object:
    calls = [as_object(call.get("function")) for call in _objects(message.get("tool_calls"))]
    calls = calls or _objects([message.get("function_call")])
    return {
        "output": _answer(_text(message.get("content")), [call.get("arguments") for call in calls]),
        "refusal": message.get("refusal"),
    }


def _ollama(response: _Object) -> _Object:
    tokens = {"input_tokens": "prompt_eval_count", "output_tokens": "eval_count"}
    return _chat_message(response["message"]) | {
        "finish_reason": response.get("done_reason"),
        "usage": {name: response[key] for name, key in tokens.items() if response.get(key)} or None,
    }


def _langchain(message: _Object) -> _Object:
    """An `AIMessage`, whose metadata has each provider's own names."""
    about = as_object(message.get("response_metadata"))
    calls = _objects(message.get("tool_calls")) + _objects(message.get("invalid_tool_calls"))
    reasons = map(about.get, ("finish_reason", "stop_reason", "done_reason"))
    return {
        "output": _answer(_text(message.get("content")), [call.get("args") for call in calls]),
        "finish_reason": next(filter(None, reasons), None),
        "refusal": as_object(message.get("additional_kwargs")).get("refusal"),
        "model": about.get("model_name") or about.get("model"),
        "usage": message.get("usage_metadata"),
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


def _text(content: Json) -> Json:
    return _joined(_objects(content), "text") if isinstance(content, list) else content


def _joined(parts: list[_Object], kind: str, key: str = "text") -> str | None:
    texts = [part[key] for part in _of_type(parts, kind) if isinstance(part.get(key), str)]
    return "".join(texts) if texts else None


def _of_type(parts: list[_Object], kind: str) -> list[_Object]:
    return [part for part in parts if part.get("type") == kind]


def _objects(value: Json) -> list[_Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
