from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """The form's token no longer matches, usually because its author signed in again elsewhere."""
    return render(request, "errors/stale_form.html", status=403)
