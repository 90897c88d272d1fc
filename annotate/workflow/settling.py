"""Derive a document's stage, seats and gold from what has been said about it."""

import hashlib
from collections.abc import Sequence
from operator import attrgetter

from annotate.models import Disagreement, Document, Gold, Project
from annotate.reports.records import Record, rows_about, same_json
from annotate.reports.standing import Standing, standing
from annotate.workflow import barring, inserting, judging, rounds, seating
from annotate.workflow.counting import agreement
from annotate.workflow.counting.rows import recounting
from extraction import jsontext
from extraction.agreement.tally import disagree

_DERIVED = (
    *("stage", "open_seats", "has_vacated_seat", "has_answers", "gold_id"),
    *("barred_annotators", "barred_reviewers", "version_id", "round", "asked"),
)


def settle(project: Project, *records: Record) -> None:
    """Call with the documents locked. Doing it twice changes nothing."""
    documents, derived = [record.document for record in records], attrgetter(*_DERIVED)
    before = {document: derived(document) for document in documents}
    # A new version can change a verdict without changing its gold.
    to_judge = {r.document for r in records if r.document.version_id != r.version.pk}
    with recounting(project, documents):
        for record in records:
            rounds.catch_up(record)
        standings = [(record, standing(record)) for record in records]
        for record, stands in standings:
            record.document.stage, record.document.has_answers = stands.stage, bool(record.answers)
        seating.arrange(records)
        barring.bar(records)
        to_judge |= _set_golds(standings)
        inserting.update([d for d in documents if derived(d) != before[d]], _DERIVED)
        if several := [r for r in records if len({a.author_id for a in r.counted}) > 1]:
            _index_disagreements(several)
            agreement.update(project, several)
    judging.judge_in_runs(project, [d for d in documents if d in to_judge], release=None)


def _set_golds(standings: Sequence[tuple[Record, Standing]]) -> set[Document]:
    """Returns the documents whose gold has changed."""
    golden = [r.document.pk for r, stands in standings if stands.stage == Document.Stage.GOLD]
    lasts = {g.document_id: g for g in rows_about(Gold, golden)}
    new, changed = [], set()
    for record, stands in standings:
        document, last = record.document, lasts.get(record.document.pk)
        gold = _gold(record, stands, last)
        if gold and last and document.gold_id and _is_same(gold, last):
            document.gold = last
        elif gold:
            new.append(gold)
        elif document.gold_id:
            document.gold = None
            changed.add(document)
    for gold in Gold.objects.bulk_create(new):
        gold.document.gold = gold
        changed.add(gold.document)
    return changed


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


def _index_disagreements(records: Sequence[Record]) -> None:
    Disagreement.objects.filter(document__in=[record.document for record in records]).delete()
    doubly_answered = ((record, record.blind_entries().values()) for record in records)
    rows = (
        {"document_id": record.document.pk, "field_id": record.version.field_id(field.name)}
        for record, said in doubly_answered
        for field in record.version.contract.fields
        if disagree(field, [entries[field.name] for entries in said if field.name in entries])
    )
    inserting.insert(Disagreement, rows)
