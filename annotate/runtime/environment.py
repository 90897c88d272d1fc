"""The installation's settings, from `COTEJO_*` variables."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field, IPvAnyAddress, ValidationError

from extraction.errors import InputError

URL_VARIABLE = "COTEJO_MODEL_URL"
# Read only at the moment of use, so that no settings object or error page can hold a key.
KEY_VARIABLE = "COTEJO_MODEL_KEY"

_HOST = r"([\w.-]+|\[[0-9A-Fa-f:]+\])"
_ASCII = r"^[ -~]*$"
_ADDRESS = r"[^\s@<>]+@[^\s@<>]+"
# Only TLS vouches for a provider's answers, unless they never leave this machine.
_ISSUER = rf"^(https://{_HOST}|http://(localhost|127\.0\.0\.1|\[::1\]))(:\d+)?(/[^\s?#]*)?$"
_EXAMPLES = {
    "COTEJO_DATABASE_URL": "postgresql://user:password@localhost/cotejo",
    "COTEJO_REDIS_URL": "redis://localhost:6379/0",
    "COTEJO_URL": "https://cotejo.example.org",
    "COTEJO_HOSTS": "cotejo.example.org, 192.0.2.7, with no port",
    "COTEJO_HSTS_SUBDOMAINS": "true or false",
    "COTEJO_PROXY": "10.0.0.5, or * for any address",
    "COTEJO_LOG_FORMAT": "text or json",
    URL_VARIABLE: "http://127.0.0.1:8080/v1, with no password or query",
    "COTEJO_OIDC_ISSUER": "https://login.example.org/realms/acme",
    "COTEJO_PASSWORD_SIGN_IN": "true or false",
    "COTEJO_SMTP_URL": "smtp://mail.example.org:587, with no user or password",
    "COTEJO_SMTP_USER": "plain ASCII, with no accents",
    "COTEJO_SMTP_PASSWORD": "plain ASCII, with no accents",
    "COTEJO_MAIL_FROM": "cotejo@example.org, or Cotejo <cotejo@example.org>",
}
# A setting that is not at its default is of no use without these.
_NEEDS = {
    "oidc_issuer": ("oidc_client_id",),
    "oidc_client_id": ("oidc_issuer",),
    "password_sign_in": ("oidc_issuer",),
    # A link in a mail must not take its host from the request, which anyone can forge.
    "smtp_url": ("mail_from", "url"),
    "smtp_user": ("smtp_url", "smtp_password"),
    "smtp_password": ("smtp_user",),
}


class Environment(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: f"COTEJO_{name.upper()}", frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("cotejo", appauthor=False))
    database_url: str = Field(default="", pattern=r"^(postgres(ql)?|sqlite)://")
    redis_url: str = Field(default="", pattern=r"^rediss?://")
    redis_prefix: str = "cotejo:"
    url: str = Field(default="", pattern=r"^https?://[^/\s]+/?$")
    hosts: str = Field(default="", pattern=rf"^\s*{_HOST}([\s,]+{_HOST})*\s*$")
    hsts_subdomains: bool = False
    proxy: IPvAnyAddress | Literal["*"] | None = None
    log_format: Literal["text", "json"] = "text"
    model_url: str = Field(
        default="", pattern=r"^https?://[^/\s@?#]+(/[^\s?#]*)?(\?api-version=[\w.-]+)?$"
    )
    model: str = ""
    oidc_issuer: str = Field(default="", pattern=_ISSUER, max_length=200)
    oidc_client_id: str = ""
    oidc_client_secret: str = ""
    oidc_name: str = ""
    password_sign_in: bool = True
    smtp_url: str = Field(default="", pattern=rf"^smtp(s|\+plain)?://{_HOST}(:[1-5]?\d{{1,4}})?/?$")
    # smtplib can send no other.
    smtp_user: str = Field(default="", pattern=_ASCII)
    smtp_password: str = Field(default="", pattern=_ASCII)
    mail_from: str = Field(default="", pattern=rf"^({_ADDRESS}|[^<>\r\n]*<{_ADDRESS}>)$")

    @classmethod
    def read(cls) -> Self:
        try:
            found = cls.model_validate({name: v for name, v in os.environ.items() if v})
        except ValidationError as error:
            # The value is not repeated, because it may hold a password.
            name = str(error.errors()[0]["loc"][0])
            raise InputError(f"{name} must look like {_EXAMPLES[name]}") from None
        given = found.model_dump(exclude_defaults=True)
        for name in given:
            if missing := [other for other in _NEEDS.get(name, ()) if other not in given]:
                raise InputError(f"COTEJO_{name.upper()} also needs COTEJO_{missing[0].upper()}")
        return found


def secret_key(home: Path) -> str:
    """The installation's key, made on first use along with its home."""
    path = home / "secret-key"
    try:
        if not path.exists():
            _make_private(home)
            with tempfile.NamedTemporaryFile("w", dir=home) as temporary:
                temporary.write(secrets.token_urlsafe(50))
                temporary.flush()
                # A link appears whole or not at all, so processes that start together share a key.
                with suppress(FileExistsError):
                    os.link(temporary.name, path)
        return path.read_text()
    except OSError as error:
        raise InputError(f"COTEJO_HOME: cannot use {home}: {error.strerror}") from None


def _make_private(home: Path) -> None:
    """`mkdir` leaves a folder open to all. One that holds other things is not ours to close."""
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    if all(entry.name == "demo" for entry in home.iterdir()):
        with suppress(PermissionError):
            home.chmod(0o700)
