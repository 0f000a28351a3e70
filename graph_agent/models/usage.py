"""What model calls cost, and the limits on it."""

from dataclasses import dataclass

from typing_extensions import TypedDict


class UsageTotals(TypedDict):
    """A `Usage` as JSON."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None


@dataclass(frozen=True, slots=True)
class Usage:
    """Model calls, with their tokens and their cost."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """US dollars, for the calls whose price is known; None if no call's is."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def totals(self) -> UsageTotals:
        return UsageTotals(
            calls=self.calls, input_tokens=self.input_tokens, output_tokens=self.output_tokens, cost=self.cost
        )

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            sum(costs) if costs else None,
        )

    def __mul__(self, factor: float) -> "Usage":
        calls, read, written = (round(count * factor) for count in (self.calls, self.input_tokens, self.output_tokens))
        return Usage(calls, read, written, None if self.cost is None else self.cost * factor)

    def __str__(self) -> str:
        cost = "price unknown" if self.cost is None else f"${self.cost:,.4f}"
        return f"{self.calls:,} model calls, {self.tokens:,} tokens, {cost}"


@dataclass(frozen=True, slots=True)
class Spending:
    """The limits `--max-cost` and `--token-budget`, and training's on calls."""

    max_cost: float | None = None
    token_budget: int | None = None
    max_calls: int | None = None

    @property
    def has_limit(self) -> bool:
        return (self.max_cost, self.token_budget, self.max_calls) != (None, None, None)

    def reached(self, usage: Usage) -> str | None:
        """The limit that `usage` has reached, in words."""
        if self.max_cost is not None and (usage.cost or 0) >= self.max_cost:
            return f"the cost limit of ${self.max_cost:g} is reached"
        if self.token_budget is not None and usage.tokens >= self.token_budget:
            return f"the budget of {self.token_budget:,} tokens is spent"
        if self.max_calls is not None and usage.calls >= self.max_calls:
            return f"the budget of {self.max_calls:,} model calls is spent"
        return None


def no_calls_warning(names: list[str]) -> str:
    return f"The limit saw no model calls of {', '.join(names)}. Only calls through LangChain count toward it."
