"""The document that a page may show while an answer is on its way. Nothing is reserved."""

from annotate.domain.annotation import assignment, seats
from annotate.domain.documents import records
from annotate.models import Document, Original, Seat

# It is sent with each draft of a finished form.
_MAX_CHARACTERS = 20_000


def document_after(seat: Seat) -> Document | None:
    """None unless this person is all but sure to be handed it: a wrong text is worse than none."""
    project, document = seat.member.project, assignment.next_after(seat)
    if document is None or len(document.text) > _MAX_CHARACTERS:
        return None
    # Only a seat opens a held-out text, or an original's pages.
    if document.split == Document.Split.TEST or records.rows_about(Original, [document.pk]):
        return None
    record = records.load_one(project, document)
    seated = {other.member_id for other in record.seats if other.position is not None}
    rivals = seats.holders(project) - seated - {seat.member_id}
    return None if record.may_need_refresh or len(rivals) >= document.open_seats else document
