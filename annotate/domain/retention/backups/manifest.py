"""A backup is a zip of this manifest, `tables/NAME.jsonl` and `files/`.

Every later version must read it, so change its shape only by adding to it.
"""

import zipfile
from datetime import datetime
from typing import Self

from pydantic import BaseModel

FORMAT = 1
NAME = "cotejo-backup.json"
# What COTEJO_HOME holds that cannot be made again.
FOLDERS = "uploads", "originals"


class Table(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: int
    version: str
    created_at: datetime
    migrations: list[str]
    tables: dict[str, Table] = {}
    files: int = 0

    @classmethod
    def of(cls, archive: zipfile.ZipFile) -> Self:
        return cls.model_validate_json(archive.read(NAME))

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


def member_for(table_name: str) -> str:
    return f"tables/{table_name}.jsonl"
