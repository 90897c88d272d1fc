"""Where a document stands: a decision outranks an imported reference, which outranks agreement."""

from dataclasses import dataclass, field

from annotate.models import Decision, Document, Gold, Reference, Seat
from annotate.reports.records import Record, entries_by_author, same_json
from extraction.answers import Entries, Entry, consensus, entries_agree, violations
from extraction.contract.fields import Field

Stage = Document.Stage

_SETTLING = (Decision.Kind.SETTLED, Decision.Kind.CONTRACT_FAULT)


@dataclass(frozen=True)
class Standing:
    stage: Document.Stage
    # The fields that need no decision. When the stage is gold, these are the gold.
    entries: Entries = field(default_factory=dict)
    # Where each of those entries comes from.
    sources: dict[str, Gold.Source] = field(default_factory=dict)

    @property
    def source(self) -> Gold.Source:
        ranked = Gold.Source.ADJUDICATED, Gold.Source.IMPORTED, Gold.Source.SINGLE
        return next((s for s in ranked if s in self.sources.values()), Gold.Source.AGREED)


def standing(record: Record) -> Standing:
    answers = record.latest_entries()
    is_complete = len(answers) >= record.document.overlap
    decision, references = record.decision, _live_references(record)

    entries = _agreed(record, answers) if is_complete else {}
    agreement = Gold.Source.AGREED if len(answers) > 1 else Gold.Source.SINGLE
    sources = dict.fromkeys(entries, agreement)
    disputed = {name for said in answers.values() for name in said} - entries.keys()
    imported, to_correct = _imported(record, references)
    entries |= imported
    sources |= dict.fromkeys(imported, Gold.Source.IMPORTED)
    if decision and decision.kind in _SETTLING:
        return _after_decision(record, decision, entries, sources)

    if references:
        stage = Stage.DISPUTED if references[-1].faults or to_correct else Stage.GOLD
    elif any(seat.state == Seat.State.RETURNED for seat in record.seats):
        stage = Stage.RETURNED
    elif decision and decision.kind == Decision.Kind.REOPENED:
        stage = Stage.DISPUTED
    elif is_complete:
        stage = Stage.DISPUTED if disputed or not entries else Stage.GOLD
    else:
        # Whoever has decided anything here has read the answers, so the blind stage is over.
        stage = Stage.DISPUTED if decision else Stage.ANNOTATING
    return Standing(stage, entries, sources)


def fields_of(record: Record) -> list[Field]:
    """The contract's fields, then any that an open contract let someone add."""
    contract = record.version.contract
    statements = (*record.counted, *record.references[-1:], *record.decisions[-1:])
    undeclared = {
        name: entry
        for said in statements
        for name, entry in record.version.unpack(said.entries).items()
        if name not in contract.root.children
    }
    if undeclared:
        # A faulty reference can name a field that no answer may have, not even as absent.
        for found in violations(contract, undeclared):
            if found.cause == "extra_field" and len(found.location) == 1:
                undeclared.pop(str(found.location[0]), None)
    return [*contract.fields, *map(contract.root.child, undeclared)]


def _after_decision(
    record: Record, decision: Decision, entries: Entries, sources: dict[str, Gold.Source]
) -> Standing:
    decided = record.version.unpack(decision.entries)
    corrected = _corrected_since(record, decision, decided)
    # A field on which the contract was ruled at fault is stored with a mark.
    at_fault = {name for name, entry in decided.items() if entry.is_marked}
    entries = {n: e for n, e in (entries | decided).items() if n not in corrected | at_fault}
    sources |= dict.fromkeys(decided, Gold.Source.ADJUDICATED)
    stage = Stage.DISPUTED if corrected else Stage.CONTRACT_FAULT if at_fault else Stage.GOLD
    return Standing(stage, entries, {name: sources[name] for name in entries})


def _corrected_since(record: Record, decision: Decision, decided: Entries) -> set[str]:
    """Fields that an annotator has since changed, unless to what the reviewer decided."""
    root = record.version.contract.root
    seen = (answer for answer in record.counted if answer.pk <= decision.last_answer_id)
    then, now = entries_by_author(record.version, seen), record.latest_entries()
    return {
        name
        for author, said in then.items()
        for name, entry in now[author].items()
        if not (name in said and _is_unchanged(entry, said[name]))
        and not (name in decided and entries_agree(root.child(name), entry, decided[name]))
    }


def _is_unchanged(entry: Entry, earlier: Entry) -> bool:
    return entry.state is earlier.state and same_json(entry.value, earlier.value)


def _agreed(record: Record, answers: dict[int, Entries]) -> Entries:
    agreed = {}
    for asked in fields_of(record):
        is_declared = asked.name in record.version.identities
        unsaid = None if is_declared else Entry.of(None)
        given = [entry for said in answers.values() if (entry := said.get(asked.name, unsaid))]
        if len(given) >= record.document.overlap and (
            entry := consensus(asked, given, record.document.text)
        ):
            agreed[asked.name] = entry
    return agreed


def _live_references(record: Record) -> list[Reference]:
    """The imported references that no reviewer has since called into question."""
    doubted = (d.last_reference_id for d in record.decisions if d.kind not in _SETTLING)
    last_doubted = max(doubted, default=0)
    return [reference for reference in record.references if reference.pk > last_doubted]


def _imported(record: Record, references: list[Reference]) -> tuple[Entries, set[str]]:
    """The valid entries, and the fields to correct. An unlabelled field keeps what it had."""
    declared = record.version.identities
    entries: Entries = {}
    to_correct: set[str] = set()
    for reference in references:
        given = record.version.unpack(reference.entries)
        faulty = {name for name in (*declared, *given) if _is_faulty(name, reference)}
        entries = {name: entry for name, entry in entries.items() if name in declared} | given
        entries = {name: entry for name, entry in entries.items() if name not in faulty}
        to_correct = (to_correct - given.keys()) | (faulty & declared.keys())
    return entries, to_correct


def _is_faulty(name: str, reference: Reference) -> bool:
    return any(
        path in ("", name) or path.startswith((f"{name}.", f"{name}["))
        for path, _cause in reference.faults
    )
