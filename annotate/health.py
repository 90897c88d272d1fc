"""Whether this process can reach what it depends on."""

import logging
import tempfile
from collections.abc import Callable

import redis
from django.conf import settings
from django.db import Error

from annotate import logs
from annotate.models import Project

_PATIENCE_SECONDS = 2

logger = logging.getLogger(__name__)


def checks() -> dict[str, bool]:
    probes = {"database": _database, "disk": _disk} | (
        {"redis": _redis} if settings.REDIS_URL else {}
    )
    return {name: _passes(name, probe) for name, probe in probes.items()}


def _passes(name: str, probe: Callable[[], None]) -> bool:
    try:
        probe()
    except (Error, OSError, redis.RedisError) as error:
        logger.warning("A check failed", extra=logs.facts(check=name, error=type(error).__name__))
        return False
    return True


def _database() -> None:
    Project.objects.exists()


def _disk() -> None:
    with tempfile.TemporaryFile(dir=settings.HOME) as file:
        file.write(bytes(4096))


def _redis() -> None:
    with redis.Redis.from_url(settings.REDIS_URL, socket_timeout=_PATIENCE_SECONDS) as server:
        server.ping()
