"""Two people can both be wrong, so a share of what they agreed goes to a reviewer."""

import hashlib
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from annotate.db import bulk
from annotate.db.chunks import id_chunks
from annotate.domain.annotation.state import lock_records, refresh
from annotate.jobs import queue
from annotate.jobs.leases import Lease
from annotate.models import Decision, Document, Gold, Job, Membership, Project
from extraction.statistics import Rate


def request(manager: Membership, percent: int) -> Job:
    return queue.enqueue(manager.project, manager, Job.Kind.AUDIT, {"percent": percent})


def draw(lease: Lease) -> None:
    """The draw is stable, so asking again adds to the sample and never replaces it."""
    project = lease.job.project
    population = agreed_documents(project)
    keys = dict(population.values_list("pk", "key"))
    size = -(-len(keys) * lease.job.arguments["percent"] // 100)
    drawn = set(sorted(keys, key=lambda pk: _random_rank(project.slug, keys[pk]))[:size])
    lease.begin(Job.Phase.REFRESHING, len(keys))
    sent = 0
    for ids in id_chunks(population):
        with lock_records(project, drawn.intersection(ids)) as locked:
            # Asked again under the lock: a new version or a correction may have taken its gold.
            still_agreed = set(population.filter(pk__in=ids, is_audited=False).values_list("pk"))
            chosen = [record for record in locked if (record.document.pk,) in still_agreed]
            for record in chosen:
                record.document.is_audited = True
            bulk.update([record.document for record in chosen], ["is_audited"])
            refresh(project, *chosen)
            lease.advance(len(ids))
        sent += len(chosen)
    lease.update(result={"sent": sent})


def _random_rank(slug: str, key: str) -> bytes:
    return hashlib.sha256(f"audit {slug} {key}".encode()).digest()


@dataclass(frozen=True)
class AuditReport:
    agreed: int
    waiting: int
    # Of the audited documents, those whose agreed answer the reviewer changed.
    errors: Rate

    def to_dict(self) -> dict[str, object]:
        figures = self.errors.to_dict()
        return {"wrong": figures["passed"], "of": figures["of"], "interval": figures["interval"]}


def agreed_documents(project: Project) -> QuerySet[Document]:
    """Those that are gold by agreement alone, or were until an audit drew them."""
    by_agreement = Q(gold__source__in=[Gold.Source.AGREED, Gold.Source.SINGLE])
    return project.documents.filter(by_agreement | Q(is_audited=True))


def report(project: Project) -> AuditReport:
    decisions = Decision.objects.filter(author__project=project, overturns_agreement__isnull=False)
    counts = decisions.aggregate(
        all=Count("pk"), wrong=Count("pk", filter=Q(overturns_agreement=True))
    )
    unchecked = project.documents.filter(is_audited=True, gold=None)
    waiting = unchecked.exclude(pk__in=decisions.values("document")).count()
    return AuditReport(
        agreed_documents(project).count(), waiting, Rate(counts["wrong"], counts["all"])
    )
