from django import template

from annotate.jobs import workers
from annotate.models import Job

register = template.Library()


@register.filter
def lacks_a_worker(job: Job) -> bool:
    return (job.state == Job.State.QUEUED or job.is_stalled) and workers.are_missing()
