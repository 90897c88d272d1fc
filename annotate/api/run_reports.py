"""The shapes of reports. Each has more keys than these, which docs/reference/commands.md lists."""

from pydantic import BaseModel, ConfigDict, Field

from extraction.agreement.status import Status


class Figures(BaseModel):
    model_config = ConfigDict(extra="allow")


class Share(BaseModel):
    passed: int
    of: int


class Rate(Share):
    interval: list[float] | None = Field(description="Wilson's, at 95%. Null for 0 of 0.")


class Totals(Figures):
    documents: int
    syntax: Rate
    # `schema` is the name of one of pydantic's methods.
    conforming: Rate = Field(alias="schema")
    fidelity: Rate
    end_to_end: Rate
    precision: Share
    recall: Share


class Report(Totals):
    unreferenced: int
    repair: bool
    scripted: bool = Field(description="No model answered, so it measures no model.")
    errors: dict[str, int] = Field(description="Failed documents, by cause.")
    dominant_step: str | None
    dominant_error: str | None
    task_status: Status | None
    families: dict[str, Share]


class HeldOutReport(Totals):
    scripted: bool
    times_scored: int = Field(description="By all of the project's runs.")
    unseen: Totals = Field(description="On the documents whose verdicts nobody has opened.")


class Comparison(Figures):
    both: int
    only_a: int = Field(description="Right in `run` alone: what `other` broke.")
    only_b: int = Field(description="Right in `other` alone: what it fixed.")
    neither: int
    p_value: float = Field(description="McNemar's exact test.")
    a: Totals
    b: Totals
