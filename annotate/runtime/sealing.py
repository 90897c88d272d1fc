"""Encrypt a one-time link that must wait in the database. The key is never stored there."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def sealed(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def opened(stored: str) -> str:
    """Empty if another installation sealed it, as after a restore."""
    try:
        return _cipher().decrypt(stored).decode()
    except InvalidToken:
        return ""


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("seal", "", algorithm="sha256").digest()))
