"""A piece of a file that is not UTF-8, as it reads in each of the usual encodings."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from extraction.encoding import EncodingError, encoding_of
from extraction.errors import InputError, shorten
from extraction.files import folders
from extraction.files.json_files.folder import is_zip_of_files
from extraction.language import N_

USUAL_ENCODINGS = {
    "cp1252": N_("Western European"),
    "mac-roman": N_("Western European, Mac"),
    "cp850": N_("Western European, DOS"),
    "cp1250": N_("Central European"),
    "cp1251": N_("Cyrillic"),
    "cp1253": N_("Greek"),
    "cp1254": N_("Turkish"),
    "cp1255": N_("Hebrew"),
    "cp1256": N_("Arabic"),
    "cp1257": N_("Baltic"),
    "cp874": N_("Thai"),
    "cp932": N_("Japanese"),
    "gb18030": N_("Simplified Chinese"),
    "cp950": N_("Traditional Chinese"),
    "cp949": N_("Korean"),
    "utf-16-le": N_("Unicode"),
    "utf-16-be": N_("Unicode"),
}
_TEXT_FILES = ".txt", ".md", ".markdown", ".json"
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
# Almost any bytes decode as UTF-16, but those of a Parquet file or an image give these.
_CONTROL = re.compile(r"[\x00-\x08]")
_BLOCK = 1 << 16
_BYTES_BEFORE = 20
_CHARACTERS_SHOWN = 70
# A page waits for this, so only so much of a zip is searched.
_MAX_UNZIPPED_BYTES = 50_000_000


def samples(path: Path, name: str) -> dict[str, str]:
    """By each encoding in which that piece is text. Empty for a file that needs no encoding."""
    with suppress(InputError, OSError):
        for file in _files(path, name):
            if _needs_encoding(file):
                return dict(_readings(_piece(file)))
    return {}


def _files(path: Path, name: str) -> Iterator[IO[bytes]]:
    if not is_zip_of_files(path, name):
        with path.open("rb") as file:
            yield file
        return
    left = _MAX_UNZIPPED_BYTES
    with folders.entries(path, ".zip") as entries:
        for entry in entries:
            if entry.suffix in _TEXT_FILES and (left := left - entry.size) >= 0:
                yield io.BytesIO(entry.read())


def _needs_encoding(file: IO[bytes]) -> bool:
    try:
        encoding_of(file, "")
    except EncodingError:
        return True
    return False


def _piece(file: IO[bytes]) -> bytes:
    """From just before the first byte on which encodings differ."""
    file.seek(0)
    for block in iter(partial(file.read, _BLOCK), b""):
        if b"\0" in block:
            return block
        if found := _BEYOND_ASCII.search(block):
            line = block.rfind(b"\n", 0, found.start()) + 1
            return block[max(line, found.start() - _BYTES_BEFORE) :] + file.read(_BLOCK)
    return b""


def _readings(piece: bytes) -> Iterator[tuple[str, str]]:
    for encoding in USUAL_ENCODINGS:
        if encoding.startswith("utf-16") == (b"\0" in piece):
            with suppress(UnicodeError):
                # The piece may end in the middle of a character.
                text = codecs.getincrementaldecoder(encoding)().decode(piece)
                if not (encoding.startswith("utf-16") and _CONTROL.search(text)):
                    yield encoding, shorten(" ".join(text[:1000].split()), _CHARACTERS_SHOWN)
