"""A release that held an erased document goes on without it, and says so."""

from collections import Counter
from collections.abc import Sequence

from annotate.domain.exports import data_cards, releases
from annotate.models import Document, Release, ReleaseRow


def holding(documents: Sequence[Document]) -> list[Release]:
    rows = ReleaseRow.objects.filter(document__in=documents)
    found = Release.objects.filter(pk__in=rows.values("release")).exclude(content_hash="")
    return list(found.order_by("pk"))


def take_out(documents: Sequence[Document]) -> None:
    rows = ReleaseRow.objects.filter(document__in=documents)
    gone = {r: list(rows.filter(release=r)) for r in holding(documents)}
    rows.delete()
    for release, its_rows in gone.items():
        _note_erasure(release, its_rows)


def _note_erasure(release: Release, gone: list[ReleaseRow]) -> None:
    """Equal hashes must still mean equal content, so the first one is kept beside a new one."""
    card = release.card
    erased = card.setdefault("erased", {"documents": 0, "original_hash": release.content_hash})
    erased["documents"] += len(gone)
    card["documents"] -= len(gone)
    for row in gone:
        card["sources"][row.line["provenance"]["source"]] -= 1
        card["settled_together"] -= row.line["provenance"]["settled_together"]
    for tally, names in {
        "splits": [row.split for row in gone],
        "families": [row.family for row in gone],
        "unlabelled": [name for row in gone for name in row.line["unlabelled"]],
    }.items():
        card[tally] = dict(Counter(card[tally]) - Counter(names))
    release.content_hash = card["content_hash"] = releases.content_hash(release)
    release.card_text = data_cards.card_text(card)
    release.save()
