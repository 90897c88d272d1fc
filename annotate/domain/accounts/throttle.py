"""Limit how fast passwords and codes can be guessed. Every process shares the count."""

import ipaddress
import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import ngettext_lazy

from annotate.db.transactions import write_transaction
from annotate.models import Attempt
from extraction.errors import InputError

if TYPE_CHECKING:
    from django_stubs_ext import StrPromise

WINDOW = timedelta(minutes=15)
# The tightest limit is on the pair, so that a stranger's guesses do not lock the owner out.
MAX_PER_NAME_AND_ADDRESS = 5
MAX_PER_NAME = 50
MAX_PER_ADDRESS = 100

_TOO_MANY_PASSWORDS = ngettext_lazy(
    "Too many wrong passwords. Try again in %(minutes)d minute.",
    "Too many wrong passwords. Try again in %(minutes)d minutes.",
    "minutes",
)
_TOO_MANY_TRIES = ngettext_lazy(
    "Too many tries. Try again in %(minutes)d minute.",
    "Too many tries. Try again in %(minutes)d minutes.",
    "minutes",
)


class ThrottledError(InputError):
    def __init__(self, wait: timedelta, message: "StrPromise") -> None:
        self.seconds = max(math.ceil(wait.total_seconds()), 1)
        super().__init__(message % {"minutes": math.ceil(self.seconds / 60)})


@contextmanager
def attempt(name: str, address: str, message: "StrPromise" = _TOO_MANY_PASSWORDS) -> Iterator[None]:
    """Check a password inside this, and raise if it is wrong.

    The try is counted before it is checked, or tries sent together would all get through.
    """
    own = _count(name, address, message)
    yield
    with write_transaction():
        Attempt.objects.filter(name_hash=own.name_hash, network=own.network).delete()


def code_attempt(name: str) -> AbstractContextManager[None]:
    """Whoever gets this far knows the password, so neither it nor a new address earns more."""
    # Forms refuse a NUL, so no name that is typed can share this count.
    return attempt(f"code\0{name}", "", _TOO_MANY_TRIES)


def count_mail(recipient: str, address: str) -> None:
    """Or anyone could fill someone's inbox."""
    _count(f"mail\0{recipient.lower()}", address, _TOO_MANY_TRIES)


def reset(name: str) -> None:
    with write_transaction():
        Attempt.objects.filter(name_hash=_hashed(name)).delete()


def _count(name: str, address: str, message: "StrPromise") -> Attempt:
    with write_transaction():
        Attempt.objects.filter(made_at__lte=timezone.now() - WINDOW).delete()
        own = Attempt.objects.create(name_hash=_hashed(name), network=_network(address))
    if until := _blocked_until(own):
        with write_transaction():
            own.delete()
        raise ThrottledError(until - timezone.now(), message)
    return own


def _blocked_until(own: Attempt) -> datetime | None:
    name, network = Q(name_hash=own.name_hash), Q(network=own.network)
    limits = [
        (name & network, MAX_PER_NAME_AND_ADDRESS),
        (name, MAX_PER_NAME),
        (network, MAX_PER_ADDRESS),
    ]
    others = Attempt.objects.exclude(pk=own.pk).order_by("-made_at")
    filling = [found for alike, most in limits for found in others.filter(alike)[most - 1 : most]]
    return max((found.made_at + WINDOW for found in filling), default=None)


def _hashed(name: str) -> str:
    return salted_hmac("attempt", name, algorithm="sha256").hexdigest()


def _network(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose from."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return ""
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
