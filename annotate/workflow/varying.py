"""Make a document's order variants, and take a person's word on each."""

from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.models import Document, Membership, Variant
from annotate.workflow.transactions import editing
from extraction.errors import InputError
from extraction.files.lines import MAX_NAME_LENGTH
from extraction.reordering import reordered

# Reversed, and shuffled. Each costs a person's reading.
VARIANTS_EACH = 2


def propose(document: Document) -> bool:
    """Call with the document locked. Doing it twice adds nothing."""
    texts = reordered(document.text, VARIANTS_EACH) if document.gold_id else []
    variants = [
        Variant(document=document, key=_key(document, number), text=text)
        for number, text in enumerate(texts, 1)
    ]
    Variant.objects.bulk_create(variants, ignore_conflicts=True)
    return bool(variants)


def check(reviewer: Membership, variant: Variant, *, holds: bool, shown: str) -> None:
    """`shown` is the digest of the gold that the reviewer read beside the variant."""
    with editing(reviewer.project, variant.document_id) as record:
        gold = record.document.gold
        if gold is None or gold.digest != shown:
            raise InputError(_("The reference changed while you were reading. Look again."))
        variant.state = Variant.State.CONFIRMED if holds else Variant.State.REJECTED
        variant.gold, variant.checked_by, variant.checked_at = gold, reviewer, timezone.now()
        variant.save()


def _key(document: Document, number: int) -> str:
    """Never the id of a document, or a run's output could belong to either."""
    key = f"{document.key}~order{number}"
    if len(key) > MAX_NAME_LENGTH or document.project.documents.filter(key=key).exists():
        return f"{document.digest[:16]}-{document.pk}~order{number}"
    return key
