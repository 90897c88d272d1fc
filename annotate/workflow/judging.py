"""Keep a run's verdicts in step with the gold and with people's reviews."""

from collections import defaultdict
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotate.models import Document, Review, Run, Verdict, WrongValue
from annotate.reports import runs
from annotate.reports.assessments import assess_output, columns_of
from annotate.reports.carried_reviews import apply_reviews
from annotate.workflow import inserting
from annotate.workflow.counting.lock import lock_counts
from annotate.workflow.counting.rows import replace_verdicts
from extraction.contract.fields import is_within
from extraction.judging.assessment import Assessment
from extraction.judging.sameness import value_digest


def documents_to_judge(run: Run) -> QuerySet[Document]:
    """After the run has changed. Any that gets its gold from now on is judged as it does."""
    # Whoever was making gold, unaware of the change, holds this lock until the gold can be seen.
    with transaction.atomic():
        lock_counts(run.project_id)
    judged = Q(Exists(run.verdicts.filter(document=OuterRef("pk"))))
    if run.release:
        has_reference = Q(Exists(run.release.rows.filter(document=OuterRef("pk"))))
    else:
        has_reference = Q(gold__isnull=False)
    return run.project.documents.filter(has_reference | judged)


def judge(run: Run, documents: list[Document]) -> None:
    """Call with the documents locked."""
    ids = [document.pk for document in documents]
    in_scope = runs.documents(run).filter(pk__in=ids)
    golds = {g.document_id: g for g in runs.references(run, in_scope)}
    # A run made for an older version has nothing to be judged on where every field has changed.
    golds = {document: gold for document, gold in golds.items() if gold.read(run.version)}
    frozen = run.release.rows.filter(document__in=ids).defer("line") if run.release else ()
    labels = {row.document_id: row for row in frozen}
    outputs = {o.key: o for o in runs.outputs(run).filter(key__in=[d.key for d in documents])}
    reviews: dict[tuple[int, str], list[Review]] = defaultdict(list)
    for review in (
        Review.objects.filter(document__in=golds).select_related("gold", "output").order_by("pk")
    ):
        reviews[review.document_id, review.gold.digest].append(review)
    verdicts, wrong_values = [], []
    for document in (document for document in documents if document.pk in golds):
        gold, output = golds[document.pk], outputs.get(document.key)
        assessment = assess_output(run, gold, output, document.text)
        labelled = labels.get(document.pk) or document
        verdict = Verdict(
            run=run,
            document=document,
            gold=gold,
            output=output,
            has_output=output is not None,
            family=labelled.family,
            split=labelled.split,
            present_split=document.split,
            **columns_of(assessment),
        )
        apply_reviews(verdict, reviews[document.pk, gold.digest])
        verdicts.append(verdict)
        wrong_values += list(_wrong_values(verdict, assessment))
    old = run.verdicts.filter(document__in=ids)
    replace_verdicts(run.project_id, old, verdicts)
    old.delete()
    WrongValue.objects.filter(run=run, document__in=ids).delete()
    inserting.insert(Verdict, map(vars, verdicts))
    inserting.insert(WrongValue, map(vars, wrong_values))


def _wrong_values(verdict: Verdict, assessment: Assessment) -> Iterator[WrongValue]:
    version = verdict.run.version
    for field in version.contract.fields:
        outcomes = {outcome for p, outcome in verdict.fields.items() if is_within(p, field.name)}
        # What is nowhere in the document cannot be the true reference, however many runs say it.
        if assessment.answer is not None and outcomes - {"not_in_document"}:
            yield WrongValue(
                run=verdict.run,
                document=verdict.document,
                field_id=version.field_id(field.name),
                value_digest=value_digest(field, assessment.answer.get(field.name)),
            )
