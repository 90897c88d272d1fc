"""A task about an image or a PDF holds the file's address where others hold their text."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from extraction.jsontext import Json

_ADDRESS = re.compile(
    r"/data/local-files/\?d=(?P<local>[^\n]+)"
    # Label Studio puts eight random digits in front of an upload's name.
    r"|(?:https?://[^/\s]+)?(?:/data/)?upload/[0-9]+/(?:[0-9a-f]{8}-)?(?P<uploaded>\S+)"
    r"|(?:https?|s3|gs|azure-blob)://[^/\s]+/(?P<remote>[^\s?]+\.\w{2,4})(?:\?\S*)?"
)
_MAX_LENGTH = 4000


def file_id(text: Json) -> str | None:
    """The id that the file at this address gets on import, or None if it is no address."""
    found = isinstance(text, str) and len(text) <= _MAX_LENGTH and _ADDRESS.fullmatch(text)
    if not found:
        return None
    return PurePosixPath(unquote(found["local"] or found["uploaded"] or found["remote"])).stem
