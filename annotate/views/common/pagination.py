from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

PAGE_SIZE = 50


def paginate(request: HttpRequest, rows: QuerySet[Any, Any], total: int | None = None) -> Page[Any]:
    """Give `total` where the running counts know it, since counting reads every row."""
    paginator = Paginator(rows, PAGE_SIZE)
    if total is not None:
        vars(paginator)["count"] = total
    page = paginator.get_page(request.GET.get("page"))
    before, after = page.start_index() - 1, paginator.count - page.end_index()
    # The database walks past every row that it skips, so it starts from the nearer end.
    if after < before:
        page.object_list = list(rows.reverse()[after : paginator.count - before])[::-1]
    return page
