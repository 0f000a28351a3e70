"""The grid and the state of a bargaining game."""

from itertools import product
from typing import NotRequired, cast

from typing_extensions import TypedDict

from glee_mcp.games.state import State, horizon_fields
from glee_mcp.games.types import Action, Player

DELTA = {"player_1": "delta_1", "player_2": "delta_2"}
DELTAS = (0.8, 0.9, 0.95, 1.0)
POTS = (100, 10_000, 1_000_000)
GRID = [
    {
        **horizon_fields(rounds),
        "money_to_divide": pot,
        "delta_1": alice,
        "delta_2": bob,
        "complete_information": complete,
        "messages_allowed": messages,
    }
    for alice, bob, pot, rounds, complete, messages in product(
        DELTAS, DELTAS, POTS, (12, None), (True, False), (True, False)
    )
]


class Offer(TypedDict):
    player_1_gain: float
    player_2_gain: float
    message: NotRequired[object]
    proposer: Player
    round: int


class Round(TypedDict):
    round: int
    proposer: Player
    offer: Offer
    decision: str
    response_time_ms: NotRequired[object]


class BargainingState(State):
    proposer: NotRequired[object]
    money_to_divide: float
    delta_1: NotRequired[float | None]
    delta_2: NotRequired[float | None]
    last_offer: NotRequired[Offer | None]
    history: list[Round]


def seen_delta(view: BargainingState, player: Player) -> float | None:
    """None where it is hidden."""
    return view.get("delta_1") if player == "player_1" else view.get("delta_2")


def delta(view: BargainingState, player: Player) -> float:
    """A delta that is not hidden: one's own, or either in the referee's state."""
    return cast(float, seen_delta(view, player))


def on_table(view: BargainingState) -> Offer:
    """The offer that a decision answers."""
    return cast(Offer, view["last_offer"])


def gain(offer: Offer, player: Player) -> float:
    return offer["player_1_gain"] if player == "player_1" else offer["player_2_gain"]


def gain_asked(move: Action, player: Player) -> float | None:
    return move.get("alice_gain") if player == "player_1" else move.get("bob_gain")


def discounted(view: BargainingState, player: Player, amount: float) -> float:
    """What a gain agreed in this round pays `player`."""
    return float(round(amount * delta(view, player) ** (view["round"] - 1), 2))
