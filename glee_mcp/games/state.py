"""The keys of a `game_state` that families share. Each family's `state.py` adds its own.

These types describe the platform's own JSON, so a state stays a plain dict. What a seat may not see is left out of its
view, and a configuration is the part of a state that never changes.
"""

import math
from typing import NotRequired

from typing_extensions import TypedDict, TypeVar  # on Python 3.11, pydantic reads no other TypedDict

from glee_mcp.games.types import ROUND_CAP, Json, Player


class State(TypedDict):
    """What the state of every family has."""

    round: int
    phase: str
    current_player: Player
    result: NotRequired[Json | None]
    max_rounds: NotRequired[int]
    complete_information: NotRequired[object]
    messages_allowed: NotRequired[object]


View = TypeVar("View", bound=State)


def finish(state: State, result: Json) -> None:
    state["phase"] = "completed"
    state["result"] = result


def result_of(state: State) -> Json:
    """The result of a finished game."""
    return state["result"] or {}


def zero_payoffs(outcome: str, **details: object) -> Json:
    return {"player_1_payoff": 0, "player_2_payoff": 0, "outcome": outcome, **details}


def horizon_fields(max_rounds: int | None) -> Json:
    return {"horizon_known": False} if max_rounds is None else {"max_rounds": max_rounds, "horizon_known": True}


def is_last_round(view: State) -> bool:
    """Whether the announced horizon ends with this round."""
    return view["round"] >= view.get("max_rounds", math.inf)


def is_final_round(view: State) -> bool:
    """Whether no round can follow this one, in a game with or without an announced limit."""
    return view["round"] >= view.get("max_rounds", ROUND_CAP)
