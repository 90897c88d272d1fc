from django.db import connection

# Sets these locks apart from other advisory ones.
_COUNTS = 1


def lock_counts(project_id: int) -> None:
    """Until the transaction ends. Take it after the project and its documents, never before.

    Writers would otherwise each hold a count that the other wants. SQLite has only one writer.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_COUNTS, project_id])
