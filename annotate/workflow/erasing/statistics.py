"""PostgreSQL's planner keeps sample values of each column, and shows them in `pg_stats`."""

from django.apps import apps
from django.db import connection

_CAN_QUOTE = "BinaryField", "CharField", "TextField"


def resample() -> None:
    if connection.vendor != "postgresql":
        return
    quoted = connection.ops.quote_name
    with connection.cursor() as cursor:
        cursor.execute("SELECT tablename, attname FROM pg_stats WHERE schemaname = current_schema")
        sampled = set(cursor.fetchall())
        for model in apps.get_app_config("annotate").get_models():
            table = model._meta.db_table
            stale = [
                f"ALTER {quoted(field.column)} TYPE {field.db_type(connection)}"
                for field in model._meta.fields
                if field.get_internal_type() in _CAN_QUOTE and (table, field.column) in sampled
            ]
            if stale and model._base_manager.exists():
                cursor.execute(f"ANALYZE {quoted(table)}")
            elif stale:
                # ANALYZE leaves an empty table's samples. Restating a column's type drops them.
                cursor.execute(f"ALTER TABLE {quoted(table)} {', '.join(stale)}")
