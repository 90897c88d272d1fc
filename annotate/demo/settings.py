"""Only `cotejo demo` loads these, so no variable can turn on its password-free sign-in."""

from annotate.settings import *  # noqa: F403

DEMO = True
# Cookies ignore ports, so the demo must not sign anyone out of a real installation.
SESSION_COOKIE_NAME = "cotejo_demo_session"
CSRF_COOKIE_NAME = "cotejo_demo_csrf"
# Whatever is set for the real installation, the demo reaches no provider and no mail server.
OIDC_ISSUER = OIDC_NAME = EMAIL_HOST = ""
PASSWORD_SIGN_IN = True
