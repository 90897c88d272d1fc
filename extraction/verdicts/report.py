"""Add verdicts up. Every document that is added stays in the total."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import InitVar, dataclass, field
from typing import Any

from extraction.contract.fields import Field
from extraction.jsontext import Json
from extraction.statistics import Rate
from extraction.verdicts.assessment import Assessment, Note
from extraction.verdicts.causes import CAUSES, STEPS
from extraction.verdicts.clusters import Cluster
from extraction.verdicts.document_tally import DocumentTally, Outcome
from extraction.verdicts.scores import Scores, Totals
from extraction.verdicts.value_counts import ValueCount
from extraction.verdicts.value_tally import ValueTally

# By a figure of the report and a key of that figure, the terms that documents add to it.
Sums = dict[tuple[str, Any], tuple[int, ...]]


@dataclass
class RunReport:
    root: InitVar[Field]
    repair: bool = False
    task_status: str | None = None
    # Outputs with no reference, and documents with no final reference.
    unreferenced: int = 0
    left_out: int = 0
    # Documents that have their answers but no gold yet. They make every rate provisional.
    waiting: int = 0
    # Documents that a run read from a file had not answered when it stopped.
    not_asked: int = 0
    documents: DocumentTally = field(default_factory=DocumentTally)
    # Each failed document once, under its first cause.
    errors: Counter[str] = field(default_factory=Counter)
    # Each failed document under every cause and step among its wrong fields.
    causes: Counter[str] = field(default_factory=Counter)
    steps: Counter[str] = field(default_factory=Counter)
    # Documents that fail this step and no other: the most that fixing it could gain.
    gains: Counter[str] = field(default_factory=Counter)
    # Documents, by each wrong field.
    wrong_fields: Counter[str] = field(default_factory=Counter)
    values: ValueTally = field(init=False)
    # Whole rows, by the path of their list.
    rows: ValueTally = field(init=False)
    # Wrong, missing and extra values, by field and cause.
    value_causes: Counter[tuple[str, str]] = field(default_factory=Counter)
    # Documents, by each path that broke the schema.
    schema_errors: Counter[str] = field(default_factory=Counter)
    failed_checks: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    # By path and comparison: the documents in which that comparison would accept the field.
    looser: Counter[tuple[str, str]] = field(default_factory=Counter)
    # Documents, by each path on which `loose` would pass a wrong figure.
    never_loose: Counter[str] = field(default_factory=Counter)
    # For each field, the references that do not label it.
    unlabelled: Counter[str] = field(default_factory=Counter)

    def __post_init__(self, root: Field) -> None:
        self.values, self.rows = ValueTally(root), ValueTally(root)

    def add(
        self, assessment: Assessment, family: str = "", count: int = 1, cluster: Cluster = None
    ) -> None:
        verdict = assessment.verdict
        for note in assessment.notes:
            self.notes[note] += count
        self.documents.add(_outcome(assessment, family), count, cluster)
        self.values.add(assessment.values, count, cluster)
        self.rows.add(assessment.rows, count, cluster)
        for name in verdict.failed_checks:
            self.failed_checks[name] += count
        for name in assessment.unlabelled:
            self.unlabelled[name] += count
        if verdict.cause:
            self.errors[verdict.cause] += count
            causes = {verdict.cause}.union(*assessment.outcomes.values())
            steps = {CAUSES[cause].step for cause in causes}
            for counts, keys in (
                (self.causes, causes),
                (self.steps, steps),
                (self.gains, steps if len(steps) == 1 else ()),
                (self.wrong_fields, assessment.outcomes),
                (self.schema_errors, assessment.schema_errors),
            ):
                for key in keys:
                    counts[key] += count
            for path, comparison in assessment.looser.items():
                if comparison:
                    self.looser[path, comparison] += count
                else:
                    self.never_loose[path] += count
            for path, by_cause in assessment.value_causes.items():
                for cause, values in by_cause.items():
                    self.value_causes[path, cause] += values * count

    def merge(self, other: "RunReport") -> None:
        """Take in a report on later documents of the same run. The settings stay as they are."""
        for name, ours in vars(self).items():
            if isinstance(ours, Counter | ValueTally | DocumentTally):
                ours.update(getattr(other, name))

    def sums(self) -> Sums:
        """Of `documents`, only what `relate` joined. Values added with a cluster are left out."""
        found: Sums = {}
        for name, ours in vars(self).items():
            if isinstance(ours, Counter):
                found |= {(name, key): (count,) for key, count in ours.items()}
            elif isinstance(ours, ValueTally | DocumentTally):
                found |= {(f"{name}.{kind}", path): terms for kind, path, terms in ours.sums()}
        return {key: terms for key, terms in found.items() if any(terms)}

    def add_sums(self, sums: Sums) -> None:
        for (figure, key), terms in sums.items():
            name, _dot, kind = figure.partition(".")
            if kind:
                getattr(self, name).add_sum(kind, key, terms)
            else:
                getattr(self, name)[key] += terms[0]

    @property
    def syntax(self) -> Rate:
        return self._rate("syntax")

    @property
    def schema(self) -> Rate:
        return self._rate("schema")

    @property
    def fidelity(self) -> Rate:
        return self._rate("fidelity")

    @property
    def end_to_end(self) -> Rate:
        return self._rate("end_to_end")

    def _rate(self, name: str) -> Rate:
        return self.documents.rate(name).pending(self.waiting)

    @property
    def families(self) -> dict[str, Rate]:
        """All the documents that wait may be of any one family."""
        return {name: rate.pending(self.waiting) for name, rate in self.documents.families.items()}

    @property
    def all_values(self) -> ValueCount:
        return self.values.total.count

    def scores_of(self, path: str) -> Scores | None:
        """Of a field, with every value inside it."""
        scores = self.values.parents.get(path) or self.values.fields.get(path)
        return scores and self._pending(scores)

    def scores_by_rows(self, path: str) -> Scores | None:
        scores = self.rows.fields.get(path)
        return scores and self._pending(scores)

    def _pending(self, scores: Scores) -> Scores:
        return scores.pending(self.waiting, self.end_to_end.of) if self.waiting else scores

    def _by_path(self, scores: Mapping[str, Scores]) -> dict[str, Json]:
        return {path: self._pending(scores[path]).to_dict() for path in sorted(scores)}

    @property
    def ranked_schema_errors(self) -> list[tuple[str, int]]:
        return sorted(self.schema_errors.items(), key=lambda item: (-item[1], item[0]))

    @property
    def ranked_errors(self) -> list[tuple[str, int]]:
        return _ranked(self.errors, list(CAUSES))

    @property
    def ranked_steps(self) -> list[tuple[str, int]]:
        return _ranked(self.steps, list(STEPS))

    def causes_in(self, step: str) -> list[tuple[str, int]]:
        ranked = _ranked(self.causes, list(CAUSES))
        return [(cause, count) for cause, count in ranked if CAUSES[cause].step == step]

    @property
    def looser_comparisons(self) -> dict[str, str]:
        """For each field that fails on format, the comparison that would accept the most."""
        chosen: dict[str, str] = {}
        # `text` comes last, since each of the others accepts all that it does.
        ranked = sorted(self.looser, key=lambda key: (key[1] == "text", -self.looser[key], key))
        for path, comparison in ranked:
            if comparison != "loose" or path not in self.never_loose:
                chosen.setdefault(path, comparison)
        return chosen

    @property
    def totals(self) -> Totals:
        rates = self.syntax, self.schema, self.fidelity, self.end_to_end
        return Totals(*rates, self._pending(self.values.total), self.waiting)

    def to_dict(self) -> dict[str, Json]:
        return self.totals.to_dict() | {
            "unreferenced": self.unreferenced,
            "left_out": self.left_out,
            "repair": self.repair,
            "errors": dict(self.ranked_errors),
            "dominant_step": next((step for step, _count in self.ranked_steps), None),
            "dominant_error": next((cause for cause, _count in self.ranked_errors), None),
            "steps": {
                step: {
                    "documents": count,
                    "most_gain": self.gains[step],
                    "causes": dict(self.causes_in(step)),
                }
                for step, count in self.ranked_steps
            },
            "task_status": self.task_status,
            "families": {
                name: {"passed": rate.passed, "of": rate.of} for name, rate in self.families.items()
            },
            "fields": self._by_path(self.values.fields),
            "parents": self._by_path(self.values.parents),
            "rows": self._by_path(self.rows.fields),
            "schema_errors": dict(self.ranked_schema_errors),
            "wrong_fields": dict(sorted(self.wrong_fields.items())),
            "failed_checks": dict(sorted(self.failed_checks.items())),
            "notes": {note.value: self.notes[note] for note in Note},
            "looser_comparisons": self.looser_comparisons,
            "unlabelled": dict(sorted(self.unlabelled.items())),
        }


def _outcome(assessment: Assessment, family: str) -> Outcome:
    verdict = assessment.verdict
    return Outcome.of(verdict.syntax, verdict.schema, verdict.fidelity, family)


def _ranked(counts: Counter[str], order: list[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], order.index(item[0])))
