"""A task about an image or a PDF holds the file's address where others hold their text."""

import re
from base64 import urlsafe_b64decode
from dataclasses import dataclass
from pathlib import PurePosixPath
from unicodedata import normalize
from urllib.parse import unquote

from extraction.jsontext import Json

_SERVER = r"(?:https?://[^\s?]+?)?"
_ADDRESS = re.compile(
    rf"{_SERVER}/data/local-files/?\?d=(?P<local>.+)"
    # Label Studio puts eight random digits in front of an upload's name.
    rf"|{_SERVER}(?:/data/|/storage-data/uploaded/\?filepath=/?)?"
    r"upload/[0-9]+/(?:[0-9a-f]{8}-)?(?P<uploaded>[^\s/?]+)"
    r"|https?://[^/\s]+/(?P<web>[^\s?]+\.\w{2,4})(?:\?\S*)?"
    r"|(?:s3|gs|azure-blob)://[^/\s]+/(?P<stored>.+\.\w{2,4})"
)
_PROXIED = re.compile(rf"{_SERVER}/tasks/[0-9]+/(?:resolve|presign)/\?fileuri=([\w=-]+)", re.ASCII)
_FILE_NAME = re.compile(r".+\.(?:pdf|docx|txt|png|jpe?g|tiff?|webp|bmp|gif)", re.IGNORECASE)
_MAX_LENGTH = 4000


@dataclass(frozen=True)
class Address:
    # What tells this file from every other: the address without its signature.
    place: str
    path: PurePosixPath
    # An upload has lost its folders, and the spaces and signs of its name.
    is_upload: bool = False


def address_in(value: Json, *, may_be_bare: bool) -> Address | None:
    """A bare name, such as scan.pdf, could also be the last word of a text."""
    if not isinstance(value, str) or len(value) > _MAX_LENGTH:
        return None
    if proxied := _PROXIED.fullmatch(value):
        try:
            value = urlsafe_b64decode(proxied[1]).decode()
        except ValueError:
            return None
    if found := _ADDRESS.fullmatch(value):
        path = found["stored"] or unquote(found["local"] or found["uploaded"] or found["web"])
        place = value.partition("?")[0] if found["web"] else value
        return Address(place, _as_path(path), is_upload=bool(found["uploaded"]))
    return Address(value, _as_path(value)) if may_be_bare and _FILE_NAME.fullmatch(value) else None


def as_uploaded(name: str) -> str:
    """What Label Studio leaves of a file's name."""
    return re.sub(r"[^-\w.]", "", normalize("NFC", name).strip().replace(" ", "_"))


def _as_path(path: str) -> PurePosixPath:
    return PurePosixPath(normalize("NFC", path).replace("\\", "/").lstrip("/"))
