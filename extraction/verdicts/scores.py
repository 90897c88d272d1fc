"""A run's figures, as they are shown, stored and gated."""

from dataclasses import dataclass, field

from extraction.jsontext import Json
from extraction.statistics import ClusteredRate, Rate, rounded
from extraction.verdicts.value_counts import ValueCount

DOCUMENT_RATES = ("syntax", "schema", "fidelity", "end_to_end")
VALUE_RATES = ("precision", "recall", "f1")


@dataclass(frozen=True)
class Scores:
    precision: ClusteredRate = field(default_factory=ClusteredRate)
    recall: ClusteredRate = field(default_factory=ClusteredRate)
    # Twice the right values, of those given and those expected.
    f1: ClusteredRate = field(default_factory=ClusteredRate)

    @property
    def count(self) -> ValueCount:
        return ValueCount(self.recall.passed, self.precision.of, self.recall.of)

    def to_dict(self) -> dict[str, Json]:
        return {
            "precision": self.precision.to_dict(),
            "recall": self.recall.to_dict(),
            "f1": {"value": rounded(self.f1.share), "interval": self.f1.to_dict()["interval"]},
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Json]) -> "Scores":
        """What version 0.1.0 stored has the counts alone."""

        def bounded(name: str, rate: Rate) -> ClusteredRate:
            ends = stored.get(name, {}).get("interval")
            return ClusteredRate(rate.passed, rate.of, ends and (float(ends[0]), float(ends[1])))

        precision, recall = stored["precision"], stored["recall"]
        count = ValueCount(recall["passed"], precision["of"], recall["of"])
        return cls(*(bounded(name, getattr(count, name)) for name in VALUE_RATES))


@dataclass(frozen=True)
class Totals:
    """The figures that say nothing of any one field, family or cause."""

    syntax: Rate
    schema: Rate
    fidelity: Rate
    end_to_end: Rate
    values: Scores

    def to_dict(self) -> dict[str, Json]:
        rates = {name: getattr(self, name).to_dict() for name in DOCUMENT_RATES}
        return {"documents": self.end_to_end.of, **rates, **self.values.to_dict()}

    @classmethod
    def from_dict(cls, stored: dict[str, Json]) -> "Totals":
        rates = {name: Rate(stored[name]["passed"], stored[name]["of"]) for name in DOCUMENT_RATES}
        return cls(**rates, values=Scores.from_dict(stored))
