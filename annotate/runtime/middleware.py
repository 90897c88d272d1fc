"""Middleware for whoever runs the server: its probes, and a log line for each request."""

import logging
import secrets
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.cache import add_never_cache_headers

from annotate.models import User
from annotate.runtime import health, logs

_Handler = Callable[[HttpRequest], HttpResponse]

logger = logging.getLogger("annotate.requests")


def probes(get_response: _Handler) -> _Handler:
    """Not routes, because a probe comes over plain HTTP, under a host name that nobody listed."""

    def middleware(request: HttpRequest) -> HttpResponse:
        match request.path:
            case "/health" | "/health/":
                response = JsonResponse({"status": "ok"})
            case "/ready" | "/ready/":
                response = _readiness()
            case _:
                return get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware


def request_log(get_response: _Handler) -> _Handler:
    """It names the route and not the address, which can hold a search or a one-time link."""

    def middleware(request: HttpRequest) -> HttpResponse:
        began = time.monotonic()
        current = logs.request_id.set(secrets.token_hex(8))
        try:
            response = get_response(request)
            response["X-Request-ID"] = logs.request_id.get()
            found = request.resolver_match
            facts = logs.facts(
                method=request.method,
                route=found.view_name if found else None,
                project=found and (found.kwargs.get("slug") or found.kwargs.get("project")),
                status=response.status_code,
                milliseconds=round(1000 * (time.monotonic() - began)),
                user=_known_user(request),
                address=request.META.get("REMOTE_ADDR"),
            )
            logger.info("Request", extra=facts)
            return response
        finally:
            logs.request_id.reset(current)

    return middleware


def _readiness() -> JsonResponse:
    """Without jobs or room for files people can still work, so only the database is decisive."""
    checks = health.checks()
    if not checks["database"]:
        return JsonResponse({"status": "unavailable"} | checks, status=503)
    return JsonResponse({"status": "ok" if all(checks.values()) else "degraded"} | checks)


def _known_user(request: HttpRequest) -> int | None:
    """Looking the user up would cost a query, on a database that may be the trouble."""
    user = getattr(request, "user", None)
    known = user if type(user) is User else getattr(request, "_cached_user", None)
    return getattr(known, "pk", None)
