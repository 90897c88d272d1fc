"""What every route shares."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Router
from ninja.signature import ViewSignature

from annotate.api.common import idempotency
from annotate.api.common.errors import CODES, Failure
from annotate.domain import access
from annotate.domain.projects import archive
from extraction.errors import InputError, did_you_mean, shorten

_REFUSALS = ", ".join(f"{status} `{code}`" for status, code in CODES.items() if status < 500)


class Routes(Router):
    """Declares each route's errors and retries, and refuses parameters that it does not have."""

    def add_api_operation(
        self, path: str, methods: list[str], view_func: Callable[..., Any], **options: Any
    ) -> None:
        success, extra = options["response"], options["openapi_extra"] or {}
        responses = success if isinstance(success, dict) else {200: success}
        options |= {
            "response": responses | {frozenset(["4XX"]): Failure},
            "openapi_extra": extra
            | {
                "responses": extra.get("responses", {}) | {"4XX": {"description": _REFUSALS}},
                "parameters": [idempotency.PARAMETER] if "POST" in methods else [],
            },
            "by_alias": True,
            "operation_id": view_func.__name__,
            "summary": view_func.__name__.replace("_", " ").capitalize(),
        }
        super().add_api_operation(path, methods, _guarded(path, view_func), **options)


def _guarded(path: str, view: Callable[..., Any]) -> Callable[..., Any]:
    """Refuses a misspelt filter, which would give every row, and changes to what is archived."""
    known = [
        name
        for model in ViewSignature(path, view).models
        if model.__ninja_param_source__ == "query"
        for name in model.__ninja_flatten_map__
    ]

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        for name in request.GET:
            if name not in known:
                message = _("There is no parameter “%(name)s”.") % {"name": shorten(name)}
                raise InputError(message + did_you_mean(name, known))
        if "project" in arguments and request.method != "GET":
            project = access.member(request.user, arguments["project"]).project
            archive.admit(project, view.__name__, request.method)
        return view(request, **arguments)

    return checked
