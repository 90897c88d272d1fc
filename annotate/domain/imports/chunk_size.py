"""How much an import writes at a time. Long chunks are cheaper, but SQLite has one writer."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotate.models import Membership, Seat

# A shorter import is over too soon for its pace to matter.
LONG_IMPORT_ROWS = 10_000
_RECENTLY = timedelta(minutes=2)
_AMONG_PEOPLE = 0.5
_ALONE = 8.0


def scale(rows_staged: int) -> float:
    """Of the usual chunk."""
    if rows_staged < LONG_IMPORT_ROWS:
        return 1.0
    at_work = Seat.objects.filter(
        member=OuterRef("pk"), state=Seat.State.HELD, touched_at__gte=timezone.now() - _RECENTLY
    )
    return _AMONG_PEOPLE if Membership.objects.filter(Exists(at_work)).exists() else _ALONE
