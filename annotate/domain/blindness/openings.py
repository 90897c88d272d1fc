"""Record that someone has seen how a model did on a document. It is then no fresh test."""

from collections.abc import Iterable

from annotate.db.transactions import write_transaction
from annotate.domain.blindness import exposure
from annotate.domain.documents import splits
from annotate.models import Document, Membership, Opening, Run


class StillSealedError(Exception):
    """The document is held out, and nobody has agreed to spend it."""

    def __init__(self, run: Run, document: Document) -> None:
        self.run = run
        self.document = document


def look(member: Membership, run: Run, document: Document, *, warned: bool = False) -> None:
    """Call before showing one document's output, journal or verdict."""
    is_opened = Opening.objects.filter(document=document).exists()
    held_out = member.project.documents.filter(splits.is_held_out(run), pk=document.pk)
    if not (is_opened or warned) and (document.split == splits.TEST or held_out.exists()):
        raise StillSealedError(run, document)
    exposure.look(member, document)
    if not is_opened:
        note(member, run, [document])


def note(member: Membership | None, run: Run | None, documents: Iterable[Document]) -> None:
    openings = [Opening(document=document, member=member, run=run) for document in documents]
    with write_transaction():
        Opening.objects.bulk_create(openings, ignore_conflicts=True)
