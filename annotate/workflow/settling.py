"""Derive a document's stage, seats and gold from what has been said about it."""

import hashlib

from annotate.models import Disagreement, Document, Gold, Project
from annotate.reports.records import Record, same_json
from annotate.reports.standing import Standing, standing
from annotate.workflow import judging, rounds, seating
from extraction import jsontext
from extraction.agreement.tally import disagree

_DERIVED = ["overlap", "stage", "open_seats", "has_vacated_seat", "gold", "is_audited"]
_OF_THE_ROUND = ["version", "round", "asked"]


def settle(project: Project, *records: Record) -> None:
    """Call with the documents locked. Doing it twice changes nothing."""
    documents = [record.document for record in records]
    last_golds = {
        g.document_id: g for g in Gold.objects.filter(document__in=documents).order_by("pk")
    }
    revised = {r.document for r in records if r.document.version_id != r.version.pk}
    # A new version can change a verdict without changing its gold.
    new_golds, changed = [], set(revised)
    for record in records:
        rounds.catch_up(record)
        document, stands = record.document, standing(record)
        seating.arrange(record, stands.stage)
        document.stage = stands.stage
        last = last_golds.get(document.pk)
        gold = _gold(record, stands, last)
        if gold and last and document.gold_id and _is_same(gold, last):
            document.gold = last
        elif gold or document.gold_id:
            document.gold = gold
            changed.add(document)
            if gold:
                new_golds.append(gold)
    Gold.objects.bulk_create(new_golds)
    for document in documents:
        document.save(update_fields=_DERIVED + _OF_THE_ROUND if document in revised else _DERIVED)
    _index_disagreements(records)
    if changed:
        for run in project.runs.filter(release=None).select_related("version"):
            judging.judge(run, [document for document in documents if document in changed])


def _gold(record: Record, stands: Standing, predecessor: Gold | None) -> Gold | None:
    if stands.stage != Document.Stage.GOLD:
        return None
    version, sources = record.version, stands.sources.values()
    values = sorted(
        (version.field_id(name), entry.value, *entry.unlabelled)
        for name, entry in stands.entries.items()
    )
    return Gold(
        document=record.document,
        version=version,
        entries=version.pack(stands.entries),
        digest=hashlib.sha256(jsontext.dumps(values).encode()).hexdigest(),
        source=stands.source,
        decision=record.ruling if Gold.Source.ADJUDICATED in sources else None,
        reference=record.reference if Gold.Source.IMPORTED in sources else None,
        predecessor=predecessor,
    )


def _is_same(one: Gold, other: Gold) -> bool:
    parts = "entries", "source", "decision_id", "reference_id"
    return all(same_json(getattr(one, part), getattr(other, part)) for part in parts)


def _index_disagreements(records: tuple[Record, ...]) -> None:
    several = (record for record in records if len({a.author_id for a in record.counted}) > 1)
    doubly_answered = [(record, record.blind_entries().values()) for record in several]
    if not doubly_answered:
        return
    Disagreement.objects.filter(document__in=[r.document for r, _said in doubly_answered]).delete()
    Disagreement.objects.bulk_create(
        Disagreement(document=record.document, field_id=record.version.field_id(field.name))
        for record, said in doubly_answered
        for field in record.version.contract.fields
        if disagree(field, [entries[field.name] for entries in said if field.name in entries])
    )
