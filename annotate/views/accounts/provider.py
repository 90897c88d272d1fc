"""The trip to the provider of single sign-on and back. allauth speaks the protocol."""

import logging
import re
import time
from dataclasses import asdict
from datetime import timedelta
from enum import StrEnum
from http import HTTPStatus
from typing import Any
from urllib.parse import quote_plus, urlsplit

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST
from jwt import PyJWTError
from requests.exceptions import HTTPError, RequestException, SSLError

from annotate.domain.accounts import identities, users
from annotate.domain.accounts.identities import Identity
from annotate.runtime import logs, outages, sealing
from annotate.views.common.pages import absolute

logger = logging.getLogger(__name__)

# So that someone whom the provider no longer knows is out by the next day.
SESSION = timedelta(hours=12)
_PROVED = "proved_identity"
_LAST_PAGE = "left_from"
_PROOF_SECONDS = 600
_BASIC = "client_secret_basic"
# What an unreachable provider raises, and an address that answers with something else.
_NO_ANSWER = RequestException, LookupError, AttributeError


class _Problem(StrEnum):
    REFUSED = "refused"
    EXPIRED = "expired"
    LOCKED = "locked"
    NO_ACCOUNT = "no_account"
    DOWN = "down"
    MISCONFIGURED = "misconfigured"


_STATUSES = {
    _Problem.EXPIRED: HTTPStatus.BAD_REQUEST,
    _Problem.DOWN: HTTPStatus.SERVICE_UNAVAILABLE,
    _Problem.MISCONFIGURED: HTTPStatus.SERVICE_UNAVAILABLE,
}


@login_not_required
@require_POST
def leave(request: HttpRequest) -> HttpResponse:
    """With `purpose`, the page at `next` gets to use the identity, to join or to link it."""
    back = request.POST.get("next", "")
    back = back if url_has_allowed_host_and_scheme(back, None) and back.isprintable() else "/"
    # That address can be a one-time link, and the session is in the database.
    trip = {"back": sealing.sealed(back), "purpose": request.POST.get("purpose", "")}
    provider = _Provider(request)
    request.session[_LAST_PAGE] = trip["back"]
    forget_proof(request)
    # Or the provider would name the same person again, without asking.
    asked = {"prompt": "login"} if "again" in request.POST else {}
    here = urlsplit(request.build_absolute_uri()).hostname
    if here != urlsplit(absolute(request, "projects")).hostname:
        # The trip ends at the public address, where this host's cookie would be missing.
        target = settings.PUBLIC_URL + back
    else:
        try:
            target = provider.redirect(request, "login", data=trip, auth_params=asked).url
        except _NO_ANSWER as error:
            return _problem(request, _why(error))
    # A redirect would count as sending the form to another site, which the content policy forbids.
    response = render(request, "accounts/leaving.html", {"target": target})
    response["Refresh"] = f"0; url={target}"
    return response


@login_not_required
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    """It ends in `Outcomes`."""
    view = OAuth2CallbackView.adapter_view(_Provider(request).get_oauth2_adapter(request))
    try:
        response: HttpResponse = view(request)
    except _NO_ANSWER as error:
        return _problem(request, _why(error))
    return response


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
    request.session.set_expiry(SESSION)


class Outcomes(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """Both hooks answer themselves, so allauth never makes an account or links one."""

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        identity = Identity(sociallogin.account.uid, **sociallogin.account.extra_data)
        raise ImmediateHttpResponse(_arrive(request, identity, sociallogin.state["data"]))

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: OpenIDConnectProvider,
        error: str,
        exception: Exception | None,
        extra_context: dict[str, Any],
    ) -> None:
        state, code = extra_context.get("state"), request.GET.get("error", "")
        # Some providers send no state back with an error.
        if state or code:
            response = _problem(request, _why(exception, code))
        elif request.user.is_authenticated:
            # They went back to a trip that had already ended well.
            response = redirect("projects")
        else:
            response = _problem(request, _Problem.EXPIRED)
        raise ImmediateHttpResponse(response)


