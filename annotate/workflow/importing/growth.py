"""Tell PostgreSQL's planner how tables have grown, which its own analysis notices too late.

Until then it takes a new project or batch for a row or so, and reads all of it for each lookup.
"""

from django.db import connection
from django.db.models import Model

# Fewer rows are quick to read by any plan.
_FEW = 1000
_FACTOR = 4


class Growth:
    def __init__(self, *tables: type[Model]) -> None:
        self._tables = tables
        self._rows = self._rows_analysed = 0

    def add(self, rows: int) -> None:
        self._rows += rows
        if self._rows >= _FACTOR * self._rows_analysed:
            self.analyse()

    def analyse(self) -> None:
        """Outside any transaction, which would keep the tables from another import's analysis."""
        if connection.vendor != "postgresql" or self._rows - self._rows_analysed < _FEW:
            return
        self._rows_analysed = self._rows
        with connection.cursor() as cursor:
            for table in self._tables:
                cursor.execute(f"ANALYZE {connection.ops.quote_name(table._meta.db_table)}")
