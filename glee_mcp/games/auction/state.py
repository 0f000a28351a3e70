"""The state of an auction."""

from typing import NotRequired

from typing_extensions import TypedDict

from glee_mcp.games.own_values import ValuedState
from glee_mcp.games.types import Player


class Turn(TypedDict):
    round: int
    player: Player
    message: str
    sealed_bid: bool
    bid: NotRequired[float]
    response_time_ms: NotRequired[object]


class AuctionState(ValuedState):
    history: list[Turn]
    _seed: NotRequired[int]


def has_bid(view: AuctionState, player: Player) -> bool:
    return any(row["sealed_bid"] and row["player"] == player for row in view["history"])