def _arrive(request: HttpRequest, identity: Identity, trip: dict[str, str]) -> HttpResponse:
    back, purpose = sealing.opened(trip["back"]), trip["purpose"]
    owner = identities.owner_of(identity)
    if purpose == "link" or (purpose == "join" and owner is None):
        page, until = users.hashed(back), time.time() + _PROOF_SECONDS
        request.session[_PROVED] = {"identity": asdict(identity), "page": page, "until": until}
    elif owner is None or owner.is_locked:
        problem = _Problem.LOCKED if owner else _Problem.NO_ACCOUNT
        return _problem(request, problem, identity)
    else:
        login(request, owner)
        limit_session(request)
    return HttpResponseRedirect(back or "/")


def _why(error: Exception | None, code: str = "") -> _Problem:
    """`code` is the provider's, as in RFC 6749. Only such codes and classes are logged."""
    kinds = [type(cause).__name__ for cause in outages.causes(error)]
    found = re.search(r"\b(access_denied|(invalid|unauthorized)_[a-z_]+)\b", f"{code} {error}")
    code = found[0] if found else ""
    if code == "access_denied":
        return _Problem.REFUSED
    if code == "invalid_grant" or "ExpiredSignatureError" in kinds:
        return _Problem.EXPIRED
    facts = logs.facts(code=code, errors=",".join(kinds))
    # These could as well be a bug.
    place = error if isinstance(error, LookupError | AttributeError) else None
    logger.warning("Single sign-on failed", exc_info=place, extra=facts)
    return _Problem.MISCONFIGURED if code or _is_answer(error) else _Problem.DOWN


def _is_answer(error: Exception | None) -> bool:
    """Whether the provider is up, and said something that cannot be used."""
    if isinstance(error, HTTPError) and error.response is not None:
        return error.response.status_code < HTTPStatus.INTERNAL_SERVER_ERROR
    # A certificate that is not trusted, a page in place of JSON, or a token for someone else.
    kinds = SSLError, ValueError, LookupError, AttributeError, PyJWTError
    return any(isinstance(cause, kinds) for cause in (error, error and error.__cause__))


def _problem(
    request: HttpRequest, problem: _Problem, identity: Identity | None = None
) -> HttpResponse:
    back = sealing.opened(request.session.get(_LAST_PAGE, ""))
    context = {"problem": problem, "back": back or "/", "identity": identity}
    status = _STATUSES.get(problem, HTTPStatus.FORBIDDEN)
    return render(request, "accounts/provider_problem.html", context, status=status)


class _Exchange(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def get_provider(self) -> "_Provider":
        return _Provider(self.request)

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return absolute(request, "provider-callback")

    @property
    def basic_auth(self) -> bool:
        """It is the standard's default, and some providers refuse the other way unless told."""
        offered = self.openid_config.get("token_endpoint_auth_methods_supported", [_BASIC])
        # Providers disagree on how other characters are escaped in that header.
        pair = settings.OIDC_CLIENT_ID + settings.OIDC_CLIENT_SECRET
        is_plain = settings.OIDC_CLIENT_SECRET and quote_plus(pair) == pair
        return _BASIC in offered and bool(is_plain or "client_secret_post" not in offered)


class _Provider(OpenIDConnectProvider):  # type: ignore[misc]
    oauth2_adapter_class = _Exchange

    def __init__(self, request: HttpRequest) -> None:
        if not settings.OIDC_ISSUER:
            raise Http404
        options = {
            "server_url": settings.OIDC_ISSUER,
            "oauth_pkce_enabled": True,
            # The ID token is checked for its issuer, audience and age, and says enough.
            "fetch_userinfo": False,
        }
        app = SocialApp(
            provider=self.id,
            # Another issuer's subject “1” is another person.
            provider_id=settings.OIDC_ISSUER,
            client_id=settings.OIDC_CLIENT_ID,
            secret=settings.OIDC_CLIENT_SECRET,
            settings=options,
        )
        super().__init__(request, app)

    def extract_extra_data(self, data: dict[str, Any]) -> dict[str, str]:
        """allauth stores this, and the other claims are none of Cotejo's business."""
        claims = data["id_token"]
        label = claims.get("email") or claims.get("preferred_username") or claims["sub"]
        return {"label": str(label), "name": str(claims.get("name") or "")}
