"""Write the whole installation to one file, as it stood at one moment, while people work."""

import io
import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.db import file_locks, schema
from annotate.db.transactions import one_moment
from annotate.domain.retention.backups import manifest, rows
from annotate.domain.retention.backups.manifest import Manifest, Table
from annotate.jobs.leases import Watcher
from extraction.errors import InputError

UPGRADE_PREFIX = "before-upgrade-from-"


def save_backup(path: Path, watcher: Watcher | None = None) -> Manifest:
    """The file appears whole or not at all, and only its owner can read it."""
    try:
        _require_free(path)
        with (
            file_locks.backing_up(),
            _replacing(path) as temporary,
            zipfile.ZipFile(
                temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive,
        ):
            return _write(archive, watcher)
    except OSError as error:
        message = _("%(file)s: the backup failed: %(reason)s")
        is_another = error.filename and Path(error.filename).parent != path.resolve().parent
        reason = f"{error.filename}: {error.strerror}" if is_another else error.strerror
        raise InputError(message % {"file": path, "reason": reason}) from None


def upgrade_backups_folder() -> Path:
    return Path(settings.HOME) / "backups"


def save_before_upgrade() -> Path:
    last = schema.latest(schema.applied())[schema.APP]
    path = upgrade_backups_folder() / f"{UPGRADE_PREFIX}{last}.zip"
    with suppress(OSError):
        # If it cannot be made, `save` says why.
        path.parent.mkdir(exist_ok=True)
    save_backup(path)
    return path


def _write(archive: zipfile.ZipFile, watcher: Watcher | None) -> Manifest:
    # An import removes its upload when it ends, so those under way are copied first.
    _add_files(archive, "uploads")
    with one_moment():
        found = Manifest(
            format=manifest.FORMAT,
            version=version("cotejo"),
            created_at=timezone.now(),
            migrations=schema.applied(),
        )
        _add_files(archive, "uploads")
        tables = schema.tables(found.migrations)
        for number, table in enumerate(tables):
            name, count = table._meta.db_table, 0
            if watcher:
                watcher(name, number, len(tables))
            member = archive.open(manifest.member_for(name), "w", force_zip64=True)
            with io.BufferedWriter(member, 1 << 16) as lines:
                for line in rows.read(table):
                    lines.write(line)
                    count += 1
            found.tables[name] = Table(columns=rows.columns(table), rows=count)
    # A file is in place before its row is committed, so every row read above finds its own.
    for folder in manifest.FOLDERS:
        _add_files(archive, folder)
    found.files = len(archive.infolist()) - len(found.tables)
    archive.writestr(manifest.NAME, found.model_dump_json(indent=2))
    return found


def _add_files(archive: zipfile.ZipFile, folder: str) -> None:
    """Those that it does not hold yet. Scans and PDFs are compressed already."""
    there = set(archive.namelist())
    method = zipfile.ZIP_STORED if folder == "originals" else zipfile.ZIP_DEFLATED
    for parent, _folders, names in os.walk(Path(settings.HOME, folder), onerror=_unless_gone):
        for path in (Path(parent, name) for name in sorted(names)):
            member = f"files/{path.relative_to(settings.HOME).as_posix()}"
            if member not in there:
                with suppress(FileNotFoundError):
                    archive.write(path, member, method)


def _unless_gone(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


@contextmanager
def _replacing(path: Path) -> Iterator[io.BufferedRandom]:
    path = path.resolve()
    handle, name = tempfile.mkstemp(prefix=f"{path.name}.", suffix=".partial", dir=path.parent)
    try:
        with os.fdopen(handle, "w+b") as temporary:
            yield temporary
            temporary.flush()
            os.fsync(handle)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def _require_free(path: Path) -> None:
    """An earlier backup may be replaced, but a slip must not replace anything else."""
    copied = (Path(settings.HOME, folder).resolve() for folder in manifest.FOLDERS)
    if any(map(path.resolve().is_relative_to, copied)):
        raise InputError(_("%(file)s is in a folder that a backup copies.") % {"file": path})
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    if path.is_file():
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            if manifest.NAME in archive.namelist():
                return
    raise InputError(_("%(file)s exists, and is not a backup. Name another file.") % {"file": path})
