"""The shapes that every family shares. They are the platform's own JSON, so they stay plain dicts."""

from typing import Any, Literal, TypedDict

Json = dict[str, Any]
Player = Literal["player_1", "player_2"]

PLAYERS: tuple[Player, Player] = ("player_1", "player_2")
OTHER: dict[str, Player] = {"player_1": "player_2", "player_2": "player_1"}

MAX_MESSAGE_LENGTH = 2000
ROUND_CAP = 99
"""Where a game with no announced horizon ends."""


class Action(TypedDict, total=False):
    """A move. A turn's `Menu` says which of these keys it takes."""

    decision: str
    alice_gain: float
    bob_gain: float
    product_price: float
    my_share: float
    bid: float
    message: str


class IllegalMove(ValueError):
    """A move that the rules, or the loss check, refuse. The text says why."""
