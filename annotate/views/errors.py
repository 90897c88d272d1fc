import sys

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from annotate import outages


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """The form's token no longer matches, usually because its author signed in again elsewhere."""
    return render(request, "errors/stale_form.html", status=403)


def server_error(request: HttpRequest) -> HttpResponse:
    """Rendered without the request, which would need the database for its user."""
    outage = outages.behind(sys.exception())
    if outage is None:
        return HttpResponse(render_to_string("500.html"), status=500)
    page = render_to_string("errors/outage.html", {"reason": outage.message})
    return HttpResponse(page, status=503, headers={"Retry-After": "5"})
