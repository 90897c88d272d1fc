"""Keep a run's verdicts in step with the gold."""

from annotate.models import Document, Gold, Output, Review, Run, Verdict
from annotate.reports import runs
from extraction.answers import as_answer, unlabelled
from extraction.judging.verdict import judge_reply


def judge(run: Run, documents: list[Document]) -> None:
    """Call with the documents locked."""
    run.verdicts.filter(document__in=documents).delete()
    in_scope = runs.documents(run).filter(pk__in=[document.pk for document in documents])
    golds = {g.document_id: g for g in runs.references(run, in_scope)}
    # A run made for an older version has nothing to be judged on where every field has changed.
    golds = {document: gold for document, gold in golds.items() if run.version.unpack(gold.entries)}
    outputs = {o.key: o for o in runs.outputs(run).filter(key__in=[d.key for d in documents])}
    reviews = run.reviews.filter(document__in=golds).select_related("gold").order_by("pk")
    last_reviews = {review.document_id: review for review in reviews}
    verdicts = [
        _verdict(run, document, golds[document.pk], outputs.get(document.key))
        for document in documents
        if document.pk in golds
    ]
    for verdict in verdicts:
        review = last_reviews.get(verdict.document_id)
        verdict.review = review if review and _still_holds(review, verdict) else None
    Verdict.objects.bulk_create(verdicts)


def _verdict(run: Run, document: Document, gold: Gold, output: Output | None) -> Verdict:
    version = run.version
    entries = version.unpack(gold.entries)
    not_asked = unlabelled(version.contract, entries)
    result = judge_reply(
        version.contract,
        output.reply if output else None,
        as_answer(version.contract, entries),
        document=document.text,
        repair=run.repair,
        unlabelled=not_asked,
    )
    columns = result.to_dict() | {"cause": result.cause or "", "unlabelled": not_asked}
    return Verdict(run=run, document=document, gold=gold, output=output, **columns)


def _still_holds(review: Review, verdict: Verdict) -> bool:
    then = review.gold.digest, review.output_id, review.fidelity
    now = verdict.gold.digest, verdict.output_id, verdict.fidelity
    return then == now and review.kind != Review.Kind.REFERENCE_WRONG
