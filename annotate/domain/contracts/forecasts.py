"""What publishing would do to the gold and to each run.

It runs the rules that publishing runs, on a version that is not saved, and stores nothing.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotate.db.chunks import CHUNK_SIZE
from annotate.domain.annotation import rounds
from annotate.domain.annotation.state import lock_records
from annotate.domain.contracts.revisions import Revision
from annotate.domain.documents import records
from annotate.domain.documents.records import Record
from annotate.domain.gold.rules import DocumentStatus, document_status
from annotate.domain.gold.store import gold_of
from annotate.domain.verdicts import runs
from annotate.domain.verdicts.store import verdicts_against
from annotate.models import Answer, ContractVersion, Decision, Document, Gold, Reference, Run
from extraction.answers import violations
from extraction.jsontext import same_json
from extraction.revisions.options import new_spellings
from extraction.statistics import Rate
from extraction.values.text import text_form
from extraction.verdicts.value_counts import ValueCount, added, values_in

# One step of a forecast reads about this many documents and outputs, to answer within a moment.
STEP = 1500

_COLUMNS = "fidelity", "reviewed_fidelity", "value_counts", "failed_checks", "unlabelled"
# What is counted, and then what about, as in ("reviewed_field", "city").
Tally = Counter[tuple[str | int, ...]]


@dataclass(frozen=True)
class Score:
    right: Rate
    right_after_review: Rate
    values: ValueCount
    failing_checks: int


@dataclass(frozen=True)
class RunEffect:
    run: Run
    follows: bool
    before: Score
    after: Score
    # The fields that more of its documents would have no reference for.
    unscored: list[str]


@dataclass
class Forecast:
    """A large project takes several steps. `tally` and `last_id` are all that one hands on."""

    revision: Revision
    tally: Tally = field(default_factory=Counter)
    last_id: int = 0
    is_complete: bool = False

    def __post_init__(self) -> None:
        self._project = self.revision.base.project
        self._version = self.revision.next_version()
        following = set(self.revision.runs_that_follow.values_list("pk", flat=True))
        listed = runs.without_tries(self._project).select_related("version").order_by("-pk")
        self.pinned_runs = [run for run in listed if run.release_id]
        self._runs = {run: run.pk in following for run in listed if not run.release_id}
        for run, follows in self._runs.items():
            if follows:
                run.version = self._version
            else:
                run.version.learn_moves(self._version)
        self._spellings = {
            (pair.old.item or pair.old).path: dict(new_spellings(pair.old, pair.new))
            for pair in self.revision.root.descendants()
            if pair.old
        }

    def step(self) -> "Forecast":
        wanted = max(STEP // (1 + len(self._runs)), 1)
        remaining = self._documents().filter(pk__gt=self.last_id).order_by("pk")
        ids = list(remaining.values_list("pk", flat=True)[: wanted + 1])
        self.is_complete, ids = len(ids) <= wanted, ids[:wanted]
        for start in range(0, len(ids), CHUNK_SIZE):
            self._add(ids[start : start + CHUNK_SIZE])
        self.last_id = max(ids, default=self.last_id)
        return self

    @property
    def total(self) -> int:
        return self._documents().count()

    @property
    def documents(self) -> Counter[str]:
        """The counts of whole documents, by what would happen to them."""
        return Counter({str(key[0]): n for key, n in self.tally.items() if len(key) == 1})

    @property
    def fields_to_review(self) -> list[tuple[str, int]]:
        return self._by_field("reviewed_field")

    @property
    def fields_rewritten(self) -> list[tuple[str, int]]:
        return self._by_field("rewritten_field")

    @property
    def fields_unlabelled(self) -> list[tuple[str, int]]:
        return self._by_field("unlabelled_field")

    @property
    def spellings_in_gold(self) -> list[tuple[str | int, ...]]:
        """Each new spelling that is itself gold somewhere, its main name, and in how many."""
        return [(*key[1:], n) for key, n in self.tally.items() if key[0] == "spelling"]

    @property
    def runs(self) -> list[RunEffect]:
        unscored = [
            (k[1], str(k[2])) for k, n in self.tally.items() if k[0] == "unscored" and n > 0
        ]
        return [
            RunEffect(
                run,
                follows,
                self._score(run, "before"),
                self._score(run, "after"),
                [path for run_id, path in unscored if run_id == run.pk],
            )
            for run, follows in self._runs.items()
        ]

    def _by_field(self, what: str) -> list[tuple[str, int]]:
        root = self.revision.contract.root
        return [(root.child(str(k[1])).label, n) for k, n in self.tally.items() if k[0] == what]

    def _score(self, run: Run, when: str) -> Score:
        def count(what: str) -> int:
            return self.tally[when, run.pk, what]

        return Score(
            Rate(count("fidelity"), count("judged")),
            Rate(count("reviewed_fidelity"), count("judged")),
            ValueCount(*map(count, ValueCount._fields)),
            count("failed_checks"),
        )

    def _documents(self) -> QuerySet[Document]:
        about = {"document": OuterRef("pk")}
        has_work = Q()
        for table in Answer, Reference, Decision:
            has_work |= Q(Exists(table.objects.filter(**about)))
        return self._project.documents.filter(has_work)

    def _add(self, ids: list[int]) -> None:
        base, chunk = self.revision.base, Document.objects.filter(pk__in=ids)
        # Publishing, too, first lets the present version reach every document.
        if behind := list(chunk.filter(version__lt=base).values_list("pk", flat=True)):
            with lock_records(self._project, behind):
                pass
        loaded = records.load(self._project, list(chunk.select_related("gold")))
        golds = {}
        for record in loaded:
            record.document.version, record.version = base, self._version
            if gold := self._add_document(record):
                golds[record.document.pk] = gold
        # A figure of the held-out split is only ever given as a recorded scoring.
        shown = {
            r.document.pk: r.document
            for r in loaded
            if r.document.split == Document.Split.DEV and not r.document.is_drawn
        }
        for run in self._runs:
            in_scope = runs.documents(run).filter(pk__in=shown).values_list("pk", flat=True)
            before = run.verdicts.filter(document__in=shown).values("document_id", *_COLUMNS)
            after = verdicts_against(run, [shown[pk] for pk in in_scope], golds)
            self._add_verdicts(run, before, [verdict for verdict, _assessment in after])

    def _add_document(self, record: Record) -> Gold | None:
        document, tally = record.document, self.tally
        was_gold, questions = document.gold, rounds.new_questions(record)
        rounds.advance(record, questions)
        status = document_status(record)
        gold = gold_of(record, status)
        is_asked = bool(questions) and status.stage == Document.Stage.ANNOTATING
        tally.update(
            {
                ("read",): 1,
                ("gold_before",): was_gold is not None,
                ("gold_after",): gold is not None,
                ("entering",): bool(gold and not was_gold),
                ("asked",): is_asked,
                ("asked_gold",): bool(is_asked and was_gold),
                ("answers",): document.overlap * is_asked,
            }
        )
        if was_gold and not is_asked:
            self._add_gold(was_gold, status, document)
        elif not (gold or is_asked):
            tally["misfits",] += _misfits(record, self._version) > _misfits(
                record, self.revision.base
            )
        return gold

    def _add_gold(self, was: Gold, status: DocumentStatus, document: Document) -> None:
        carried, now = was.read(self._version), status.entries
        if status.stage != Document.Stage.GOLD:
            self.tally["reviewed",] += 1
            self.tally.update(("reviewed_field", name) for name in carried if name not in now)
            return
        kept = carried.keys() & now.keys()
        rewritten = [name for name in kept if not same_json(carried[name].value, now[name].value)]
        self.tally.update(("rewritten_field", name) for name in rewritten)
        lapsed = (name for name in self.revision.asked_again if name not in now)
        self.tally.update(("unlabelled_field", name) for name in lapsed)
        if document.split == Document.Split.DEV and any(self._spellings.values()):
            self._add_spellings(was)

    def _add_spellings(self, gold: Gold) -> None:
        base = self.revision.base
        answer = {name: entry.value for name, entry in gold.read(base).items()}
        found = {
            ("spelling", value, main)
            for one, value in values_in(base.contract.root, answer)
            if isinstance(value, str)
            and (main := self._spellings.get(one.path, {}).get(text_form(value)))
        }
        self.tally.update(found)

    def _add_verdicts(
        self, run: Run, before: Iterable[Mapping[str, Any]], after: list[dict[str, Any]]
    ) -> None:
        still_judged = {verdict["document_id"] for verdict in after}
        for when, sign, verdicts in ("before", -1, before), ("after", 1, after):
            for verdict in verdicts:
                values = added(verdict["value_counts"].values())
                counted = values._asdict() | {"judged": 1}
                for what in "fidelity", "reviewed_fidelity", "failed_checks":
                    counted[what] = bool(verdict[what])
                self.tally.update({(when, run.pk, what): int(n) for what, n in counted.items()})
                if verdict["document_id"] in still_judged:
                    self.tally.update(
                        {("unscored", run.pk, p): sign for p in verdict["unlabelled"]}
                    )


def _misfits(record: Record, version: ContractVersion) -> int:
    """How many times the annotators' answers break that version."""
    said = records.entries_by_author(version, record.counted).values()
    return sum(len(violations(version.contract, entries)) for entries in said)
