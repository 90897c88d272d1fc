"""A person's review of an automatic verdict."""

from django.utils.translation import gettext as _

from annotate.models import Document, Membership, Review, Run
from annotate.workflow import adjudication
from annotate.workflow.transactions import editing
from extraction.errors import InputError


def review(
    reviewer: Membership,
    run: Run,
    document: Document,
    kind: Review.Kind,
    *,
    shown: str,
    reason: str = "",
) -> None:
    """`shown` is the `mark` of the verdict that the reviewer was shown."""
    if kind != Review.Kind.CONFIRMED and not reason.strip():
        raise InputError(_("Give a reason, so that others can follow the decision."))
    with editing(reviewer.project, document.pk) as record:
        verdict = run.verdicts.filter(document=document).first()
        if verdict is None or verdict.mark != shown:
            raise InputError(_("The verdict changed while you were reading. Look again."))
        if kind == Review.Kind.OVERRULED and verdict.fidelity is None:
            raise InputError(
                _("Only fidelity can be overruled: a program could not use this output at all.")
            )
        gold = record.document.gold
        if kind == Review.Kind.REFERENCE_WRONG and not (
            gold and gold.digest == verdict.gold.digest
        ):
            raise InputError(
                _("The gold has changed since this release. Check it on the document's page.")
            )
        last = verdict.review
        if last and (last.author, last.kind, last.reason) == (reviewer, kind, reason.strip()):
            return
        verdict.review = Review.objects.create(
            run=run,
            document=document,
            gold=verdict.gold,
            output=verdict.output,
            fidelity=verdict.fidelity,
            author=reviewer,
            kind=kind,
            reason=reason.strip(),
            predecessor=run.reviews.filter(document=document).order_by("pk").last(),
        )
        verdict.save(update_fields=["review"])
        if kind == Review.Kind.REFERENCE_WRONG:
            adjudication.reopen(reviewer, record, reason)
