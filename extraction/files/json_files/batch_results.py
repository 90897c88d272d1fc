"""A line of OpenAI's or Anthropic's batch results, as an outputs line. Failures are lines too."""

from extraction.errors import InputError
from extraction.jsontext import Json, as_object
from extraction.language import _
from extraction.responses import error_text, reply_in

_Object = dict[str, Json]


class BatchRequestError(InputError):
    """The file is what was sent to the provider, not what came back."""


def is_batch_line(line: _Object) -> bool:
    parts = {"response", "result", "error", "body", "params"}
    return "custom_id" in line and "output" not in line and not parts.isdisjoint(line)


def output_line(line: _Object) -> _Object:
    if "body" in line or "params" in line:
        raise BatchRequestError(_("holds a batch's requests; use the file of its results"))
    reply = _anthropic(as_object(line["result"])) if "result" in line else _openai(line)
    return {"id": line["custom_id"], "output": None} | reply


def _openai(line: _Object) -> _Object:
    response = as_object(line.get("response"))
    body, status = as_object(response.get("body")), str(response.get("status_code", 200))
    if error := line.get("error") or body.get("error"):
        return {"error": error_text(error)}
    return reply_in(body) if status == "200" else {"error": f"HTTP {status}"}


def _anthropic(result: _Object) -> _Object:
    if result.get("type") != "succeeded":
        error = result.get("error") or result.get("type")
        return {"error": error_text(error) if error else _("The line has no result.")}
    return reply_in({"content": []} | as_object(result.get("message")))
