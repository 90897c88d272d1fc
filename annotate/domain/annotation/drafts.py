"""Keep what is being typed, without letting one tab undo another."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import Http404

from annotate.db import bulk
from annotate.db.prepared import Prepared
from annotate.db.transactions import write_transaction
from annotate.domain.annotation import assignment
from annotate.domain.locks import lock_documents
from annotate.models import AnswerDraft, Project, Seat
from annotate.models.annotation import Draft


@dataclass(frozen=True)
class Tab:
    """One opening of the form, which counts its own edits."""

    id: str
    # The draft's revision when the form was opened.
    revision: int
    sequence: int = 0
    # The tab whose unsent text this one recovered, and whose last save may still be on its way.
    continues: str = ""
    # The active time on this answer so far, that of earlier openings included.
    seconds: int = 0


class EditedElsewhereError(Exception):
    def __init__(self, revision: int) -> None:
        self.revision = revision


def current(seat: Seat) -> AnswerDraft:
    return _saved.first(seat.pk) or AnswerDraft(seat=seat)


def save(seat: Seat, tab: Tab, inputs: dict[str, list[str]]) -> None:
    with locked(seat.member.project, seat.document_id):
        draft = current(seat)
        draft.active_seconds = max(draft.active_seconds, tab.seconds)
        if autosave(draft, tab, inputs):
            assignment.touch(seat)


def discard(seat: Seat, tab: Tab) -> None:
    """Give a correction up. A newer draft from another tab is not this one's to discard."""
    with locked(seat.member.project, seat.document_id), suppress(EditedElsewhereError):
        close(seat, tab)


def close(seat: Seat, tab: Tab | None) -> int | None:
    """The answer is in. Call with the document locked. Returns its active seconds, if known."""
    draft = current(seat)
    seconds = max(draft.active_seconds, tab.seconds) if tab else 0
    draft.active_seconds = 0
    write(draft, tab or Tab("", draft.revision), {})
    return seconds or None


@contextmanager
def locked(project: Project, document_id: int) -> Iterator[None]:
    with write_transaction():
        if not lock_documents(project, [document_id]):
            # It was erased while this request waited for it.
            raise Http404
        yield


def autosave(draft: Draft, tab: Tab, inputs: dict[str, list[str]]) -> bool:
    """Whether it was news. Requests can overtake each other, and even their own submit."""
    is_news = draft.writer != tab.id or draft.sequence < tab.sequence
    if is_news:
        write(draft, tab, inputs)
    return is_news


def write(draft: Draft, tab: Tab, inputs: dict[str, list[str]]) -> None:
    is_own = bool(draft.writer) and draft.writer in (tab.id, tab.continues)
    if not is_own and draft.revision != tab.revision:
        raise EditedElsewhereError(draft.revision)
    draft.sequence = max(tab.sequence, draft.sequence if draft.writer == tab.id else 0)
    draft.inputs, draft.writer = inputs, tab.id
    draft.revision += 1
    if draft._state.adding:
        draft.save(force_insert=True)
    else:
        bulk.update([draft], [f.attname for f in draft._meta.concrete_fields if not f.primary_key])


@Prepared
def _saved(seat_id: int) -> QuerySet[AnswerDraft]:
    return AnswerDraft.objects.filter(seat=seat_id)
