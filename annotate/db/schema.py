"""Which migrations the database has, and the tables that a set of them makes."""

from collections.abc import Iterable

from django.apps import apps as global_apps
from django.db import connection
from django.db.migrations import RunPython, RunSQL, SeparateDatabaseAndState
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

APP = "annotate"
# The apps whose tables hold what users stored. The others are allauth's.
APPS = APP, "account", "mfa", "socialaccount"


def applied() -> list[str]:
    return _names(MigrationRecorder(connection).applied_migrations())


def known() -> list[str]:
    return _names(MigrationLoader(None).disk_migrations)


def unknown(migrations: Iterable[str]) -> list[str]:
    """Those that a later version brought."""
    return sorted(set(migrations) - set(known()))


def maker_of(migration: str) -> str:
    return "django-allauth" if "." in migration else "Cotejo"


def latest(migrations: Iterable[str]) -> dict[str, str]:
    """The last one of each app."""
    parts = (migration.rpartition(".") for migration in sorted(migrations))
    return {app or APP: name for app, _dot, name in parts}


def tables(migrations: Iterable[str]) -> list[type[Model]]:
    """As they stood after these migrations, whatever today's models say."""
    state = MigrationLoader(None).project_state(list(latest(migrations).items()))
    found = state.apps.get_models(include_auto_created=True)
    return [table for table in found if table._meta.app_label in APPS]


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate_to(migrations: Iterable[str]) -> None:
    """Run these migrations, and no later ones."""
    MigrationExecutor(connection).migrate(list(latest(migrations).items()))


def create_if_empty() -> bool:
    """Today's tables at once, in a tenth of the time and without the memory that migrating takes.

    Not if a migration has a step that the models do not show, unless it is marked `elidable`.
    """
    migrations = MigrationLoader(None).disk_migrations
    steps = (step for (app, _name), m in migrations.items() if app == APP for step in m.operations)
    by_hand = RunPython, RunSQL, SeparateDatabaseAndState
    if any(isinstance(step, by_hand) and not step.elidable for step in steps):
        return False
    if connection.introspection.table_names():
        return False
    recorder = MigrationRecorder(connection)
    with connection.schema_editor() as editor:
        editor.create_model(recorder.Migration)
        for model in global_apps.get_models():
            editor.create_model(model)
        recorder.migration_qs.bulk_create(
            recorder.Migration(app=app, name=name) for app, name in migrations
        )
    return True


def present_tables() -> list[str]:
    """allauth's go by their whole names, since another program may have an `account_` table."""
    others = {m._meta.db_table for m in global_apps.get_models() if m._meta.app_label in APPS}
    present = connection.introspection.table_names()
    return [name for name in present if name.startswith(f"{APP}_") or name in others]


def holds_data() -> bool:
    """A server that was started and never used has tables, but no person or project."""
    present = {f"{APP}_user", f"{APP}_project"}.intersection(present_tables())
    with connection.cursor() as cursor:
        for name in present:
            cursor.execute(f"SELECT 1 FROM {name} LIMIT 1")
            if cursor.fetchone():
                return True
    return False


def _names(migrations: Iterable[tuple[str, str]]) -> list[str]:
    """As a backup lists them: Cotejo's own go without their app."""
    ours = (f"{app}.{name}" for app, name in migrations if app in APPS)
    return sorted(name.removeprefix(f"{APP}.") for name in ours)
