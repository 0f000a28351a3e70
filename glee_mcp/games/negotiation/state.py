"""The grid and the state of a negotiation."""

import math
from itertools import product
from typing import NotRequired, cast

from typing_extensions import TypedDict

from glee_mcp.games.own_values import ValuedState, value
from glee_mcp.games.state import horizon_fields
from glee_mcp.games.types import Player

SCALES = (100, 10_000, 1_000_000)
VALUES = (0.8, 1.0, 1.2, 1.5)
"""What the product can be worth to a player, as multiples of the game's scale."""
GRID = [
    {
        **horizon_fields(rounds),
        "player_1_value": seller * scale,
        "player_2_value": buyer * scale,
        "complete_information": complete,
        "messages_allowed": messages,
    }
    for seller, buyer, scale, rounds, complete, messages in product(
        VALUES, VALUES, SCALES, (1, 10, None), (True, False), (True, False)
    )
    if seller < buyer or not complete
]


class Offer(TypedDict):
    price: float
    message: NotRequired[object]
    from_player: NotRequired[Player]
    round: NotRequired[int]


class Round(TypedDict):
    round: int
    offer: Offer
    decision: str
    decided_by: Player
    response_time_ms: NotRequired[object]
    counteroffer: NotRequired[object]


class NegotiationState(ValuedState):
    last_offer: NotRequired[Offer | None]
    history: list[Round]


def on_table(view: NegotiationState) -> Offer:
    """The offer that a decision answers."""
    return cast(Offer, view["last_offer"])


def surplus(state: NegotiationState) -> float:
    """What the two have to share, which may be nothing or less."""
    return value(state, "player_2") - value(state, "player_1")


def profit(view: NegotiationState, player: Player, price: float) -> float:
    return price - value(view, player) if player == "player_1" else value(view, player) - price


def scale_of(amount: float) -> float:
    """The scale of a negotiation: the power of ten nearest to a value. On the grid, both values give the same."""
    return float(10 ** round(math.log10(amount))) if amount > 0 else 1.0
