"""Measure one opponent in a game of alternating offers: what it demands in each round, and the least it would take.

An opponent's move depends on its view alone, so it can be shown many offers in one turn.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

from glee_mcp.advisor.haggling.clock import LAST_SAFE_ROUND
from glee_mcp.advisor.haggling.tables import LAST_OFFERS
from glee_mcp.arena.house import Opponent
from glee_mcp.games import Action, Json, Match

OPEN_KNOTS = (1, 3, 5, 7, 9, 13, 19, 29, 49, 87, 91, 95)
"""The rounds of an open game that are measured, or the rounds after them, by whose turn it is."""
HALVINGS = 8


@dataclass(frozen=True, slots=True)
class ProbeMoves:
    """A family's moves, in terms of what the opponent gains."""

    offer: Callable[[float], Json]
    """The fields of a `last_offer` that leaves it so much."""
    move: Callable[[Json, float], Action]
    """Our move, in a view, that refuses its offer or makes one that leaves it so much."""
    demand: Callable[[Action], float | None]
    most: float
    """The most that it could be left."""
    usual: float
    """What a generous offer of ours leaves it."""


@dataclass(slots=True)
class OpponentTrace:
    """One opponent's demand, and the least that it accepts, by round."""

    demands: dict[int, float] = field(default_factory=dict)
    limits: dict[int, float] = field(default_factory=dict)
    left_in: int | None = None
    """The round in which it ended the game rather than go on."""
    takes_last: list[bool] | None = None
    """Whether it would have taken each of `LAST_OFFERS` then."""
    label: float = 0.0
    is_wall: bool = False


def trace(match: Match, opponent: Opponent, probes: ProbeMoves, rng: random.Random) -> OpponentTrace:
    """Play against `opponent`, conceding a little but too little for a deal, and probe it on the way."""
    found, horizon, generosity = OpponentTrace(), match.state.get("max_rounds"), rng.random()
    visible = list(match.view(opponent.player))  # a real view copies the history, which would take most of the time

    def is_measured(round_number: int) -> bool:
        return bool(horizon) or round_number - (round_number + 1) % 2 in OPEN_KNOTS

    while not match.over and (now := match.state["round"]) <= (horizon or LAST_SAFE_ROUND + 1):
        if not (is_measured(now) or is_measured(now + 2)):
            match.state["round"] += 2  # playing these rounds would take time, and show nothing
            continue
        if match.on_turn != opponent.player:
            match.play(probes.move(match.state, probes.usual * generosity * (1 - 0.7 ** (now / 2))))
            continue
        view = {key: match.state[key] for key in visible}
        if view["phase"] == "decision":
            move = _answer(opponent, view, probes, -0.01)
            if now == horizon or "walk" in move["decision"].lower():
                found.left_in = now
                found.takes_last = [_takes(opponent, view, probes, max(left, 1e-4)) for left in LAST_OFFERS]
                break
            if is_measured(now):
                found.limits[now] = _limit(opponent, view, probes)
        else:
            move = opponent.move(view)
        match.play(move)
        if (demand := probes.demand(move)) is not None and is_measured(match.state["round"]):
            found.demands[match.state["round"]] = max(demand, 0.0)
    return found


def _answer(opponent: Opponent, view: Json, probes: ProbeMoves, left: float) -> Action:
    return opponent.move({**view, "last_offer": view["last_offer"] | probes.offer(left)})


def _takes(opponent: Opponent, view: Json, probes: ProbeMoves, left: float) -> bool:
    return "accept" in _answer(opponent, view, probes, left)["decision"].lower()


def _limit(opponent: Opponent, view: Json, probes: ProbeMoves) -> float:
    low, high = 0.0, probes.most
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if _takes(opponent, view, probes, middle) else (middle, high)
    return (low + high) / 2
