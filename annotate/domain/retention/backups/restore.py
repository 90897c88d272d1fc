"""Put a backup in place of the installation: all of it, or nothing.

The backup's own migrations make the tables. Upgrading them is the caller's next step.
"""

import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils.translation import gettext as _

from annotate.db import file_locks, schema
from annotate.domain.retention.backups import manifest, rows
from annotate.domain.retention.backups.manifest import Manifest
from annotate.jobs.leases import Watcher
from extraction.errors import InputError

# What reading a zip raises when its bytes, or the JSON in them, are not what was written.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
    *(ValueError, LookupError, TypeError, ValidationError),
)


def restore_backup(
    path: Path, *, overwrite: bool = False, watcher: Watcher | None = None
) -> Manifest:
    home = Path(settings.HOME)
    staged = home / "restoring"
    with file_locks.exclusive_use(
        _("This installation is in use. Stop its servers and workers first.")
    ):
        try:
            with _explained(path), zipfile.ZipFile(path) as archive:
                found = Manifest.of(archive)
                _require_known(found)
                if not overwrite:
                    _require_empty(home)
                shutil.rmtree(staged, ignore_errors=True)
                _unpack_files(archive, found, staged)
                _replace_tables(archive, found, watcher)
            _swap_files(home, staged)
            _unfinished().unlink()
        finally:
            shutil.rmtree(staged, ignore_errors=True)
    return found


def require_finished() -> None:
    """The tables would lead to files that are missing, or are another document's."""
    if _unfinished().exists():
        raise InputError(_("A restore stopped midway. Run it again, with --overwrite."))


def _unfinished() -> Path:
    return Path(settings.HOME, "restore-unfinished")


def _replace_tables(archive: zipfile.ZipFile, found: Manifest, watcher: Watcher | None) -> None:
    was_whole = not _unfinished().exists()
    try:
        # SQLite changes tables in a transaction only if its checks were put off before it.
        with connection.constraint_checks_disabled(), transaction.atomic():
            _drop_tables()
            _load_tables(archive, found, watcher)
            _unfinished().touch()
    except DatabaseError:
        # The commit itself was refused, as on a full disk.
        if was_whole:
            _unfinished().unlink(missing_ok=True)
        raise


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        reason = error.strerror or str(error)
    except DatabaseError as error:
        # PostgreSQL's further lines quote the row.
        reason = _("the database says: %(error)s") % {"error": str(error).split("\n")[0]}
    except _DAMAGE:
        reason = _("it is damaged, or is not a Cotejo backup")
    else:
        return
    message = _("%(file)s was not restored, and nothing was changed: %(reason)s")
    raise InputError(message % {"file": path, "reason": reason})


def _require_known(found: Manifest) -> None:
    later = schema.unknown(found.migrations)
    if later and (library := schema.maker_of(later[0])) != "Cotejo":
        message = _("This backup needs a newer %(library)s. Upgrade that, then restore it.")
        raise InputError(message % {"library": library})
    if found.format > manifest.FORMAT or later:
        message = _("This backup is from a newer Cotejo (%(version)s). Upgrade, then restore it.")
        raise InputError(message % {"version": found.version})


def _require_empty(home: Path) -> None:
    has_files = any(any((home / folder).glob("*")) for folder in manifest.FOLDERS)
    if schema.holds_data() or has_files:
        raise InputError(
            _(
                "This installation holds data. Restore into an empty COTEJO_HOME and database, or "
                "pass --overwrite to replace all of it."
            )
        )


def _unpack_files(archive: zipfile.ZipFile, found: Manifest, staged: Path) -> None:
    files = [m for m in archive.infolist() if m.filename.startswith("files/") and not m.is_dir()]
    if len(files) != found.files:
        raise ValueError("Files are missing")
    for member in files:
        parts = PurePosixPath(member.filename).parts
        if parts[1] not in manifest.FOLDERS or ".." in parts:
            raise ValueError("A file is out of place")
        archive.extract(member, staged)


def _drop_tables() -> None:
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    recorder = MigrationRecorder(connection)
    with connection.cursor() as cursor:
        for name in schema.present_tables():
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(name)}{cascade}")
        # A session names its person by number, which may be someone else's in the backup.
        if "django_session" in connection.introspection.table_names():
            cursor.execute("DELETE FROM django_session")
    if recorder.has_table():
        recorder.migration_qs.filter(app__in=schema.APPS).delete()


def _load_tables(archive: zipfile.ZipFile, found: Manifest, watcher: Watcher | None) -> None:
    schema.migrate_to(found.migrations)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            # Django has a foreign key that it adds checked at once, until the transaction ends.
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")
    tables = schema.tables(found.migrations)
    expected = {table._meta.db_table: rows.columns(table) for table in tables}
    if expected != {name: table.columns for name, table in found.tables.items()}:
        raise InputError(_("This backup's tables are not those that its migrations make."))
    for number, table in enumerate(tables):
        name = table._meta.db_table
        if watcher:
            watcher(name, number, len(tables))
        with connection.cursor() as cursor:
            # A migration may have added rows, which the backup has too.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(name)}")
        with archive.open(manifest.member_for(name)) as member:
            lines = io.BufferedReader(member, 1 << 16)  # type: ignore[type-var]
            if rows.load(table, lines) != found.tables[name].rows:
                raise ValueError("Rows are missing")
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
        # Until it has statistics, PostgreSQL plans for empty tables.
        for name in expected if connection.vendor == "postgresql" else ():
            cursor.execute(f"ANALYZE {connection.ops.quote_name(name)}")


def _swap_files(home: Path, staged: Path) -> None:
    """The folders themselves stay, since one may be a link or a mounted volume."""
    try:
        # An export is named after its job's number, which is another job's now.
        for folder in (*manifest.FOLDERS, "exports"):
            for old in (home / folder).glob("*"):
                with suppress(FileNotFoundError):
                    shutil.rmtree(old) if old.is_dir() and not old.is_symlink() else old.unlink()
            for new in (staged / "files" / folder).glob("*"):
                (home / folder).mkdir(exist_ok=True)
                shutil.move(new, home / folder / new.name)
    except OSError as error:
        message = _(
            "The database was restored, but not its files: %(reason)s. Fix that, then restore "
            "again with --overwrite."
        )
        raise InputError(message % {"reason": error}) from None
