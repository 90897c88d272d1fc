"""A line of OpenAI's or Anthropic's batch results, as an outputs line. Failures are lines too."""

from extraction.errors import InputError
from extraction.jsontext import Json, as_object, display
from extraction.language import _

_Object = dict[str, Json]


class BatchRequestError(InputError):
    """The file is what was sent to the provider, not what came back."""


def is_batch_line(line: _Object) -> bool:
    parts = {"response", "result", "error", "body", "params"}
    return "custom_id" in line and "output" not in line and not parts.isdisjoint(line)


def output_line(line: _Object) -> _Object:
    if "body" in line or "params" in line:
        raise BatchRequestError(_("holds a batch's requests; use the file of its results"))
    result = as_object(line.get("result"))
    reply = _anthropic(result) if "result" in line else _openai(line)
    body = result.get("message") or as_object(line.get("response")).get("body")
    return {"id": line["custom_id"], "output": None, "model": as_object(body).get("model")} | reply


def _openai(line: _Object) -> _Object:
    response = as_object(line.get("response"))
    body, status = as_object(response.get("body")), str(response.get("status_code", 200))
    if error := line.get("error") or body.get("error"):
        return {"error": _error_text(error)}
    if status != "200":
        return {"error": f"HTTP {status}"}
    if "output" in body:
        return _response(body)
    choices = _objects(body.get("choices"))
    if not choices:
        return {"error": _("The response has no choices.")}
    message = as_object(choices[0].get("message"))
    content = message.get("content", choices[0].get("text"))
    calls = [as_object(call.get("function")) for call in _objects(message.get("tool_calls"))]
    return {
        "output": _answer(
            _joined(_objects(content), "text") if isinstance(content, list) else content,
            [call.get("arguments") for call in calls],
        ),
        "finish_reason": choices[0].get("finish_reason"),
        "refusal": message.get("refusal"),
    }


def _response(body: _Object) -> _Object:
    """The body of the Responses endpoint."""
    items = _objects(body["output"])
    parts = [part for item in _of_type(items, "message") for part in _objects(item.get("content"))]
    calls = [item.get("arguments") for item in _of_type(items, "function_call")]
    return {
        "output": _answer(_joined(parts, "output_text"), calls),
        "finish_reason": as_object(body.get("incomplete_details")).get("reason"),
        "refusal": _joined(parts, "refusal", "refusal"),
    }


def _anthropic(result: _Object) -> _Object:
    if result.get("type") != "succeeded":
        error = result.get("error") or result.get("type")
        return {"error": _error_text(error) if error else _("The line has no result.")}
    message = as_object(result.get("message"))
    blocks = _objects(message.get("content"))
    calls = [block.get("input") for block in _of_type(blocks, "tool_use")]
    return {
        "output": _answer(_joined(blocks, "text"), calls),
        "finish_reason": message.get("stop_reason"),
    }


def _answer(text: Json, calls: list[Json]) -> Json:
    """A batch cannot answer a tool call, so a call's arguments are the extraction."""
    if len(calls) > 1:
        # Keep every call, so that the output fails. Picking one would inflate the score.
        return "\n".join(map(display, calls))
    return calls[0] if calls else text


def _error_text(error: Json) -> Json:
    while isinstance(error, dict) and isinstance(error.get("error"), dict):
        error = error["error"]
    if isinstance(error, dict) and error.get("message"):
        code = error.get("code") or error.get("type")
        return f"{code}: {error['message']}" if code else error["message"]
    return error


def _joined(parts: list[_Object], kind: str, key: str = "text") -> str | None:
    texts = [part[key] for part in _of_type(parts, kind) if isinstance(part.get(key), str)]
    return "".join(texts) if texts else None


def _of_type(parts: list[_Object], kind: str) -> list[_Object]:
    return [part for part in parts if part.get("type") == kind]


def _objects(value: Json) -> list[_Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
