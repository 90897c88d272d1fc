"""Derive stages, gold, verdicts, agreement and running counts again, from what people stored.

The counts are partial until it ends, so no other process may use the installation meanwhile.
"""

from django.db.models import Q
from django.utils.translation import gettext as _

from annotate.db.chunks import id_chunks
from annotate.db.statistics import TableGrowth
from annotate.db.transactions import write_transaction
from annotate.domain import counts
from annotate.domain.annotation.state import lock_records, refresh
from annotate.domain.locks import lock_documents
from annotate.domain.verdicts import runs
from annotate.domain.verdicts.store import judge_in_runs
from annotate.jobs.leases import Watcher
from annotate.models import (
    AgreementShare,
    AgreementSums,
    Disagreement,
    Document,
    DocumentCount,
    GivenValue,
    GroupTotal,
    Project,
    Rebuild,
    Run,
    Verdict,
    VerdictCount,
    VerdictSum,
    WrongValue,
)

_DERIVED_TABLES = (
    *(DocumentCount, VerdictCount, VerdictSum, GroupTotal, Verdict, WrongValue),
    *(AgreementShare, AgreementSums, GivenValue, Disagreement),
)


def is_pending() -> bool:
    return Rebuild.objects.exists()


def request() -> None:
    """One that was interrupted goes on from where it stopped."""
    if not is_pending():
        Rebuild.objects.create()


def finish(watcher: Watcher | None = None) -> int:
    """Returns the number of documents whose gold changed."""
    # A later release's request outdates whatever an earlier one had rebuilt.
    progress = Rebuild.objects.latest("pk")
    if progress.project_id_reached is None:
        _clear(progress)
    reached = progress.project_id_reached
    waiting = Document.objects.filter(
        Q(project__gt=reached) | Q(project=reached, pk__gt=progress.document_id_reached)
    )
    done, total, growth = 0, waiting.count(), TableGrowth(*_DERIVED_TABLES)
    for project in Project.objects.order_by("pk"):
        for ids in id_chunks(waiting.filter(project=project)):
            with write_transaction():
                progress.golds_changed += _rebuild(project, ids)
                progress.project_id_reached, progress.document_id_reached = project.pk, ids[-1]
                progress.save()
            growth.add(len(ids))
            done += len(ids)
            if watcher:
                watcher(_("Rebuilding"), done, total)
    growth.analyse()
    Rebuild.objects.all().delete()
    return progress.golds_changed


def _clear(progress: Rebuild) -> None:
    with write_transaction():
        for table in _DERIVED_TABLES:
            table.objects.all().delete()
        for run in Run.objects.all():
            run.output_count = runs.outputs(run).count()
            run.spend = counts.spend_of(runs.outputs(run)).to_json()
            run.save(update_fields=["output_count", "spend"])
        progress.project_id_reached = 0
        progress.save()


def _rebuild(project: Project, ids: list[int]) -> int:
    stored = lock_documents(project, ids)
    counts.add_stored_documents(project, stored)
    with lock_records(project, ids) as records:
        refresh(project, *records)
        documents = [record.document for record in records]
        judge_in_runs(project, documents)
    return sum(old.gold_id != new.gold_id for old, new in zip(stored, documents, strict=True))
