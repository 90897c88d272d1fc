"""Open the installation: start Django, and create or upgrade the database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from annotate.environment import Environment
from extraction.errors import InputError

if TYPE_CHECKING:
    from annotate.models import Project

# Any fixed number will do: it names the PostgreSQL lock that upgrades take.
_UPGRADE_LOCK = 0xC07E70


def open_installation(settings_module: str = "annotate.settings") -> None:
    if Environment.read().database_url.startswith("postgres") and not find_spec("psycopg"):
        raise InputError('PostgreSQL needs an extra. In a clone, run: pip install ".[postgres]"')
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    import django
    from django.db import DatabaseError

    django.setup()
    try:
        _upgrade()
    except DatabaseError as error:
        raise InputError(f"Cannot open the database: {error}".strip()) from None


def open_project(slug: str) -> "Project":
    open_installation()
    from annotate.workflow import projects
    from annotate.workflow.importing import pipeline

    project = projects.named(slug)
    pipeline.catch_up(project)
    return project


def _upgrade() -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    with _one_process_at_a_time():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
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
