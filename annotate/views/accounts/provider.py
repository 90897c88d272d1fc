"""The trip to the provider of single sign-on and back, and what the identity then opens.

`openid` is imported on first use, since its libraries would add 12 MiB to every server.
"""

import time
from dataclasses import asdict
from datetime import timedelta
from http import HTTPStatus
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST

from annotate.domain.accounts import identities, users
from annotate.domain.accounts.identities import Identity
from annotate.runtime import sealing
from annotate.views.common.pages import absolute

# So that someone whom the provider no longer knows is out by the next day.
_SESSION = timedelta(hours=12)
_PROVED = "proved_identity"
_LAST_PAGE = "left_from"
_PROOF_SECONDS = 600
_STATUSES = {
    "expired": HTTPStatus.BAD_REQUEST,
    "down": HTTPStatus.SERVICE_UNAVAILABLE,
    "misconfigured": HTTPStatus.SERVICE_UNAVAILABLE,
}


@login_not_required
@require_POST
def leave(request: HttpRequest) -> HttpResponse:
    """With `purpose`, the page at `next` gets to use the identity, to join or to link it."""
    if not settings.OIDC_ISSUER:
        raise Http404
    from annotate.views.accounts import openid

    back = request.POST.get("next", "")
    back = back if url_has_allowed_host_and_scheme(back, None) and back.isprintable() else "/"
    # That address can be a one-time link, and the session is in the database.
    trip = {"back": sealing.sealed(back), "purpose": request.POST.get("purpose", "")}
    request.session[_LAST_PAGE] = trip["back"]
    forget_proof(request)
    here = urlsplit(request.build_absolute_uri()).hostname
    if here != urlsplit(absolute(request, "projects")).hostname:
        # The trip ends at the public address, where this host's cookie would be missing.
        return _leaving(request, settings.PUBLIC_URL + "/" + back.lstrip("/"))
    try:
        return _leaving(request, openid.begin(request, trip, asks_again="again" in request.POST))
    except openid.FailedError as failure:
        return _problem(request, failure.problem)


@login_not_required
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    from annotate.views.accounts import openid

    try:
        identity, trip = openid.finish(request)
    except openid.FailedError as failure:
        # They went back to a trip that had already ended well.
        if failure.problem is openid.Problem.EXPIRED and request.user.is_authenticated:
            return redirect("projects")
        return _problem(request, failure.problem)
    back, purpose = sealing.opened(trip["back"]), trip["purpose"]
    owner = identities.owner_of(identity)
    if purpose == "link" or (purpose == "join" and owner is None):
        page, until = users.hashed(back), time.time() + _PROOF_SECONDS
        request.session[_PROVED] = {"identity": asdict(identity), "page": page, "until": until}
    elif owner is None or owner.is_locked:
        return _problem(request, "locked" if owner else "no_account", identity)
    else:
        login(request, owner)
        limit_session(request)
    return HttpResponseRedirect(back or "/")


def proved(request: HttpRequest) -> Identity | None:
    """Who this visitor has just proved to be, on a trip that began at this page."""
    proof = request.session.get(_PROVED)
    if proof and proof["page"] == users.hashed(request.path) and proof["until"] > time.time():
        return Identity(**proof["identity"])
    return None


def forget_proof(request: HttpRequest) -> None:
    request.session.pop(_PROVED, None)


def limit_session(request: HttpRequest) -> None:
    """For one that began at the provider. It must not last longer for being used."""
    forget_proof(request)
    request.session.set_expiry(_SESSION)


def _leaving(request: HttpRequest, target: str) -> HttpResponse:
    """A redirect would count as sending the form to another site, which our policy forbids."""
    response = render(request, "accounts/leaving.html", {"target": target})
    response["Refresh"] = f"0; url={target}"
    return response


def _problem(request: HttpRequest, problem: str, identity: Identity | None = None) -> HttpResponse:
    back = sealing.opened(request.session.get(_LAST_PAGE, ""))
    context = {"problem": problem, "back": back or "/", "identity": identity}
    status = _STATUSES.get(problem, HTTPStatus.FORBIDDEN)
    return render(request, "accounts/provider_problem.html", context, status=status)
