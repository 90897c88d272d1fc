from django.http import HttpResponse
from ninja import Query

from annotate.api import imports
from annotate.api.routing import Routes
from annotate.api.wire import Request, Slug
from annotate.models import Batch

routes = Routes(tags=["Runs"])


@routes.post("/projects/{slug:project}/outputs", **imports.taking(output='{"city": "Lyon"}'))
def import_outputs(
    request: Request, project: Slug, options: Query[imports.OutputOptions]
) -> HttpResponse:
    """For managers. The job judges them too, and its result has the `run_id`."""
    return imports.start(request, project, Batch.Kind.OUTPUTS, options)
