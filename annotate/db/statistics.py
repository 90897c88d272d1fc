"""Keep the statistics of PostgreSQL's planner up to date."""

from collections.abc import Collection, Mapping

from django.apps import apps
from django.db import connection
from django.db.models import Model

_LONG = "BinaryField", "TextField"
_CAN_QUOTE = "CharField", *_LONG

# Fewer rows are quick to read by any plan.
_FEW = 1000
_FACTOR = 4


class TableGrowth:
    """Analyses tables as they grow, which PostgreSQL itself does too late.

    Until then it takes a new project or batch for a row or so, and reads all of it for each lookup.
    """

    def __init__(
        self, *tables: type[Model], changed: Mapping[type[Model], Collection[str]] | None = None
    ) -> None:
        """`changed` has the tables that gain no rows, with the columns that change in them."""
        # Sorting samples of long texts would take most of the time, and no plan needs it.
        self._columns = {
            table._meta.db_table: [
                str(field.column)
                for field in table._meta.fields
                if field.get_internal_type() not in _LONG and (not only or field.attname in only)
            ]
            for table, only in {**dict.fromkeys(tables), **(changed or {})}.items()
        }
        self._rows = self._rows_analysed = 0

    def add(self, rows: int) -> None:
        self._rows += rows
        if self._rows >= _FACTOR * self._rows_analysed:
            self.analyse()

    def analyse(self) -> None:
        """Outside any transaction, which would keep the tables from another import's analysis."""
        # Figures that are off by less than half lead to the same plans.
        is_worthwhile = self._rows - self._rows_analysed >= max(_FEW, self._rows_analysed)
        if connection.vendor != "postgresql" or not is_worthwhile:
            return
        self._rows_analysed = self._rows
        quoted = connection.ops.quote_name
        with connection.cursor() as cursor:
            for table, columns in self._columns.items():
                cursor.execute(f"ANALYZE {quoted(table)} ({', '.join(map(quoted, columns))})")


def resample() -> None:
    """The planner keeps sample values of each column, which may quote deleted rows."""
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
