"""Limit how fast passwords can be guessed. The count is in the database, for every process."""

import ipaddress
import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import ngettext

from annotate.db.transactions import write_transaction
from annotate.models import Attempt
from extraction.errors import InputError

WINDOW = timedelta(minutes=15)
# The tightest limit is on the pair, so that a stranger's guesses do not lock the owner out.
MAX_PER_NAME_AND_ADDRESS = 5
MAX_PER_NAME = 50
MAX_PER_ADDRESS = 100


class ThrottledError(InputError):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = max(math.ceil(wait.total_seconds()), 1)
        minutes = math.ceil(self.seconds / 60)
        message = ngettext(
            "Too many wrong passwords. Try again in %(minutes)d minute.",
            "Too many wrong passwords. Try again in %(minutes)d minutes.",
            minutes,
        )
        super().__init__(message % {"minutes": minutes})


@contextmanager
def attempt(name: str, address: str) -> Iterator[None]:
    """Check a password inside this, and raise if it is wrong.

    The try is counted before it is checked, or tries sent together would all get through.
    """
    who = {"name_hash": _hashed(name), "network": _network(address)}
    with write_transaction():
        Attempt.objects.filter(made_at__lte=timezone.now() - WINDOW).delete()
        own = Attempt.objects.create(**who)
    if until := _blocked_until(own):
        with write_transaction():
            own.delete()
        raise ThrottledError(until - timezone.now())
    yield
    with write_transaction():
        Attempt.objects.filter(**who).delete()


def reset(name: str) -> None:
    with write_transaction():
        Attempt.objects.filter(name_hash=_hashed(name)).delete()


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
