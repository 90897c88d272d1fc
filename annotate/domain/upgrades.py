"""Create or upgrade the database before a process starts to use the installation."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import connection

from annotate.db import file_locks, schema
from annotate.domain.derived import rebuild
from annotate.domain.retention.backups import restore
from annotate.domain.retention.backups.backup import save_before_upgrade
from annotate.domain.retention.backups.manifest import Manifest
from annotate.jobs.leases import Watcher
from extraction.errors import InputError

_IN_USE = (
    "Cannot %s while another Cotejo process is using this installation. Stop its servers and "
    "workers, then try again. Nothing was changed."
)

Progress = Callable[[], AbstractContextManager[Watcher]]


def upgrade(
    say: Callable[[str], None],
    progress: Progress,
    *,
    backs_up: bool = True,
    rebuilds: bool = False,
) -> None:
    """Afterwards this process counts as using the installation, until it ends."""
    with _one_process_at_a_time():
        with file_locks.shared_use():
            require_usable()
            needs_migrating = schema.is_behind()
            has_work = needs_migrating or rebuilds or rebuild.is_pending()
        if has_work:
            # An older process would write to tables and counts that it no longer understands.
            with file_locks.exclusive_use(_IN_USE % ("upgrade" if needs_migrating else "rebuild")):
                if needs_migrating:
                    _migrate(say, backs_up)
                if rebuilds:
                    rebuild.request()
                if rebuild.is_pending():
                    _rebuild(say, progress)
        file_locks.use_installation()


def restore_from(path: Path, watcher: Watcher, *, overwrite: bool) -> Manifest:
    """No process is then between checking the installation and starting to use it."""
    with _one_process_at_a_time():
        restored = restore.restore_backup(path, overwrite=overwrite, watcher=watcher)
        require_own_home(is_restored=True)
    return restored


def require_usable() -> None:
    restore.require_finished()
    if later := schema.unknown(schema.applied()):
        raise InputError(
            f"A newer {schema.maker_of(later[0])} has upgraded this database (migration "
            f"{later[0]}), so this one would damage it. Install the newer version, or restore a "
            "backup from before the upgrade."
        )
    require_own_home()


def require_own_home(*, is_restored: bool = False) -> None:
    """With another folder, a backup would lack PostgreSQL's files, and an erasure leave them."""
    marker = settings.HOME / "uses-postgresql"
    if connection.vendor != "postgresql" or marker.exists():
        return
    if not is_restored and schema.holds_data():
        raise InputError(
            f"COTEJO_HOME ({settings.HOME}) is not the folder that holds this database's files. "
            f"If that folder is lost, restore a backup, or create the empty file {marker}."
        )
    marker.touch()


def _migrate(say: Callable[[str], None], backs_up: bool) -> None:
    if schema.create_if_empty():
        return
    # After a restore, only Django's own tables may be missing.
    if schema.holds_data() and schema.applied() != schema.known():
        say("Upgrading the database. Older versions of Cotejo will no longer open it.")
        if backs_up and connection.vendor == "sqlite":
            say(f"Saved a backup first: {save_before_upgrade()}")
    call_command("migrate", verbosity=0, interactive=False)


def _rebuild(say: Callable[[str], None], progress: Progress) -> None:
    has_data = schema.holds_data()
    if has_data:
        say("Rebuilding verdicts, agreement and counts. If it is stopped, it resumes next time.")
    with progress() as watcher:
        changed = rebuild.finish(watcher)
    if has_data:
        say(f"Rebuilt. Documents that gained, lost or changed their gold: {changed:,}.")


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    """`serve` and `worker` are often started together, and the second must wait, not refuse."""
    with file_locks.open_lock_file("upgrade") as file:
        locks.lock(file, locks.LOCK_EX)
        yield
