"""Which migrations the database has, and the tables that a set of them makes."""

from collections.abc import Iterable

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

APP = "annotate"


def applied() -> list[str]:
    recorded = MigrationRecorder(connection).applied_migrations()
    return sorted(name for app, name in recorded if app == APP)


def unknown(migrations: Iterable[str]) -> list[str]:
    """Those that a later version brought."""
    on_disk = MigrationLoader(None).disk_migrations
    known = {*on_disk, *(old for migration in on_disk.values() for old in migration.replaces)}
    return [name for name in migrations if (APP, name) not in known]


def targets(migrations: Iterable[str]) -> list[tuple[str, str]]:
    return [(APP, name) for name in migrations]


def tables(migrations: Iterable[str]) -> list[type[Model]]:
    """As they stood after these migrations, whatever today's models say."""
    apps = MigrationLoader(None).project_state(targets(migrations)).apps
    return list(apps.get_app_config(APP).get_models(include_auto_created=True))


def present_tables() -> list[str]:
    return [name for name in connection.introspection.table_names() if name.startswith(f"{APP}_")]


def holds_data() -> bool:
    """A server that was started and never used has tables, but no person or project."""
    present = {f"{APP}_user", f"{APP}_project"}.intersection(present_tables())
    with connection.cursor() as cursor:
        for name in present:
            cursor.execute(f"SELECT 1 FROM {name} LIMIT 1")
            if cursor.fetchone():
                return True
    return False
