"""Add verdicts up. Every document that is added stays in the total."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import reduce

from extraction.contract.fields import overlap
from extraction.jsontext import Json
from extraction.statistics import Rate
from extraction.verdicts.assessment import Assessment, Note
from extraction.verdicts.causes import CAUSES, STEPS
from extraction.verdicts.value_counts import ValueCount


@dataclass
class RunReport:
    repair: bool = False
    task_status: str | None = None
    # Outputs with no reference, and documents with no final reference.
    unreferenced: int = 0
    left_out: int = 0
    syntax: Rate = field(default_factory=Rate)
    schema: Rate = field(default_factory=Rate)
    fidelity: Rate = field(default_factory=Rate)
    end_to_end: Rate = field(default_factory=Rate)
    families: dict[str, Rate] = field(default_factory=dict)
    # Each failed document once, under its first cause.
    errors: Counter[str] = field(default_factory=Counter)
    # Each failed document under every cause and step among its wrong fields.
    causes: Counter[str] = field(default_factory=Counter)
    steps: Counter[str] = field(default_factory=Counter)
    # Documents that fail this step and no other: the most that fixing it could gain.
    gains: Counter[str] = field(default_factory=Counter)
    # Documents, by the paths of all their wrong fields.
    wrong_together: Counter[tuple[str, ...]] = field(default_factory=Counter)
    values: dict[str, ValueCount] = field(default_factory=lambda: defaultdict(ValueCount))
    failed_checks: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    # By path and comparison: the documents in which that comparison would accept the field.
    looser: Counter[tuple[str, str]] = field(default_factory=Counter)
    # Paths on which `loose` would pass a wrong figure.
    never_loose: set[str] = field(default_factory=set)
    # For each field, the references that do not label it.
    unlabelled: Counter[str] = field(default_factory=Counter)

    def add(self, assessment: Assessment, family: str = "", count: int = 1) -> None:
        verdict = assessment.verdict
        if assessment.notes:
            self.notes.update(dict.fromkeys(assessment.notes, count))
        self.syntax = self.syntax.plus(verdict.syntax, count)
        self.schema = self.schema.plus(verdict.schema, count)
        self.fidelity = self.fidelity.plus(verdict.fidelity, count)
        self.end_to_end = self.end_to_end.plus(verdict.passed, count)
        if family:
            self.families[family] = self.families.get(family, Rate()).plus(verdict.passed, count)
        for path, values in assessment.values.items():
            self.values[path] = self.values[path].plus(values, count)
        for name in verdict.failed_checks:
            self.failed_checks[name] += count
        for name in assessment.unlabelled:
            self.unlabelled[name] += count
        if verdict.cause:
            self.errors[verdict.cause] += count
            causes = {verdict.cause, *verdict.fields.values()}
            steps = dict.fromkeys((CAUSES[cause].step for cause in causes), count)
            self.causes.update(dict.fromkeys(causes, count))
            self.steps.update(steps)
            self.gains.update(steps if len(steps) == 1 else {})
            self.wrong_together[tuple(verdict.fields)] += count
            for path, comparison in assessment.looser.items():
                if comparison:
                    self.looser[path, comparison] += count
                else:
                    self.never_loose.add(path)

    @property
    def wrong_fields(self) -> Counter[str]:
        found: Counter[str] = Counter()
        for paths, count in self.wrong_together.items():
            found.update(dict.fromkeys(paths, count))
        return found

    def wrong_in(self, path: str) -> int:
        """Documents with a fault in this field, in a part of it, or in what holds it."""
        together = self.wrong_together.items()
        return sum(count for paths, count in together if any(overlap(p, path) for p in paths))

    @property
    def all_values(self) -> ValueCount:
        return reduce(ValueCount.plus, self.values.values(), ValueCount())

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

    def totals(self) -> dict[str, Json]:
        """The figures that say nothing of any one field, family or cause."""
        return {
            "documents": self.end_to_end.of,
            "syntax": self.syntax.to_dict(),
            "schema": self.schema.to_dict(),
            "fidelity": self.fidelity.to_dict(),
            "end_to_end": self.end_to_end.to_dict(),
        } | _precision_and_recall(self.all_values)

    @classmethod
    def of_totals(cls, totals: dict[str, Json]) -> "RunReport":
        def rate(name: str) -> Rate:
            return Rate(totals[name]["passed"], totals[name]["of"])

        values = ValueCount(rate("recall").passed, rate("precision").of, rate("recall").of)
        return cls(
            syntax=rate("syntax"),
            schema=rate("schema"),
            fidelity=rate("fidelity"),
            end_to_end=rate("end_to_end"),
            values={"": values},
        )

    def to_dict(self) -> dict[str, Json]:
        return self.totals() | {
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
            "fields": {
                path: _precision_and_recall(self.values[path]) for path in sorted(self.values)
            },
            "wrong_fields": dict(sorted(self.wrong_fields.items())),
            "failed_checks": dict(sorted(self.failed_checks.items())),
            "notes": {note.value: self.notes[note] for note in Note},
            "looser_comparisons": self.looser_comparisons,
            "unlabelled": dict(sorted(self.unlabelled.items())),
        }


def _precision_and_recall(values: ValueCount) -> dict[str, Json]:
    """No interval: the values of one document rise and fall together, so it would be too narrow."""
    return {
        "precision": {"passed": values.right, "of": values.given},
        "recall": {"passed": values.right, "of": values.expected},
    }


def _ranked(counts: Counter[str], order: list[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], order.index(item[0])))
