"""Score a run against a release, or against the gold as it stands."""

from annotate.models import Job, Membership, Release, Run
from annotate.workflow import jobs
from annotate.workflow.importing import pipeline
from annotate.workflow.transactions import lock_project, writing


def pin(manager: Membership, run: Run, release: Release | None) -> Job:
    with writing():
        lock_project(manager.project)
        run.release = release
        run.version = release.version if release else manager.project.version
        run.save(update_fields=["release", "version"])
        # The report waits, as it does after an import, until every verdict has been made again.
        run.batches.update(is_settled=False)
        return jobs.queue(manager.project, manager, Job.Kind.JUDGE, {"run_id": run.pk})


def run(lease: jobs.Lease) -> None:
    pipeline.catch_up(lease.job.project, lease)
    lease.update(result={"run_id": lease.job.arguments["run_id"]})
