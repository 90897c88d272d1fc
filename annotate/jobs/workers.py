"""Whether any worker is running. Each keeps one short-lived key in Redis alive."""

from contextlib import suppress

import redis
from django.conf import settings

BEAT_SECONDS = 2
_LIFE_SECONDS = 15
_TIMEOUT_SECONDS = 2


def connect() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL, socket_timeout=_TIMEOUT_SECONDS)


def beat() -> None:
    with suppress(redis.RedisError), connect() as server:
        server.set(_key(), "", ex=_LIFE_SECONDS)


def are_missing() -> bool:
    """Without Redis the server has its own. While Redis is down, none can be reached."""
    if not settings.REDIS_URL:
        return False
    with suppress(redis.RedisError), connect() as server:
        return not server.exists(_key())
    return True


def _key() -> str:
    return f"{settings.REDIS_PREFIX}worker"
