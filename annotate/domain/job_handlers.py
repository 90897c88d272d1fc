"""Which feature does each kind of job."""

from annotate.domain.adjudication import audits
from annotate.domain.contracts import versions
from annotate.domain.exports import files, releases
from annotate.domain.imports import pipeline
from annotate.domain.model_runs import execution
from annotate.domain.projects import configuration
from annotate.domain.runs import held_out_split, pins
from annotate.jobs.handlers import Handler
from annotate.models import Job

HANDLERS = {
    Job.Kind.IMPORT: Handler(pipeline.run, pipeline.clean_up, pipeline.discard_left_over),
    Job.Kind.EXPORT: Handler(files.run, files.discard_files),
    Job.Kind.RESEAT: Handler(configuration.reseat),
    Job.Kind.REVISE: Handler(versions.run),
    Job.Kind.AUDIT: Handler(audits.run),
    Job.Kind.HOLD_OUT: Handler(held_out_split.run),
    Job.Kind.RELEASE: Handler(releases.run, releases.discard_unfinished),
    Job.Kind.JUDGE: Handler(pins.run),
    # A run of a model is resumed from its own page.
    Job.Kind.EXTRACT: Handler(execution.run, can_retry=False, has_own_thread=True),
}
