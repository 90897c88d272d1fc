"""Read a chat-completions reply. Servers differ, so no part of it is taken for granted."""

import json
import re
from dataclasses import dataclass
from typing import Protocol

from extraction.encoding import utf8_safe
from extraction.errors import shorten
from extraction.jsontext import Json, as_object
from extraction.loop.results import Action, Result
from extraction.verdicts.syntax import Reply

_MAX_WAIT_SECONDS = 600
_MAX_TOKENS = 10**9
# A reply that asks for more than this at once is rambling.
_MAX_CALLS = 16

_TOO_LONG = re.compile(r"context[ _](size|length|window)|too long|maximum context", re.IGNORECASE)
_UNSUPPORTED = re.compile(
    r"unsupported[ _](parameter|value)|does not support|invalid schema|requires --jinja"
    r"|enable-auto-tool-choice",
    re.IGNORECASE,
)
_SETTINGS = "tools", "response_format", "temperature", "max_tokens", "max_completion_tokens"
_BY_STATUS = {
    401: Result.WRONG_KEY,
    402: Result.NO_QUOTA,
    403: Result.WRONG_KEY,
    404: Result.NOT_FOUND,
    405: Result.NOT_FOUND,
    408: Result.BUSY,
    409: Result.BUSY,
    413: Result.TOO_LONG,
    429: Result.BUSY,
}


@dataclass(frozen=True)
class Request:
    # The chat-completions parameters, less the model's name and the token cap.
    body: dict[str, Json]
    max_tokens: int
    timeout: float
    # How many replies the model has given for this document.
    turn: int


@dataclass(frozen=True)
class Response:
    status: int | None = None
    body: str = ""
    retry_after: float | None = None
    # Set by the transport, for what the status and the body cannot tell.
    failure: Result | None = None


class Model(Protocol):
    """A server or a script. `send` is called from several threads, and does not raise."""

    def send(self, request: Request) -> Response: ...


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Completion:
    reply: Reply
    calls: list[ToolCall]


def completion_in(body: str) -> Completion | None:
    choices = _parsed(body).get("choices")
    choice = as_object(choices[0] if isinstance(choices, list) and choices else None)
    message, reason = as_object(choice.get("message")), _line(choice.get("finish_reason"))
    if not (message or reason) or reason == "error":
        return None
    content = message.get("content")
    if isinstance(content, list):
        content = "".join(_text(p.get("text")) for p in map(as_object, content) if _is_answer(p))
    reply = Reply(
        None if content is None else _text(content),
        reason or None,
        _line(message.get("refusal")) or None,
    )
    calls = message.get("tool_calls")
    return Completion(reply, [*map(_call, calls[:_MAX_CALLS])] if isinstance(calls, list) else [])


def usage_in(body: str) -> tuple[int, int] | tuple[None, None]:
    usage = as_object(_parsed(body).get("usage"))
    used = usage.get("prompt_tokens"), usage.get("completion_tokens")
    # No prompt is empty, so a zero is a server's way of not counting.
    if used[0] and all(type(count) is int and 0 <= count < _MAX_TOKENS for count in used):
        return usage["prompt_tokens"], usage["completion_tokens"]
    return None, None


def failure_in(response: Response) -> tuple[Result, str]:
    """Why there is no completion, and the server's own words."""
    parsed = _parsed(response.body)
    error = as_object(parsed.get("error")) or parsed
    message = _line(error.get("message") or parsed.get("error") or response.body)
    status = response.status or 0
    if status == 200 and type(error.get("code")) is int:
        status = error["code"]
    result = response.failure or _by_error(error, message, status) or _by_status(status, parsed)
    if (response.retry_after or 0) > _MAX_WAIT_SECONDS and result.action is Action.WAIT:
        result = Result.LONG_WAIT
    return result, message


def _by_error(error: dict[str, Json], message: str, status: int) -> Result | None:
    codes = _line(error.get("code")), _line(error.get("type"))
    if "insufficient_quota" in codes:
        return Result.NO_QUOTA
    if "invalid_api_key" in codes:
        return Result.WRONG_KEY
    if "content_filter" in codes:
        return Result.REFUSED
    said = " ".join([message, *codes])
    if status in (200, 400, 422) and _TOO_LONG.search(said):
        return Result.TOO_LONG
    is_about_a_setting = error.get("param") in _SETTINGS or _UNSUPPORTED.search(said)
    return Result.UNSUPPORTED if status in (400, 422, 500) and is_about_a_setting else None


def _by_status(status: int, parsed: dict[str, Json]) -> Result:
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    if 300 <= status < 400:
        return Result.REDIRECT
    if 400 <= status < 500:
        return Result.REJECTED
    return Result.SERVER_ERROR if status >= 500 or parsed.get("error") else Result.NO_CHOICES


def _is_answer(part: dict[str, Json]) -> bool:
    return not (part.get("thought") or _line(part.get("type")).startswith(("think", "reasoning")))


def _call(call: Json) -> ToolCall:
    function = as_object(as_object(call).get("function"))
    arguments = utf8_safe(_text(function.get("arguments")))
    return ToolCall(_line(as_object(call).get("id")), _line(function.get("name")), arguments)


def _parsed(body: str) -> dict[str, Json]:
    # Leniently: whatever is wrong inside the model's text is for the judge to say.
    try:
        return as_object(json.loads(body, strict=False))
    except (ValueError, RecursionError):
        return {}


def _text(value: Json) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _line(value: Json) -> str:
    return shorten(" ".join(utf8_safe(_text(value or None)).replace("\0", " ").split()), 500)
