"""The grid and the state of a game of persuasion."""

from itertools import product
from typing import NotRequired

from typing_extensions import TypedDict

from glee_mcp.games.state import State

PRICES = (100, 10_000, 1_000_000)
CHANCES = (1 / 3, 0.5, 0.8)
MARKUPS = (1.2, 1.25, 2.0, 3.0, 4.0)
"""What a high-quality unit can be worth to the buyer, as multiples of the price."""
GRID = [
    {
        "total_rounds": 20,
        "product_price": price,
        "p": p,
        "v": markup * price,
        "u": 0.0,
        "is_seller_know_cv": knows,
        "seller_message_type": mode,
    }
    for p, markup, price, knows, mode in product(CHANCES, MARKUPS, PRICES, (True, False), ("text", "binary"))
]


class Round(TypedDict):
    round: int
    quality: NotRequired[str | None]
    seller_message: str | None
    buyer_decision: str
    bought: bool | int
    seller_payoff: NotRequired[float]
    buyer_payoff: NotRequired[float]
    response_time_ms: NotRequired[object]


class PersuasionState(State):
    total_rounds: int
    product_price: float
    p: NotRequired[float]
    v: NotRequired[float]
    u: NotRequired[float]
    is_seller_know_cv: NotRequired[object]
    is_buyer_know_p: NotRequired[object]
    seller_message_type: str
    current_quality: NotRequired[str]
    seller_message: NotRequired[str | None]
    history: list[Round]
    seller_total_payoff: NotRequired[float]
    buyer_total_payoff: NotRequired[float]
    _qualities: NotRequired[list[str]]


def said(turn: PersuasionState | Round) -> str:
    """The seller's message of that round."""
    return turn.get("seller_message") or ""


def high_and_low(history: list[Round], *, bought: bool) -> tuple[int, int]:
    """How many units of each quality were bought, or passed on."""
    qualities = [row.get("quality") for row in history if row["bought"] == bought]
    return qualities.count("high"), qualities.count("low")


def unit_payoff(view: PersuasionState, quality: str | None) -> float:
    """What buying a unit of this quality pays the buyer."""
    return (view["v"] if quality == "high" else view["u"]) - view["product_price"]


def total_payoff(view: PersuasionState, *, sells: bool) -> float | None:
    return view.get("seller_total_payoff") if sells else view.get("buyer_total_payoff")
