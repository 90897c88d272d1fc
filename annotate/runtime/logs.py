"""Log lines that hold no document's text, and no link that would sign its reader in.

An exception's message is left out: a database quotes the row that it refused, and Python the value.
"""

import json
import logging
import re
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from django.db import OperationalError

from annotate.runtime import outages

request_id: ContextVar[str] = ContextVar("request_id", default="")

_SECRET_LINK = re.compile(r"/(join|password|once|address)/\S+")


class Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        head = f"{self.formatTime(record)} {record.levelname} {record.name}: {_message(record)}"
        pairs = "".join(f" {name}={value}" for name, value in _facts(record).items())
        return "\n".join([head + pairs, *_traceback(record)])


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": _message(record),
            "process": record.process,
        } | _facts(record)
        if lines := _traceback(record):
            line["traceback"] = lines
        return json.dumps(line)


def facts(**values: object) -> dict[str, object]:
    """For `extra=`. Ids, counts and our own words only."""
    return {"facts": values}


def _facts(record: logging.LogRecord) -> dict[str, object]:
    own: dict[str, object] = getattr(record, "facts", {})
    return own | ({"request": request_id.get()} if request_id.get() else {})


def _message(record: logging.LogRecord) -> str:
    return _SECRET_LINK.sub(r"/\1/…", record.getMessage())


def _traceback(record: logging.LogRecord) -> list[str]:
    lines: list[str] = []
    for error in outages.causes(record.exc_info[1] if record.exc_info else None):
        lines.append("Caused by:" if lines else "Traceback (most recent call last):")
        lines += "".join(traceback.format_tb(error.__traceback__)).splitlines()
        lines.append(_described(error))
    return lines


def _described(error: BaseException) -> str:
    """Only the system's own words for a fault are repeated."""
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if isinstance(error, OSError) and error.strerror:
        return f"{name}: {error.strerror}"
    if isinstance(error, OperationalError) and outages.behind(error):
        return f"{name}: " + str(error).partition("\n")[0]
    code = getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorname", None)
    return f"{name}: {code}" if code else name
