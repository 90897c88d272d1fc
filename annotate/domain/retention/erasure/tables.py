"""Every row that is about a document, and every other row that can quote it."""

from collections.abc import Sequence
from pathlib import PurePath

from django.db.models import Count, Q, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from annotate.domain import counts
from annotate.domain.agreement import sums
from annotate.domain.imports.requests import ImportRequest
from annotate.models import (
    Answer,
    Decision,
    Document,
    Example,
    Gold,
    Job,
    Original,
    Output,
    Plan,
    Project,
    Reference,
    Review,
    Step,
    Variant,
    Verdict,
)

# In place of an id or a file's name.
_ERASED = "…"


def delete(project: Project, documents: Sequence[Document]) -> None:
    """Rows that protect others go first. The documents then take the rest along."""
    own = Q(document__in=documents)
    keys = [document.key for document in documents]
    keys += Variant.objects.filter(own).values_list("key", flat=True)
    Example.objects.filter(gold__document__in=documents).delete()
    outputs = Output.with_unpublished.filter(batch__in=list(project.batches.all()), key__in=keys)
    _uncount(project, documents, outputs)
    Verdict.objects.filter(own).delete()
    Variant.objects.filter(own).delete()
    for table in Review, Gold, Decision, Reference, Answer:
        table._base_manager.filter(own).update(predecessor=None)
        table._base_manager.filter(own).delete()
    outputs.delete()
    Document.with_unpublished.filter(pk__in=[document.pk for document in documents]).delete()


def _uncount(project: Project, documents: Sequence[Document], outputs: QuerySet[Output]) -> None:
    counts.remove_documents(project, documents)
    sums.remove(project, documents)
    counts.replace_verdicts(project.pk, Verdict.objects.filter(document__in=documents), [])
    published = outputs.filter(batch__is_published=True)
    for run_id, count in published.values_list("batch__run").annotate(Count("pk")):
        counts.add_outputs(run_id, -count, counts.spend_of(published.filter(batch__run=run_id)))


def scrub(project: Project, documents: Sequence[Document]) -> None:
    """Call before `delete`."""
    keys = {document.key for document in documents}
    golds = set(Gold.objects.filter(document__in=documents).values_list("pk", flat=True))
    for plan in Plan.objects.filter(run__project=project):
        _scrub_plan(plan, keys, golds)
        _keep_charge(plan, documents)
    names = Original.objects.filter(document__in=documents).values_list("name", flat=True)
    stems = keys | {PurePath(name).stem for name in names}
    for job in project.jobs.filter(kind__in=[Job.Kind.IMPORT, Job.Kind.EXTRACT]):
        if job.kind == Job.Kind.IMPORT:
            _scrub_import(job, stems)
        elif "detail" in job.result:
            # A model server's own words, which can repeat the request.
            job.result["detail"] = ""
        job.save(update_fields=["arguments", "result"])


def _scrub_plan(plan: Plan, keys: set[str], golds: set[int]) -> None:
    if plan.coverage.get("document") in keys:
        plan.coverage["document"] = _ERASED
    if golds.intersection(plan.examples):
        plan.examples = [gold for gold in plan.examples if gold not in golds]
        _scrub_examples(plan, keys)
    plan.save(update_fields=["coverage", "examples"])


def _keep_charge(plan: Plan, documents: Sequence[Document]) -> None:
    spent_in, spent_out = Step.charge_of(plan.run.steps.filter(trial__document__in=documents))
    plan.erased_input += spent_in
    plan.erased_output += spent_out
    plan.save(update_fields=["erased_input", "erased_output"])


def _scrub_examples(plan: Plan, keys: set[str]) -> None:
    """Other documents' journals name the examples that their prompts held."""
    requests, last = plan.run.steps.filter(is_request=True).order_by("pk"), 0
    while steps := list(requests.filter(pk__gt=last).only("stored", "run")[:500]):
        last = steps[-1].pk
        naming = [s for s in steps if keys.intersection(s.stored["sent"].get("examples", ()))]
        for sent in (step.stored["sent"] for step in naming):
            sent["examples"] = [_ERASED if key in keys else key for key in sent["examples"]]
        Step.objects.bulk_update(naming, ["stored"])


def _scrub_import(job: Job, stems: set[str]) -> None:
    """A fault quotes its line without saying whose it is, so all of them go."""
    request = ImportRequest.model_validate(job.arguments)
    if {request.file_name, PurePath(request.file_name).stem} & stems:
        job.arguments |= {"file_name": _ERASED, "path": "uploads/erased"}
    job.result |= {name: [] for name in ("faults", "notices", "differences") if name in job.result}
    if "errors" in job.result:
        with translation.override(job.language):
            reason = _("The details and the file were removed when a document was erased.")
        job.result |= {"errors": [reason], "can_skip": False, "can_retry": False}
