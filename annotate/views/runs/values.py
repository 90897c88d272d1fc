from django.http import HttpResponse

from annotate.domain import access
from annotate.domain.runs import run_exports, verdict_export, wrong_values
from annotate.domain.verdicts import runs
from annotate.forms.runs import ValueFilters
from annotate.models import Role
from annotate.views.common.pages import ProjectRequest, for_role, page, started, wants_csv
from annotate.views.common.pagination import paginate

# Documents in a field of the report's tree.
_MAX_IN_THE_TREE = 5


@for_role(Role.REVIEWER, "GET")
def value_list(request: ProjectRequest, run_id: int) -> HttpResponse:
    member, run = request.member, access.run(request.member, run_id)
    is_in_tree = "HX-Request" in request.headers
    if not is_in_tree and runs.is_being_judged(run):
        return page(request, "runs/being_judged.html", run=run)
    filters = ValueFilters(request.GET, run)
    found = access.visible_verdicts(member, run, wrong_values.verdicts(run, **filters.wanted))
    total = wrong_values.count_verdicts(run, found, **filters.wanted)
    rows = paginate(request, found.values_list("pk", flat=True), total)
    ids = list(rows)[: _MAX_IN_THE_TREE if is_in_tree else None]
    field = filters.wanted.get("wrong", "")
    documents = [
        wrong_values.shown(verdict, field)
        for verdict in verdict_export.opened(member, run, run.verdicts.filter(pk__in=ids))
    ]
    template = "runs/value_table.html" if is_in_tree else "runs/values.html"
    return page(request, template, run=run, filters=filters, page=rows, documents=documents)


@for_role(Role.REVIEWER, "POST")
def export(request: ProjectRequest, run_id: int) -> HttpResponse:
    member, run = request.member, access.run(request.member, run_id)
    kind, filters = run_exports.Kind.VALUES, ValueFilters(request.GET, run).wanted
    return started(run_exports.request(member, run, kind, filters, as_csv=wants_csv(request)))
