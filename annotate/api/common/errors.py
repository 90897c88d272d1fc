"""The one shape of an error, and which exception gives which."""

import logging
import sys
from collections.abc import Sequence

from django.core.exceptions import PermissionDenied, RequestDataTooBig, TooManyFieldsSent
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja.errors import AuthenticationError, HttpError, ValidationError
from pydantic import BaseModel, Field

from annotate.api.common import payloads
from annotate.domain.accounts.idempotency_keys import KeyReusedError
from annotate.domain.projects.archive import BusyError
from annotate.runtime import outages
from extraction.errors import InputError, shorten
from extraction.files.findings import MAX_FAULTS

CODES = {
    400: "malformed",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    500: "server_error",
    503: "unavailable",
}

logger = logging.getLogger(__name__)


class Error(BaseModel):
    code: str = Field(
        description="For programs.",
        json_schema_extra={"enum": [*CODES.values(), "job_failed"]},
    )
    message: str = Field(description="For people, in the language of Accept-Language.")
    details: list[str] = Field(description="One line for each fault, where there can be several.")


class Failure(BaseModel):
    error: Error


def failure(status: int, message: str, details: Sequence[str] = ()) -> HttpResponse:
    error = {"code": CODES[status], "message": message, "details": details}
    return payloads.response({"error": error}, status)


def on_error(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    match error:
        case AuthenticationError():
            return _unauthenticated()
        case HttpError(__cause__=HttpError() as cause) | (HttpError() as cause):
            # Ninja wraps the parser's error in one that does not name the cause.
            return failure(cause.status_code, cause.message)
        case PermissionDenied():
            return failure(403, str(error))
        case Http404():
            return failure(404, _("There is no such thing, or you may not see it."))
        case KeyReusedError() | BusyError():
            return failure(409, str(error))
        case RequestDataTooBig() | TooManyFieldsSent():
            return failure(413, _("The request is too large."))
        case ValidationError():
            return _invalid([_described(found["loc"], found["msg"]) for found in error.errors])
        case InputError():
            return _invalid(str(error).split("\n"))
    logger.exception("%s %r failed", request.method, request.path)
    return breakdown()


def breakdown() -> HttpResponse:
    """For the exception being handled, which was no fault of the request."""
    if outage := outages.behind(sys.exception()):
        response = failure(503, outage.message)
        response["Retry-After"] = outages.RETRY_AFTER_SECONDS
        return response
    return failure(500, _("The request stopped on an error. The server's log has the details."))


def _unauthenticated() -> HttpResponse:
    message = _(
        "Send a token that has not expired, as “Authorization: Bearer TOKEN”. Make one on the page "
        "/tokens/."
    )
    response = failure(401, message)
    response["WWW-Authenticate"] = "Bearer"
    return response


def _invalid(faults: list[str]) -> HttpResponse:
    return failure(422, faults[0], faults[:MAX_FAULTS])


def _described(location: Sequence[str | int], cause: str) -> str:
    """After its source, a location has the name of a function's argument, which no caller knows."""
    source, *path = location
    if source == "body" or len(path) > 1:
        path = path[1:]
    return f"{shorten('.'.join(map(str, path or [source])))}: {cause}"
