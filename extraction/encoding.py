"""Open text files however they were saved: a BOM, then strict UTF-8, then Windows-1252."""

import codecs
import io
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TextIO

from extraction import limits
from extraction.errors import Fault, FaultsError
from extraction.language import _

_BLOCK = 1 << 20
_UNDECODED = re.compile(r"[\udc80-\udcff]")
_NON_ASCII = re.compile(r"[^\x00-\x7f\udc80-\udcff]")
_BOMS = [
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
# Without a byte order mark, UTF-16 shows as a zero byte beside each Latin letter.
_UTF16_WITHOUT_BOM: dict[tuple[bool, ...], str] = {
    (False, True) * 2: "utf-16-le",
    (True, False) * 2: "utf-16-be",
}
_GZIP = b"\x1f\x8b"
_NOT_TEXT = b"%PDF", b"PK\3\4", b"\x89PNG"


@contextmanager
def rereadable(path: Path, name: str) -> Iterator[Path]:
    """The file, or a copy if it is a pipe, so that it can be opened any number of times."""
    with ExitStack() as stack:
        try:
            with path.open("rb") as file:
                if not file.seekable():
                    path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "piped"
                    _copy(file, path)
            size = path.stat().st_size
        except OSError as error:
            cause = _("cannot be read: %(reason)s") % {"reason": error.strerror}
            raise FaultsError(Fault(cause, name)) from None
        if size > limits.MAX_FILE_BYTES:
            cause = _("is larger than %(limit)d GiB; split it into several files")
            raise FaultsError(Fault(cause % {"limit": limits.MAX_FILE_BYTES >> 30}, name))
        yield path


@contextmanager
def open_text(path: Path, name: str) -> Iterator[TextIO]:
    """A text file whose lines end at `\\n` only."""
    with rereadable(path, name) as found, found.open("rb") as file:
        yield decoded(file, name)


def decoded(file: IO[bytes], name: str) -> TextIO:
    encoding = encoding_of(file, name)
    file.seek(0)
    return io.TextIOWrapper(file, encoding=encoding, newline="\n")


def lines_of(file: TextIO, name: str) -> Iterator[str]:
    max_length = limits.MAX_RECORD_CHARACTERS
    for number, line in enumerate(iter(partial(file.readline, max_length + 1), ""), 1):
        if len(line) > max_length:
            raise limits.record_too_long(name, number)
        yield line


def encoding_of(file: IO[bytes], name: str, given: str = "") -> str:
    """An encoding in which the whole file decodes. A byte order mark outranks the one given."""
    file.seek(0)
    start = file.read(4)
    declared = next((encoding for bom, encoding in _BOMS if start.startswith(bom)), None)
    zeros = tuple(byte == 0 for byte in start)
    declared = declared or (_text_encoding(given) if given else _UTF16_WITHOUT_BOM.get(zeros))
    if start.startswith(_GZIP):
        raise FaultsError(Fault(_("is compressed; unpack it first"), name))
    if not declared and (b"\0" in start or start in _NOT_TEXT):
        raise FaultsError(Fault(_("is not a text file; save it as UTF-8"), name))
    line, met_non_ascii = _first_bad_line(file, declared or "utf-8")
    if line is None:
        return declared or "utf-8"
    # Damaged UTF-8 would also pass as Windows-1252, with every accent garbled.
    if not declared and not met_non_ascii and _first_bad_line(file, "cp1252")[0] is None:
        return "cp1252"
    raise FaultsError(Fault(_("has bytes that are not text; save it as UTF-8"), name, line))


def has_surrogate(text: str) -> bool:
    """Whether the text has half a surrogate pair. An undecodable byte is also read as one."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def utf8_safe(text: str) -> str:
    """Replace each half surrogate pair, which cannot be sent or stored as UTF-8."""
    return text.encode("utf-8", "replace").decode()


def _text_encoding(given: str) -> str:
    try:
        # Only codecs for text can encode a string.
        "a".encode(given)
        return codecs.lookup(given).name
    except (LookupError, ValueError):
        cause = _("“%(name)s” is not a known encoding; write one such as utf-8 or cp1251.")
        raise FaultsError(Fault(cause % {"name": given})) from None


def _copy(pipe: IO[bytes], path: Path) -> None:
    with path.open("wb") as copy:
        while copy.tell() <= limits.MAX_FILE_BYTES and (block := pipe.read(_BLOCK)):
            copy.write(block)


def _first_bad_line(file: IO[bytes], encoding: str) -> tuple[int | None, bool]:
    """The first line that does not decode, and whether any non-ASCII text does."""
    file.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    line, bad_line, met_non_ascii = 1, None, False
    while True:
        block = file.read(_BLOCK)
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError as error:
            return line + block.count(b"\n", 0, getattr(error, "start", 0)), met_non_ascii
        if not text.isascii():
            met_non_ascii = met_non_ascii or bool(_NON_ASCII.search(text))
            if bad_line is None and has_surrogate(text) and (bad := _UNDECODED.search(text)):
                bad_line = line + text.count("\n", 0, bad.start())
        line += text.count("\n")
        if not block:
            return bad_line, met_non_ascii
