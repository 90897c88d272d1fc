"""What outputs took, in tokens, money and time, as far as their lines say."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation

from extraction.files.lines import OutputLine
from extraction.jsontext import Json, is_number
from extraction.responses import snake_cased

# By name: input_tokens, output_tokens, cost and seconds. Any may be lacking.
Spend = dict[str, Decimal]

_MAX_FIGURE = Decimal(10) ** 15
_SMALLEST = Decimal("1e-12")
# Anthropic counts these apart from `input_tokens`. OpenAI's count includes them.
_CACHED = "cache_creation_input_tokens", "cache_read_input_tokens"


def spend_of(line: OutputLine) -> tuple[Spend, list[str]]:
    """The line's figures, and the names of those that are given but are no figure."""
    if line.usage is line.input_tokens is line.output_tokens is line.cost is line.seconds is None:
        return {}, []
    usage = _with_thinking(snake_cased(line.usage))
    given = {
        "input_tokens": (line.input_tokens, usage.get("input_tokens"), usage.get("prompt_tokens")),
        "output_tokens": (
            line.output_tokens,
            usage.get("output_tokens"),
            usage.get("completion_tokens"),
        ),
        "cost": (line.cost, usage.get("cost")),
        "seconds": (line.seconds,),
    }
    spend, unreadable = {}, []
    for name, values in given.items():
        if (value := next((value for value in values if value not in (None, "")), None)) is None:
            continue
        if (figure := _figure(value)) is None:
            unreadable.append(name)
        else:
            spend[name] = figure
    if "input_tokens" in spend and line.input_tokens is None:
        spend["input_tokens"] += _sum(usage, *_CACHED)
    if line.usage and not spend.keys() & {"input_tokens", "output_tokens"}:
        unreadable.append("usage")
    return spend, unreadable


def _with_thinking(usage: dict[str, Json]) -> dict[str, Json]:
    """Google bills thinking as output, but counts it apart. It also omits a count that is zero."""
    if _figure(usage.get("prompt_token_count")) is not None:
        return usage | {
            "input_tokens": _sum(usage, "prompt_token_count", "tool_use_prompt_token_count"),
            "output_tokens": _sum(usage, "candidates_token_count", "thoughts_token_count"),
        }
    # In OpenAI's format, only its total has the thinking.
    prompt, completion, total = (
        _figure(usage.get(f"{name}_tokens")) for name in ("prompt", "completion", "total")
    )
    if prompt and completion is not None and total and total > prompt + completion:
        return usage | {"completion_tokens": total - prompt}
    return usage


def _sum(usage: dict[str, Json], *names: str) -> Decimal:
    return sum((_figure(usage.get(name)) or Decimal(0) for name in names), Decimal(0))


def cost_in_words(cost: Decimal) -> str:
    """Two digits at least, so that a cheap run does not read as free."""
    return f"{cost:.{max(4, 1 - cost.adjusted()) if cost else 4}f}"


def _figure(value: Json) -> Decimal | None:
    """A table has it as text, perhaps with a decimal comma."""
    if isinstance(value, str) and value.startswith("0,"):
        value = value.replace(",", ".")
    try:
        figure = Decimal(value) if is_number(value) or isinstance(value, str) else None
    except InvalidOperation:
        return None
    if figure is None or not figure.is_finite() or not 0 <= figure < _MAX_FIGURE:
        return None
    return figure.quantize(_SMALLEST) if int(figure.as_tuple().exponent) < -12 else figure


@dataclass(frozen=True)
class Total:
    amount: Decimal = Decimal(0)
    # How many outputs had the figure.
    outputs: int = 0

    @property
    def mean(self) -> Decimal:
        return self.amount / self.outputs


@dataclass
class SpendTotals:
    totals: dict[str, Total] = field(default_factory=dict)

    @classmethod
    def of(cls, spends: Iterable[Mapping[str, Json]]) -> "SpendTotals":
        found = cls()
        for spend in spends:
            found.add(spend)
        return found

    @classmethod
    def from_json(cls, stored: Mapping[str, Json]) -> "SpendTotals":
        return cls({name: Total(Decimal(amount), n) for name, (amount, n) in stored.items()})

    def to_json(self) -> dict[str, Json]:
        return {name: [t.amount, t.outputs] for name, t in self.totals.items() if t.outputs}

    def add(self, spend: Mapping[str, Json]) -> None:
        for name, amount in spend.items():
            self._add(name, amount, 1)

    def merge(self, other: "SpendTotals", sign: int = 1) -> None:
        for name, total in other.totals.items():
            self._add(name, sign * total.amount, sign * total.outputs)

    def _add(self, name: str, amount: Decimal, outputs: int) -> None:
        before = self.totals.get(name) or Total()
        self.totals[name] = Total(before.amount + amount, before.outputs + outputs)
