"""Open text files: as their byte order mark says, in the encoding named, or else as UTF-8."""

import codecs
import io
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
_BOMS = [
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_GZIP = b"\x1f\x8b"
_NOT_TEXT = b"%PDF", b"PK\3\4", b"\x89PNG"


class EncodingError(FaultsError):
    """The file may be text, but not in the encoding that it was read in."""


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
def open_text(path: Path, name: str, given: str | None = None) -> Iterator[TextIO]:
    """A text file whose lines end at `\\n` only."""
    with rereadable(path, name) as found, found.open("rb") as file:
        yield decoded(file, name, given)


def decoded(file: IO[bytes], name: str, given: str | None = None) -> TextIO:
    encoding = encoding_of(file, name, given)
    file.seek(0)
    return io.TextIOWrapper(file, encoding=encoding, newline="\n")


def lines_of(file: TextIO, name: str) -> Iterator[str]:
    max_length = limits.MAX_RECORD_CHARACTERS
    for number, line in enumerate(iter(partial(file.readline, max_length + 1), ""), 1):
        if len(line) > max_length:
            raise limits.record_too_long(name, number)
        yield line


def encoding_of(file: IO[bytes], name: str, given: str | None = None) -> str:
    """The file's encoding, once all of it is known to decode.

    `given` is what the user named. It is None for a kind of file that has no such option.
    """
    file.seek(0)
    start = file.read(4)
    if start.startswith(_GZIP):
        raise FaultsError(Fault(_("is compressed; unpack it first"), name))
    if start in _NOT_TEXT:
        raise FaultsError(Fault(_("is not a text file; save it as UTF-8"), name))
    marked = next((encoding for bom, encoding in _BOMS if start.startswith(bom)), None)
    encoding = marked or _text_encoding(given or "utf-8")
    # A zero byte is valid UTF-8, but no text starts with one.
    line = 1 if encoding == "utf-8" and b"\0" in start else _first_bad_line(file, encoding)
    if marked and line:
        raise FaultsError(Fault(_("has bytes that are not text; save it as UTF-8"), name, line))
    if not encoding.startswith("utf") and _is_utf8_beyond_ascii(file):
        # One option covers all the files of a command, and must not garble the others.
        cause = _(
            "is UTF-8 text, not %(encoding)s. Save the other files as UTF-8 too, or name each "
            "file's encoding (--encoding FILE=NAME)."
        )
        raise EncodingError(Fault(cause % {"encoding": given}, name))
    if line and given is None:
        raise EncodingError(Fault(_("is not UTF-8 text; save it as UTF-8"), name, line))
    if line:
        cause = _(
            "is not %(encoding)s text. Save it as UTF-8, or choose its encoding "
            "(--encoding NAME, such as cp1252 for Western Europe or cp1251 for Cyrillic)."
        )
        raise EncodingError(Fault(cause % {"encoding": given or "UTF-8"}, name, line))
    return encoding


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


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, _BLOCK), b"")


def _first_bad_line(file: IO[bytes], encoding: str) -> int | None:
    line = 1
    try:
        for text in codecs.iterdecode(_blocks(file), encoding):
            line += text.count("\n")
    except UnicodeDecodeError as error:
        return line + error.object.count(b"\n", 0, error.start)
    except UnicodeError:
        return line
    return None


def _is_utf8_beyond_ascii(file: IO[bytes]) -> bool:
    return not all(map(bytes.isascii, _blocks(file))) and not _first_bad_line(file, "utf-8")
