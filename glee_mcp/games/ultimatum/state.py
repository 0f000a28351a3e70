"""The state of an ultimatum."""

from typing import NotRequired, cast

from typing_extensions import TypedDict

from glee_mcp.games.own_values import TOP, ValuedState, cents, value
from glee_mcp.games.types import Player


class Offer(TypedDict):
    player_1_share: float
    player_2_share: float
    message: str
    proposer: Player
    round: int


class Round(TypedDict):
    round: int
    offer: Offer
    decision: str
    decided_by: Player
    counteroffer: NotRequired[object]
    message: NotRequired[str | None]
    response_time_ms: NotRequired[object]


class UltimatumState(ValuedState):
    last_offer: Offer | None
    history: list[Round]


def on_table(view: UltimatumState) -> Offer:
    """The offer that a decision answers."""
    return cast(Offer, view["last_offer"])


def offers(view: UltimatumState) -> list[Offer]:
    """Every offer so far, one for each round."""
    made, last = [row["offer"] for row in view["history"]], view["last_offer"]
    return [*made, last] if last and last["round"] > len(made) else made


def share(offer: Offer, player: Player) -> float:
    return offer["player_1_share"] if player == "player_1" else offer["player_2_share"]


def gain(view: UltimatumState, player: Player, offer: Offer) -> float:
    return float(share(offer, player) - value(view, player))


def surplus(state: UltimatumState) -> float:
    """What the two have to share, which may be nothing or less."""
    return cents(TOP - value(state, "player_1") - value(state, "player_2"))
