"""Open the installation: start Django, and create or upgrade the database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from annotate.commands.common import terminal
from annotate.runtime.environment import Environment
from extraction.errors import InputError

if TYPE_CHECKING:
    from annotate.models import Project

# Any fixed number will do: it names the PostgreSQL lock that upgrades take.
_UPGRADE_LOCK = 0xC07E70


def open_installation(settings_module: str = "annotate.settings", *, backs_up: bool = True) -> None:
    start_django(settings_module)
    use_home()
    with database_errors():
        _upgrade(backs_up)


def use_home() -> None:
    from annotate.db import file_locks
    from annotate.domain.retention.backups import restore

    file_locks.use_installation()
    restore.require_finished()


def start_django(settings_module: str = "annotate.settings") -> None:
    if Environment.read().database_url.startswith("postgres") and not find_spec("psycopg"):
        raise InputError('PostgreSQL needs an extra. In a clone, run: pip install ".[postgres]"')
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    import django

    django.setup()


@contextmanager
def database_errors() -> Iterator[None]:
    from django.db import DatabaseError

    try:
        yield
    except DatabaseError as error:
        raise InputError("Cannot open the database: " + " ".join(str(error).split())) from None


def refuse_newer_database() -> None:
    from annotate.db import schema

    if later := schema.unknown(schema.applied()):
        raise InputError(
            f"A newer Cotejo has upgraded this database (migration {later[-1]}), so this one would "
            "damage it. Install the newer version, or restore a backup from before the upgrade."
        )


def require_own_home(*, is_restored: bool = False) -> None:
    """With another folder, a backup would lack PostgreSQL's files, and an erasure leave them."""
    from django.conf import settings
    from django.db import connection

    from annotate.db import schema

    marker = settings.HOME / "uses-postgresql"
    if connection.vendor != "postgresql" or marker.exists():
        return
    if not is_restored and schema.holds_data():
        raise InputError(
            f"COTEJO_HOME ({settings.HOME}) is not the folder that holds this database's files. "
            f"If that folder is lost, restore a backup, or create the empty file {marker}."
        )
    marker.touch()


def open_project(slug: str, *, to_change: bool = False) -> "Project":
    open_installation()
    from annotate.domain.derived.pending import finish_pending
    from annotate.domain.projects import archive
    from annotate.domain.projects.configuration import project_named

    project = project_named(slug)
    if to_change:
        archive.require_open(project)
    finish_pending(project)
    return project


def _upgrade(backs_up: bool) -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from annotate.db import schema
    from annotate.domain.retention.backups.backup import save_before_upgrade

    with _one_process_at_a_time():
        refuse_newer_database()
        require_own_home()
        if not schema.applied():
            schema.create(schema.known())
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if backs_up and connection.vendor == "sqlite" and schema.holds_data():
                terminal.note("Upgrading the database, after a backup.")
                terminal.note(f"Saved {save_before_upgrade()}.")
            call_command("migrate", verbosity=0, interactive=False)


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    """`serve` and `worker` are often started together on a new database."""
    from django.conf import settings
    from django.core.files import locks
    from django.db import connection

    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_UPGRADE_LOCK])
        try:
            yield
        finally:
            connection.close()
    else:
        with (settings.HOME / "upgrade.lock").open("w") as file:
            locks.lock(file, locks.LOCK_EX)
            yield
