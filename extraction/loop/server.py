"""An OpenAI-compatible server, with the official client as transport and nothing more."""

import json
import re
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from math import isfinite
from typing import Any
from urllib.parse import urlsplit

from extraction.errors import InputError
from extraction.language import _
from extraction.loop.protocol import Request, Response, failure_in
from extraction.loop.results import Result

_MAX_CHARACTERS = 4_000_000
_CONNECT_SECONDS = 10
# A server that has been answering gets this many failed connections before it counts as gone.
_MAX_CONNECT_FAILURES = 3
# A shorter key is a placeholder such as "none", and redacting it would alter answers.
_MIN_SECRET_LENGTH = 8


def check_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        is_web = False
    if not is_web or not url.isprintable() or " " in url:
        raise InputError(_("A server's address looks like http://127.0.0.1:8080/v1"))
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            _("An address cannot hold a password or a query. The key goes in a variable.")
        )
    return url.rstrip("/").removesuffix("/chat/completions")


class Server:
    """A model at an address such as `http://127.0.0.1:8080/v1`. No OPENAI_* key is ever read."""

    def __init__(self, url: str, model: str, key: str = "") -> None:
        url, self._key = check_address(url), key.strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError(_("The key has a space or a character that a header cannot carry."))
        # It takes a second to import, which no other command should pay.
        import openai

        self._model = model
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",
            max_retries=0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        weakref.finalize(self, self._client.close)
        # Ollama reads only this name. OpenAI's reasoning models refuse it, and name the other.
        self._cap_parameter = "max_tokens"
        self._connect_failures_left = 0

    def send(self, request: Request) -> Response:
        import openai

        cap = self._cap_parameter
        parameters: dict[str, Any] = request.body | {"model": self._model, cap: request.max_tokens}
        withheld = ["OpenAI-Organization", "OpenAI-Project"] + ["Authorization"] * (not self._key)
        try:
            received = self._client.chat.completions.with_raw_response.create(
                **parameters,
                timeout=openai.Timeout(request.timeout, connect=_CONNECT_SECONDS),
                extra_headers=dict.fromkeys(withheld, openai.omit),
            ).http_response
        except openai.APIStatusError as error:
            received = error.response
        except openai.APIConnectionError as error:
            return self._unanswered(error.__cause__ or error)
        self._connect_failures_left = _MAX_CONNECT_FAILURES
        body = self._without_key(received.content.decode("utf-8", "replace"))[:_MAX_CHARACTERS]
        response = Response(received.status_code, body, _retry_after(received.headers))
        if cap == "max_tokens" and _needs_max_completion_tokens(response):
            self._cap_parameter = "max_completion_tokens"
            return Response(response.status, body, failure=Result.OTHER_CAP)
        return response

    def _unanswered(self, cause: BaseException) -> Response:
        # By name, since the client has changed its HTTP library between versions.
        kind = type(cause).__name__
        failure = Result.TIMEOUT if "Timeout" in kind else Result.DROPPED
        if kind in ("ConnectError", "ConnectTimeout", "ProxyError"):
            self._connect_failures_left -= 1
            failure = Result.UNREACHABLE if self._connect_failures_left < 0 else Result.DROPPED
        return Response(body=self._without_key(str(cause)), failure=failure)

    def _without_key(self, text: str) -> str:
        """Servers quote the key that they turn down."""
        if len(self._key) >= _MIN_SECRET_LENGTH:
            escaped = json.dumps(self._key)[1:-1]
            for spelling in (escaped.replace("/", r"\/"), escaped, self._key):
                text = text.replace(spelling, "[key]")
        return text


def _needs_max_completion_tokens(response: Response) -> bool:
    is_named = response.status == 400 and "max_completion_tokens" in response.body
    return is_named and failure_in(response)[0] is not Result.TOO_LONG


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in ("retry-after-ms", 1000), ("retry-after", 1):
        with suppress(KeyError, ValueError):
            if isfinite(seconds := float(headers[name]) / scale):
                return max(seconds, 0)
    with suppress(KeyError, ValueError, OverflowError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    return None
