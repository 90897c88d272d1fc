"""The three verdicts on one output."""

from dataclasses import dataclass, field

from extraction.jsontext import Json


@dataclass(frozen=True)
class Verdict:
    """A later verdict is `None` when an earlier one failed."""

    syntax: bool
    schema: bool | None = None
    fidelity: bool | None = None
    cause: str | None = None
    # The outcome of each wrong field, by path.
    fields: dict[str, str] = field(default_factory=dict)
    failed_checks: list[str] = field(default_factory=list)
    # One sentence for people to read. Its wording may change.
    explanation: str = field(default="", compare=False)

    @property
    def passed(self) -> bool:
        return self.fidelity is True

    def to_dict(self) -> dict[str, Json]:
        return {
            "syntax": self.syntax,
            "schema": self.schema,
            "fidelity": self.fidelity,
            "cause": self.cause,
            "fields": dict(self.fields),
            "failed_checks": list(self.failed_checks),
            "explanation": self.explanation,
        }
