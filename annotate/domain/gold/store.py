"""Save the gold that `rules` gives. Earlier gold stays, since verdicts and releases name it."""

import hashlib
from collections.abc import Sequence

from annotate.db import bulk
from annotate.db.instances import unsaved
from annotate.domain.documents.records import Record, rows_about
from annotate.domain.gold.rules import DocumentStatus
from annotate.models import Document, Gold
from extraction import jsontext
from extraction.jsontext import same_json


def save_golds(statuses: Sequence[tuple[Record, DocumentStatus]]) -> set[int]:
    """Returns the ids of the documents whose gold has changed."""
    golden = [r.document.id for r, status in statuses if status.stage == Document.Stage.GOLD]
    lasts = {g.document_id: g for g in rows_about(Gold, golden)}
    new, changed = [], set()
    for record, status in statuses:
        document, last = record.document, lasts.get(record.document.id)
        gold = gold_of(record, status, last)
        if gold and last and document.gold_id and _is_same(gold, last):
            document.gold = last
        elif gold:
            new.append((document, gold))
        elif document.gold_id:
            document.gold = None
            changed.add(document.id)
    bulk.create([gold for _document, gold in new])
    for document, gold in new:
        document.gold = gold
        changed.add(document.id)
    return changed


def gold_of(record: Record, status: DocumentStatus, predecessor: Gold | None = None) -> Gold | None:
    """Not saved."""
    if status.stage != Document.Stage.GOLD:
        return None
    version, sources = record.version, status.sources.values()
    values = sorted(
        (version.field_id(name), entry.value, *entry.unlabelled)
        for name, entry in status.entries.items()
    )
    return unsaved(
        Gold,
        # With the document itself, only the garbage collector could free the two.
        document_id=record.document.id,
        version=version,
        entries=version.pack(status.entries),
        digest=hashlib.sha256(jsontext.dumps(values).encode()).hexdigest(),
        source=status.source,
        decision=record.ruling if Gold.Source.ADJUDICATED in sources else None,
        reference=record.reference if Gold.Source.IMPORTED in sources else None,
        predecessor=predecessor,
    )


def _is_same(one: Gold, other: Gold) -> bool:
    parts = "entries", "source", "decision_id", "reference_id"
    return all(same_json(getattr(one, part), getattr(other, part)) for part in parts)
