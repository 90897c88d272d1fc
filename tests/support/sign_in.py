"""A real OpenID provider, a real mail server and an authenticator app, all the tests' own."""

import base64
import email
import email.policy
import re
import socket
import time
from contextlib import contextmanager

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

SENDER = "Cotejo <cotejo@example.org>"


def code_from(secret, steps_ahead=0):
    """By another implementation than the one that checks it."""
    app = TOTP(base64.b32decode(secret), 6, SHA1(), 30)
    return app.generate(time.time() + 30 * steps_ahead).decode()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@contextmanager
def running_provider(**options):
    """Yields its issuer. It knows `john`, and makes up anyone else who is named."""
    from oidc_provider_mock import User, run_server_in_thread

    claims = {"email": "john@example.org", "name": "John Doe", "groups": ["payroll"]}
    with run_server_in_thread(user_claims=[User(sub="john", claims=claims)], **options) as server:
        yield f"http://localhost:{server.server_port}"


def use_provider(settings, issuer):
    settings.OIDC_ISSUER, settings.OIDC_NAME = issuer, "ACME ID"
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "cotejo", "not-a-real-secret"


class Inbox:
    def __init__(self):
        self.mails, self.refusal, self.port = [], None, free_port()

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    @property
    def links(self):
        """Those in the newest mail."""
        return re.findall(r"https?://\S+", self.mails[-1].get_content() if self.mails else "")


@contextmanager
def running_mail_server(**options):
    from aiosmtpd.controller import Controller

    inbox = Inbox()
    server = Controller(inbox, "127.0.0.1", inbox.port, server_hostname="localhost", **options)
    server.start()
    try:
        yield inbox
    finally:
        server.stop()


def use_mail_server(settings, inbox, public_url="http://testserver"):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", inbox.port
    settings.DEFAULT_FROM_EMAIL, settings.PUBLIC_URL = SENDER, public_url
