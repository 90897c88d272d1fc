"""Whether this process can reach what it depends on."""

import logging
import tempfile
from collections.abc import Callable

import redis
from django.conf import settings
from django.db import Error

from annotate.jobs import workers
from annotate.models import Project
from annotate.runtime import logs

logger = logging.getLogger(__name__)


def checks() -> dict[str, bool]:
    found = {
        "database": _passes("database", Project.objects.exists),
        "disk": _passes("disk", _disk),
    }
    if settings.REDIS_URL:
        found["redis"] = _passes("redis", _redis)
        found["worker"] = found["redis"] and not workers.are_missing()
    return found


def _passes(name: str, probe: Callable[[], object]) -> bool:
    try:
        probe()
    except (Error, OSError, redis.RedisError) as error:
        logger.warning("A check failed", extra=logs.facts(check=name, error=type(error).__name__))
        return False
    return True


def _disk() -> None:
    with tempfile.TemporaryFile(dir=settings.HOME) as file:
        file.write(bytes(4096))


def _redis() -> None:
    with workers.connect() as server:
        server.ping()
