"""Column types that Django lacks."""

from django.db import models

from extraction import jsontext
from extraction.jsontext import Json


class JsonText(models.Field):  # type: ignore[type-arg]
    """JSON kept as text: PostgreSQL's jsonb would reorder keys and refuse a NUL in a value."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_context: object) -> Json:
        return None if value is None else jsontext.loads_own(value)

    def get_prep_value(self, value: Json) -> str:
        return jsontext.dumps(value)
