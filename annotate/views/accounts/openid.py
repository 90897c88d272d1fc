"""The OpenID Connect exchange, which allauth carries out. It ends in an identity or a problem."""

import logging
import re
from enum import StrEnum
from http import HTTPStatus
from typing import Any
from urllib.parse import quote_plus

from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.http import HttpRequest
from jwt import PyJWTError
from requests.exceptions import HTTPError, RequestException, SSLError

from annotate.domain.accounts.identities import Identity
from annotate.runtime import logs, outages
from annotate.views.common.pages import absolute

logger = logging.getLogger(__name__)

_BASIC = "client_secret_basic"
# What an unreachable provider raises, and an address that answers with something else.
_NO_ANSWER = RequestException, LookupError, AttributeError


class Problem(StrEnum):
    REFUSED = "refused"
    EXPIRED = "expired"
    DOWN = "down"
    MISCONFIGURED = "misconfigured"


class FailedError(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class _Arrived(Exception):
    def __init__(self, login: SocialLogin) -> None:
        self.login = login


def begin(request: HttpRequest, kept: dict[str, str], *, asks_again: bool) -> str:
    """The address to send the visitor to. `finish` gives back what is `kept`."""
    asked = {"prompt": "login"} if asks_again else {}
    try:
        return str(_Provider(request).redirect(request, "login", data=kept, auth_params=asked).url)
    except _NO_ANSWER as error:
        raise FailedError(_why(error)) from None


def finish(request: HttpRequest) -> tuple[Identity, dict[str, str]]:
    try:
        OAuth2CallbackView.adapter_view(_Provider(request).get_oauth2_adapter(request))(request)
    except _Arrived as arrived:
        account = arrived.login.account
        return Identity(account.uid, **account.extra_data), arrived.login.state["data"]
    except _NO_ANSWER as error:
        raise FailedError(_why(error)) from None
    raise FailedError(Problem.EXPIRED)


class Outcomes(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """Both hooks end allauth's part, so it never makes an account, links one or signs anyone in."""

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        raise _Arrived(sociallogin)

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: OpenIDConnectProvider,
        error: str,
        exception: Exception | None,
        extra_context: dict[str, Any],
    ) -> None:
        code = request.GET.get("error", "")
        # Some providers send no state back with an error.
        is_known = code or extra_context.get("state")
        raise FailedError(_why(exception, code) if is_known else Problem.EXPIRED)


def _why(error: Exception | None, code: str = "") -> Problem:
    """`code` is the provider's, as in RFC 6749. Only such codes and classes are logged."""
    kinds = [type(cause).__name__ for cause in outages.causes(error)]
    found = re.search(r"\b(access_denied|(invalid|unauthorized)_[a-z_]+)\b", f"{code} {error}")
    code = found[0] if found else ""
    if code == "access_denied":
        return Problem.REFUSED
    if code == "invalid_grant" or "ExpiredSignatureError" in kinds:
        return Problem.EXPIRED
    logger.warning("Single sign-on failed", extra=logs.facts(code=code, errors=",".join(kinds)))
    return Problem.MISCONFIGURED if code or _is_answer(error) else Problem.DOWN


def _is_answer(error: Exception | None) -> bool:
    """Whether the provider is up, and said something that cannot be used."""
    if isinstance(error, HTTPError) and error.response is not None:
        return error.response.status_code < HTTPStatus.INTERNAL_SERVER_ERROR
    # A certificate that is not trusted, a page in place of JSON, or a token for someone else.
    kinds = SSLError, ValueError, LookupError, AttributeError, PyJWTError
    return any(isinstance(cause, kinds) for cause in (error, error and error.__cause__))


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
