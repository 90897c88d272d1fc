"""Two runs on the same documents: what the second fixed, and what it broke."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from extraction.contract.fields import Field, is_within
from extraction.jsontext import Json
from extraction.statistics import Rate, mcnemar
from extraction.verdicts.assessment import Assessment, Note
from extraction.verdicts.report import RunReport

SIGNIFICANCE = 0.05


class Change(StrEnum):
    """In which of the two runs a document is right."""

    BOTH = "both"
    ONLY_A = "only_a"
    ONLY_B = "only_b"
    NEITHER = "neither"

    @classmethod
    def of(cls, in_a: bool, in_b: bool) -> "Change":
        return (cls.BOTH if in_b else cls.ONLY_A) if in_a else (cls.ONLY_B if in_b else cls.NEITHER)


@dataclass
class Paired:
    both: int = 0
    only_a: int = 0
    only_b: int = 0
    neither: int = 0

    def add(self, in_a: bool, in_b: bool, count: int) -> None:
        name = Change.of(in_a, in_b)
        setattr(self, name, getattr(self, name) + count)

    @property
    def total(self) -> int:
        return self.both + self.only_a + self.only_b + self.neither

    @property
    def a(self) -> Rate:
        return Rate(self.both + self.only_a, self.total)

    @property
    def b(self) -> Rate:
        return Rate(self.both + self.only_b, self.total)

    @property
    def gain(self) -> int:
        return self.only_b - self.only_a

    @property
    def p_value(self) -> float:
        return mcnemar(self.only_a, self.only_b)

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANCE

    def to_dict(self) -> dict[str, Json]:
        p = self.p_value
        return vars(self) | {"p_value": round(p, 6) if p >= 0.001 else float(f"{p:.3g}")}


@dataclass
class PairedReport:
    a: RunReport = field(default_factory=RunReport)
    b: RunReport = field(default_factory=RunReport)
    end_to_end: Paired = field(default_factory=Paired)
    # Whether the output met the contract.
    form: Paired = field(default_factory=Paired)
    # End to end, with differences of punctuation or format forgiven.
    loosely: Paired = field(default_factory=Paired)
    fields: dict[str, Paired] = field(default_factory=dict)
    families: dict[str, Paired] = field(default_factory=dict)

    @classmethod
    def over(cls, fields: Iterable[Field], a: RunReport, b: RunReport) -> "PairedReport":
        return cls(a, b, fields={field.name: Paired() for field in fields})

    def add(self, a: Assessment, b: Assessment, family: str = "", count: int = 1) -> None:
        self.a.add(a, family, count)
        self.b.add(b, family, count)
        passed = a.verdict.passed, b.verdict.passed
        self.end_to_end.add(*passed, count)
        self.form.add(a.verdict.schema is True, b.verdict.schema is True, count)
        self.loosely.add(_passes_loosely(a), _passes_loosely(b), count)
        if family:
            self.families.setdefault(family, Paired()).add(*passed, count)
        for name, paired in self.fields.items():
            if name not in a.unlabelled and name not in b.unlabelled:
                paired.add(_is_right(a, name), _is_right(b, name), count)

    def to_dict(self) -> dict[str, Json]:
        return self.end_to_end.to_dict() | {
            "documents": self.end_to_end.total,
            "a": self.a.totals(),
            "b": self.b.totals(),
            "form": self.form.to_dict(),
            "fields": {name: paired.to_dict() for name, paired in self.fields.items()},
            "families": {name: paired.to_dict() for name, paired in self.families.items()},
        }


def has_wrong(wrong_paths: Iterable[str], name: str) -> bool:
    return any(is_within(path, name) for path in wrong_paths)


def _is_right(assessment: Assessment, name: str) -> bool:
    """No field is right in an output that breaks the contract."""
    verdict = assessment.verdict
    return verdict.schema is True and not has_wrong(verdict.fields, name)


def _passes_loosely(assessment: Assessment) -> bool:
    return assessment.verdict.passed or Note.FORMAT_ONLY in assessment.notes
