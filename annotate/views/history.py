from functools import partial

from django.http import FileResponse, HttpResponse

from annotate.domain.history import timeline
from annotate.domain.history.export import export_history
from annotate.forms.history import HistoryFilters, read_position, spell_position
from annotate.models import Role
from annotate.views.common.pages import ProjectRequest, csv_or_jsonl, for_role, page
from annotate.views.common.pagination import PAGE_SIZE


@for_role(Role.MANAGER, "GET")
def event_list(request: ProjectRequest) -> HttpResponse:
    project = request.member.project
    filters = HistoryFilters(request.GET, project)
    after = read_position(request.GET.get("after", ""))
    wanted = timeline.Filter(**filters.wanted)
    found = list(timeline.of_project(project, wanted, after, PAGE_SIZE + 1))
    return page(
        request,
        "history/history.html",
        filters=filters,
        events=found[:PAGE_SIZE],
        is_first=after is None,
        older=spell_position(found[-2].position) if len(found) > PAGE_SIZE else None,
    )


@for_role(Role.MANAGER, "POST")
def export(request: ProjectRequest) -> FileResponse:
    member = request.member
    filters = HistoryFilters(request.GET, member.project)
    wanted = timeline.Filter(**filters.wanted, looks="looks" in request.POST)
    return csv_or_jsonl(request, "history", partial(export_history, member.project, member, wanted))
