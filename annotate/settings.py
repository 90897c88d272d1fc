"""Django's settings. Everything an installation can change comes from `environment`."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from annotate.runtime.environment import Environment, secret_key

_environment = Environment.read()
_package = Path(__file__).resolve().parent
# A wheel carries the templates inside the package; a checkout has them beside it.
_assets = _package if (_package / "templates").is_dir() else _package.parent

HOME = _environment.home.expanduser().absolute()
PUBLIC_URL = _environment.url.rstrip("/")
# Whose word is taken for a visitor's address. With a public URL, a proxy on this machine's.
PROXY = str(_environment.proxy or ("127.0.0.1" if PUBLIC_URL else ""))
REDIS_URL = _environment.redis_url
REDIS_PREFIX = _environment.redis_prefix
DEMO = False

DEBUG = False
SECRET_KEY = secret_key(HOME)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *_environment.hosts.replace(",", " ").split()]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https:")
if SECURE_SSL_REDIRECT:
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = _environment.hsts_subdomains
# Subdomains and the browsers' preload list bind a whole domain, so only its owner may ask for them.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
SESSION_COOKIE_NAME = "cotejo_session"
CSRF_COOKIE_NAME = "cotejo_csrf"
CSRF_FAILURE_VIEW = "annotate.views.common.errors.stale_form"

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "cotejo.sqlite3",
}
if _environment.database_url:
    _database = dict(dj_database_url.parse(_environment.database_url))
if "sqlite" in _database["ENGINE"]:
    # A transaction that starts by reading cannot wait for the write lock, so each takes it first.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # An import writes all over the index of texts, and the defaults would copy it often.
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA cache_size=-8000; PRAGMA wal_autocheckpoint=4000"
        ),
    }
else:
    # Or a database that has gone silent would hold every thread for many minutes.
    _timeouts = {"connect_timeout": 5, "keepalives_idle": 30, "tcp_user_timeout": 30_000}
    _database["OPTIONS"] = _timeouts | _database.get("OPTIONS", {})
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "annotate",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "django_htmx",
    "ninja",
    "template_partials",
]
MIDDLEWARE = [
    "annotate.runtime.middleware.probes",
    "django.middleware.security.SecurityMiddleware",
    "annotate.views.common.middleware.StaticGZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotate.runtime.middleware.request_log",
    "annotate.views.common.middleware.private_pages",
    "annotate.views.common.double_clicks.act_once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotate.views.common.middleware.SignInRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
JOB_HANDLERS = "annotate.domain.job_handlers.HANDLERS"
ROOT_URLCONF = "annotate.urls"
FORM_RENDERER = "annotate.forms.common.renderer.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "annotate.templatetags.pages",
                "annotate.templatetags.document_pane",
                "annotate.templatetags.text",
                "annotate.templatetags.figures",
                "django.templatetags.static",
                "template_partials.templatetags.partials",
                "django.templatetags.i18n",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotate.views.common.pages.installation",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "annotate.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"
LOGOUT_REDIRECT_URL = "sign-in"

PASSWORD_SIGN_IN = _environment.password_sign_in
# Providers show their issuer with a last slash or without, or as the address of its description.
OIDC_ISSUER = _environment.oidc_issuer.partition("/.well-known/")[0].rstrip("/")
OIDC_CLIENT_ID = _environment.oidc_client_id
OIDC_CLIENT_SECRET = _environment.oidc_client_secret
OIDC_NAME = _environment.oidc_name or urlsplit(OIDC_ISSUER).hostname or ""
ACCOUNT_USER_MODEL_USERNAME_FIELD = "name"
# An address proves nothing about who signs in, so allauth is not told where they are.
ACCOUNT_USER_MODEL_EMAIL_FIELD = None
SOCIALACCOUNT_ADAPTER = "annotate.views.accounts.openid.Outcomes"
MFA_TOTP_ISSUER = "Cotejo"
# One step either way, for a phone's clock and a slow hand.
MFA_TOTP_TOLERANCE = 1

_smtp = urlsplit(_environment.smtp_url)
EMAIL_HOST = _smtp.hostname or ""
EMAIL_PORT = _smtp.port or {"smtp": 587, "smtps": 465}.get(_smtp.scheme, 25)
EMAIL_USE_TLS = _smtp.scheme == "smtp"
EMAIL_USE_SSL = _smtp.scheme == "smtps"
EMAIL_HOST_USER = _environment.smtp_user
EMAIL_HOST_PASSWORD = _environment.smtp_password
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = _environment.mail_from

# A table has up to 20,000 cells (static/js/tables/limit.js), each with its text and its evidence.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 100_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 1024 * 1024
# A large upload holds every file open, and a process may be allowed only 1,024.
DATA_UPLOAD_MAX_NUMBER_FILES = 500

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
LANGUAGE_COOKIE_NAME = "cotejo_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_COOKIE_SAMESITE = "Lax"
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "annotate.runtime.logs.Text"},
        "json": {"()": "annotate.runtime.logs.Json"},
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": _environment.log_format}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "annotate": {"level": "INFO" if _environment.log_format == "json" else "WARNING"},
        "django": {"handlers": [], "level": "ERROR"},
        # Its advice names a setting that users do not have; the page that they get names ours.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
    },
}
