"""Filters that any page may need, whichever view made it."""

from django import template
from django.utils.safestring import SafeString, mark_safe

from annotate.domain.contracts import examples
from annotate.jobs import workers
from annotate.models import Job

register = template.Library()
register.filter("examples", examples.for_guidelines)


@register.filter
def current(route: str, routes: str) -> SafeString:
    """The attribute that marks a link as the section being shown."""
    return mark_safe('aria-current="page"' if route in routes.split() else "")


@register.filter
def lacks_a_worker(job: Job) -> bool:
    return (job.state == Job.State.QUEUED or job.is_stalled) and workers.are_missing()
