"""Encrypt a one-time link that must wait in the database. The key is never stored there.

cryptography is loaded on first use, since it would add megabytes to every command.
"""

import base64

from django.utils.crypto import salted_hmac


def sealed(text: str) -> str:
    from cryptography.fernet import Fernet

    return Fernet(_key()).encrypt(text.encode()).decode()


def opened(stored: str) -> str:
    """Empty if another installation sealed it, as after a restore."""
    from cryptography.fernet import Fernet, InvalidToken

    try:
        return Fernet(_key()).decrypt(stored).decode()
    except InvalidToken:
        return ""


def _key() -> bytes:
    return base64.urlsafe_b64encode(salted_hmac("seal", "", algorithm="sha256").digest())
