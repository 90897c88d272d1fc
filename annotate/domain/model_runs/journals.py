"""Who may read a document's journal, which holds a model's answers."""

from annotate.domain import access
from annotate.domain.annotation.state import lock_record
from annotate.domain.blindness import exposure, openings
from annotate.models import Document, Membership, Run


def may_read(member: Membership, run: Run, document: Document, *, warned: bool = False) -> bool:
    """False for someone who may still answer it, and has not agreed to give that up.

    `exposure.look` lets a document that no person has touched pass, but a model has touched this.
    """
    if not warned and access.may_answer(member, document):
        return False
    with lock_record(member.project, document.pk) as record:
        exposure.expose(member, [record])
        # In the same transaction, so that a journal that stays sealed exposes nobody.
        openings.look(member, run, document)
    return True
