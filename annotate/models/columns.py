"""Column types that Django lacks."""

from typing import TYPE_CHECKING, Any

from django.db import models

from extraction import jsontext
from extraction.jsontext import Json

if TYPE_CHECKING:
    _Field = models.Field[Any, Any]
else:
    _Field = models.Field


class JsonText(_Field):
    """JSON kept as text: PostgreSQL's jsonb would reorder keys and refuse a NUL in a value."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_context: object) -> Json:
        return None if value is None else jsontext.loads(value)

    def get_prep_value(self, value: Json) -> str:
        return jsontext.dumps(value)
