"""Cursor pages. A page costs the same wherever it is, and new rows never shift the later ones."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from pydantic import BaseModel, Field, create_model

from annotate.db.chunks import CHUNK_SIZE

_Row = TypeVar("_Row", bound=Model)


class PageQuery(BaseModel):
    # Reading answers locks their documents, so a page is no larger than any other such chunk.
    limit: int = Field(CHUNK_SIZE, ge=1, le=CHUNK_SIZE)
    cursor: str = Field(
        "", pattern=r"^[0-9]{0,18}$", description="The `next_cursor` of the page before."
    )

    def cut(self, rows: QuerySet[_Row, Any], column: str = "pk") -> tuple[list[_Row], str | None]:
        later = rows.filter(**{f"{column}__gt": int(self.cursor or 0)}).order_by(column)
        found = list(later[: self.limit + 1])
        shown = found[: self.limit]
        return shown, str(getattr(shown[-1], column)) if len(found) > self.limit else None

    def page(self, rows: QuerySet[_Row], show: Callable[[_Row], object]) -> dict[str, object]:
        shown, following = self.cut(rows)
        return {"items": [show(row) for row in shown], "next_cursor": following}


class Page(BaseModel):
    items: Sequence[Any]
    next_cursor: str | None = Field(description="Null on the last page, and only there.")


def page_of(item: Any) -> type[Page]:
    return create_model(f"{item.__name__}Page", __base__=Page, items=(list[item], ...))
