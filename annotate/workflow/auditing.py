"""Two people can both be wrong, so a share of what they agreed goes to a reviewer."""

import hashlib

from annotate.models import Job, Membership
from annotate.reports.people import agreed_documents
from annotate.reports.records import id_chunks
from annotate.workflow import inserting, jobs
from annotate.workflow.settling import settle
from annotate.workflow.transactions import editing_many


def request(manager: Membership, percent: int) -> Job:
    return jobs.queue(manager.project, manager, Job.Kind.AUDIT, {"percent": percent})


def run(lease: jobs.Lease) -> None:
    """The draw is stable, so asking again adds to the sample and never replaces it."""
    project = lease.job.project
    population = agreed_documents(project)
    keys = dict(population.values_list("pk", "key"))
    size = -(-len(keys) * lease.job.arguments["percent"] // 100)
    drawn = set(sorted(keys, key=lambda pk: _lot(project.slug, keys[pk]))[:size])
    lease.begin(Job.Phase.SETTLING, len(keys))
    sent = 0
    for ids in id_chunks(population):
        with editing_many(project, drawn.intersection(ids)) as locked:
            # Asked again under the lock: a new version or a correction may have taken its gold.
            still_agreed = set(population.filter(pk__in=ids, is_audited=False).values_list("pk"))
            chosen = [record for record in locked if (record.document.pk,) in still_agreed]
            for record in chosen:
                record.document.is_audited = True
            inserting.update([record.document for record in chosen], ["is_audited"])
            settle(project, *chosen)
            lease.advance(len(ids))
        sent += len(chosen)
    lease.update(result={"sent": sent})


def _lot(slug: str, key: str) -> bytes:
    return hashlib.sha256(f"audit {slug} {key}".encode()).digest()
