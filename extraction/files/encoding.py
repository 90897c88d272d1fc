"""Open text files however they were saved: a BOM, then strict UTF-8, then Windows-1252."""

import codecs
import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO

from extraction.errors import Fault, FaultsError
from extraction.language import _

_BLOCK = 1 << 20
_UNDECODED = re.compile(r"[\udc80-\udcff]")
_NON_ASCII = re.compile(r"[^\x00-\x7f\udc80-\udcff]")
_MARKS = [
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


@contextmanager
def open_text(path: Path, name: str) -> Iterator[TextIO]:
    """A text file that can be rewound, and whose lines end at `\\n` only."""
    try:
        file = _rewindable(path.open("rb"))
    except OSError as error:
        cause = _("cannot be read: %(reason)s") % {"reason": error.strerror}
        raise FaultsError(Fault(cause, name)) from None
    with file:
        yield decoded(file, name)


def decoded(file: IO[bytes], name: str) -> TextIO:
    encoding = _encoding(file, name)
    file.seek(0)
    return io.TextIOWrapper(file, encoding=encoding, newline="\n")


def _rewindable(file: IO[bytes]) -> IO[bytes]:
    if file.seekable():
        return file
    copy = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    with file:
        shutil.copyfileobj(file, copy)
    return copy


def _encoding(file: IO[bytes], name: str) -> str:
    file.seek(0)
    start = file.read(4)
    marked = next((encoding for mark, encoding in _MARKS if start.startswith(mark)), None)
    if not marked and (b"\0" in start or start in (b"%PDF", b"PK\3\4", b"\x89PNG")):
        raise FaultsError(Fault(_("is not a text file; save it as UTF-8"), name))
    line, met_non_ascii = _first_bad_line(file, marked or "utf-8")
    if line is None:
        return marked or "utf-8"
    # Damaged UTF-8 would also pass as Windows-1252, with every accent garbled.
    if not marked and not met_non_ascii and _first_bad_line(file, "cp1252")[0] is None:
        return "cp1252"
    raise FaultsError(Fault(_("has bytes that are not text; save it as UTF-8"), name, line))


def _first_bad_line(file: IO[bytes], encoding: str) -> tuple[int | None, bool]:
    """The first line that does not decode, and whether any non-ASCII text does."""
    file.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    line, bad_line, met_non_ascii = 1, None, False
    while True:
        block = file.read(_BLOCK)
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            return line + block.count(b"\n", 0, error.start), met_non_ascii
        if not text.isascii():
            met_non_ascii = met_non_ascii or bool(_NON_ASCII.search(text))
            if bad_line is None and (bad := _UNDECODED.search(text)):
                bad_line = line + text.count("\n", 0, bad.start())
        line += text.count("\n")
        if not block:
            return bad_line, met_non_ascii
