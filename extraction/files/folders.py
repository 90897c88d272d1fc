"""The files of a folder or a zip, under the same names either way."""

import hashlib
import lzma
import os
import re
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from extraction.errors import shorten
from extraction.files import limits
from extraction.language import _

# RuntimeError covers a password, an unknown compression and too deep a recursion.
ZIP_ERRORS = zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError

_BLOCK = 1 << 20
_MAX_NAMED = 10
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800
_UNICODE_PATH = 0x7075
# What operating systems and Word leave in folders.
_SYSTEM_FILES = re.compile(r"\.(?!\.?$).*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    # With `/` between folders. It is untrusted, so never use it as a path to write to.
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def id(self) -> str:
        return self.name.removesuffix(PurePosixPath(self.name).suffix)

    def copy_to(self, target: Path) -> str:
        """Returns the content's SHA-256."""
        limits.check_size(self.size)
        digest = hashlib.sha256()
        with target.open("wb") as copy:
            for block in self._blocks():
                limits.check_size(copy.tell() + len(block))
                digest.update(block)
                copy.write(block)
            if not copy.tell():
                raise limits.UnreadableError(_("is empty"))
        return digest.hexdigest()

    def read(self) -> bytes:
        limits.check_size(self.size)
        return b"".join(self._blocks())

    def _blocks(self) -> Iterator[bytes]:
        with _reading(), self.open() as file:
            yield from iter(partial(file.read, _BLOCK), b"")


@contextmanager
def entries(path: Path, name: str) -> Iterator[list[Entry]]:
    """In the order that a person would count them: 2 before 10."""
    if not path.is_dir() and name.lower().endswith(".zip"):
        with _reading():
            archive = zipfile.ZipFile(path)
        with archive:
            yield sorted(_in_zip(archive), key=_natural_order)
        return
    with _reading():
        found = _in_folder(path) if path.is_dir() else [_file(path, Path(name).name)]
    yield sorted(found, key=_natural_order)


def first_names(names: list[str]) -> str:
    rest = [f"… (+{len(names) - _MAX_NAMED})"] * (len(names) > _MAX_NAMED)
    return ", ".join([*map(shorten, names[:_MAX_NAMED]), *rest])


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except limits.UnreadableError:
        raise
    except ZIP_ERRORS:
        raise limits.broken() from None
    except OSError as error:
        cause = _("cannot be read: %(reason)s") % {"reason": error.strerror or error}
        raise limits.UnreadableError(cause) from None


def _file(path: Path, name: str) -> Entry:
    size = path.stat().st_size if path.exists() else 0
    return Entry(_normalised_name(name), size, lambda: path.open("rb"))


def _in_folder(root: Path) -> list[Entry]:
    def refuse(error: OSError) -> None:
        raise OSError(error.errno, f"{error.strerror} ({_normalised_name(error.filename)})")

    found = []
    for folder, subfolders, names in os.walk(root, onerror=refuse):
        subfolders[:] = [name for name in subfolders if not _SYSTEM_FILES.fullmatch(name)]
        for path in (Path(folder, name) for name in names if not _SYSTEM_FILES.fullmatch(name)):
            # A pipe would be waited on for ever. A link to nothing is kept, so that it is named.
            if path.is_file() or not path.exists():
                found.append(_file(path, path.relative_to(root).as_posix()))
        limits.check_files(len(found))
    return found


def _in_zip(archive: zipfile.ZipFile) -> list[Entry]:
    named = [(_name_in_zip(member), member) for member in archive.infolist()]
    members = [
        (PurePosixPath(name.lstrip("/")).parts, member)
        for name, member in named
        if name.strip("./") and not name.endswith("/")
        if not any(map(_SYSTEM_FILES.fullmatch, name.split("/")))
    ]
    limits.check_files(len(members))
    limits.check_unpacked(sum(m.file_size for _parts, m in members), limits.MAX_UNPACKED_BYTES)
    if any(member.flag_bits & _ENCRYPTED_FLAG for _parts, member in members):
        raise limits.encrypted()
    # Zipping a folder puts its name before every file's.
    tops = {parts[0] if len(parts) > 1 else None for parts, _member in members}
    start = int(len(tops) == 1 and None not in tops)
    return [
        Entry("/".join(parts[start:]), member.file_size, partial(archive.open, member))
        for parts, member in members
    ]


def _name_in_zip(member: zipfile.ZipInfo) -> str:
    # Not `filename`, which follows the Unicode Path field only from Python 3.12 on.
    name = member.orig_filename
    if not member.flag_bits & _UTF8_FLAG:
        written = name.encode("cp437")
        # macOS writes UTF-8 without saying so.
        with suppress(UnicodeError):
            name = (_unicode_path(member.extra, written) or written).decode()
    return _normalised_name(name.replace("\\", "/"))


def _unicode_path(extra: bytes, written: bytes) -> bytes:
    """The UTF-8 name that WinRAR and Info-ZIP put beside the one in the computer's code page."""
    # Its version, and a checksum that fails if another program has since renamed the file.
    start = b"\1" + zlib.crc32(written).to_bytes(4, "little")
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        content, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and content.startswith(start):
            return content.removeprefix(start)
    return b""


def _normalised_name(name: str) -> str:
    """macOS stores an accent apart from its letter, and the id must match one that was typed."""
    return unicodedata.normalize("NFC", re.sub(r"[\x00-\x1f\ud800-\udfff]", "\ufffd", name))


def _natural_order(entry: Entry) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), entry.name.casefold()), entry.name
