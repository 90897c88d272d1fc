"""What a run asks of the model, and what it may spend."""

from decimal import Decimal
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from extraction.language import _

MAX_STEPS = 100
MAX_CONCURRENCY = 64


class Settings(BaseModel):
    """How each document is asked about. The limits are for one document."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # Generated from the contract when empty.
    instructions: str = ""
    # None leaves it to the server: some reasoning models refuse any other.
    temperature: float | None = Field(default=None, ge=0, le=2)
    constrained: bool = False
    tools: bool = True
    # How many of the examples go in each prompt.
    examples: int = Field(default=0, ge=0, le=20)
    max_steps: int = Field(default=8, ge=1, le=MAX_STEPS)
    max_retries: int = Field(default=2, ge=0, le=MAX_STEPS)
    max_tokens: int = Field(default=2048, ge=1, le=1_000_000)
    timeout: float = Field(default=120, ge=0.1, le=3600)


class Policy(BaseModel):
    """Limits on a whole run. Prices are for a million tokens, in the budget's currency."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    concurrency: int = Field(default=1, ge=1, le=MAX_CONCURRENCY)
    requests_per_minute: int | None = Field(default=None, ge=1, le=10**6)
    budget_tokens: int | None = Field(default=None, ge=1, le=10**15)
    budget_money: Decimal | None = Field(default=None, ge=0, max_digits=15)
    input_price: Decimal | None = Field(default=None, ge=0, max_digits=15)
    output_price: Decimal | None = Field(default=None, ge=0, max_digits=15)

    @model_validator(mode="after")
    def _has_both_prices(self) -> Self:
        prices = self.input_price, self.output_price
        if None in prices and (self.budget_money is not None or prices != (None, None)):
            raise ValueError(_("A cost needs both prices, for input and for output tokens."))
        return self

    def cost(self, input_tokens: int, output_tokens: int) -> Decimal | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1_000_000

    def affords(self, input_tokens: int, output_tokens: int) -> bool:
        if self.budget_tokens and input_tokens + output_tokens > self.budget_tokens:
            return False
        cost = self.cost(input_tokens, output_tokens)
        return self.budget_money is None or (cost or 0) <= self.budget_money
