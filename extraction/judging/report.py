"""Add verdicts up. Every document that is added stays in the total."""

from collections import Counter
from dataclasses import dataclass, field

from extraction.jsontext import Json
from extraction.judging.causes import CAUSES, STEPS
from extraction.judging.verdict import Verdict
from extraction.statistics import Rate


@dataclass
class RunReport:
    repair: bool = False
    task_status: str | None = None
    # Outputs with no reference, and documents with no settled reference.
    unreferenced: int = 0
    left_out: int = 0
    syntax: Rate = field(default_factory=Rate)
    schema: Rate = field(default_factory=Rate)
    fidelity: Rate = field(default_factory=Rate)
    end_to_end: Rate = field(default_factory=Rate)
    families: dict[str, Rate] = field(default_factory=dict)
    errors: Counter[str] = field(default_factory=Counter)
    steps: Counter[str] = field(default_factory=Counter)
    wrong_fields: Counter[str] = field(default_factory=Counter)
    failed_checks: Counter[str] = field(default_factory=Counter)
    # For each field, the references that do not label it.
    unlabelled: Counter[str] = field(default_factory=Counter)

    def add(self, verdict: Verdict, family: str = "", count: int = 1) -> None:
        self.syntax = self.syntax.plus(verdict.syntax, count)
        self.schema = self.schema.plus(verdict.schema, count)
        self.fidelity = self.fidelity.plus(verdict.fidelity, count)
        self.end_to_end = self.end_to_end.plus(verdict.passed, count)
        if family:
            self.families[family] = self.families.get(family, Rate()).plus(verdict.passed, count)
        self.failed_checks.update(dict.fromkeys(verdict.failed_checks, count))
        if verdict.cause:
            self.errors[verdict.cause] += count
            self.wrong_fields.update(dict.fromkeys(verdict.fields, count))
            causes = {verdict.cause, *verdict.fields.values()}
            self.steps.update({CAUSES[cause].step: count for cause in causes})

    @property
    def ranked_errors(self) -> list[tuple[str, int]]:
        return _ranked(self.errors, list(CAUSES))

    @property
    def ranked_steps(self) -> list[tuple[str, int]]:
        return _ranked(self.steps, list(STEPS))

    def to_dict(self) -> dict[str, Json]:
        return {
            "documents": self.end_to_end.of,
            "unreferenced": self.unreferenced,
            "left_out": self.left_out,
            "repair": self.repair,
            "syntax": self.syntax.to_dict(),
            "schema": self.schema.to_dict(),
            "fidelity": self.fidelity.to_dict(),
            "end_to_end": self.end_to_end.to_dict(),
            "errors": dict(self.ranked_errors),
            "dominant_step": next((step for step, _count in self.ranked_steps), None),
            "dominant_error": next((cause for cause, _count in self.ranked_errors), None),
            "task_status": self.task_status,
            "families": {
                name: {"passed": rate.passed, "of": rate.of} for name, rate in self.families.items()
            },
            "wrong_fields": dict(sorted(self.wrong_fields.items())),
            "failed_checks": dict(sorted(self.failed_checks.items())),
            "unlabelled": dict(sorted(self.unlabelled.items())),
        }


def _ranked(counts: Counter[str], order: list[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], order.index(item[0])))
