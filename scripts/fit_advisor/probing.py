"""Measure one opponent in a game of alternating offers: what it demands in each round, and the least it would take.

An opponent's move depends on its view alone, so it can be shown many offers in one turn.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

from glee_mcp.advisor.haggling.belief import GENEROUS, LAST_OFFERS
from glee_mcp.advisor.haggling.clock import LAST_SAFE_ROUND
from glee_mcp.arena.house import Opponent
from glee_mcp.games import Action, Json, Match

OPEN_KNOTS = (1, 3, 5, 7, 11, 15, 21, 29, 41, 61, 87, 91, 95)
"""The rounds of an open game that are measured, or the rounds after them, by whose turn it is."""
HALVINGS = 8
REACTION_ROUNDS = (7, 8)
"""The rounds in which it is shown two other pasts, to measure how it reacts."""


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
    """Whether it would have taken each of `LAST_OFFERS` then, after generous offers."""
    takes_last_stalled: list[bool] | None = None
    """The same after offers that left it nothing."""
    reaction: float | None = None
    """How far its limit falls for each unit that our earlier offers left it."""
    label: float = 0.0


def trace(
    match: Match, opponent: Opponent, probes: ProbeMoves, rng: random.Random, *, every_round: bool = False
) -> OpponentTrace:
    """Play against `opponent`, conceding a little but too little for a deal, and probe it on the way."""
    found, horizon, generosity = OpponentTrace(), match.state.get("max_rounds"), rng.random()
    visible = list(match.view(opponent.player))  # a real view copies the history, which would take most of the time
    while not match.over and (now := match.state["round"]) <= (horizon or LAST_SAFE_ROUND + 1):
        if match.on_turn != opponent.player:
            match.play(probes.move(match.state, probes.usual * generosity * (1 - 0.7 ** (now / 2))))
            continue
        view = {key: match.state[key] for key in visible}
        if view["phase"] == "decision":
            move = _answer(opponent, view, probes, -0.01)
            if now == horizon or "walk" in move["decision"].lower():
                found.left_in = now
                found.takes_last_stalled, found.takes_last = (
                    [_takes(opponent, past, probes, max(left, 1e-4)) for left in LAST_OFFERS]
                    for past in _other_pasts(view, probes)
                )
                break
            if now in REACTION_ROUNDS:
                stalled, courted = (_limit(opponent, past, probes) for past in _other_pasts(view, probes))
                found.reaction = (stalled - courted) / GENEROUS
            if every_round or horizon or now - (now + 1) % 2 in OPEN_KNOTS:
                found.limits[now] = _limit(opponent, view, probes)
        else:
            move = opponent.move(view)
        match.play(move)
        at = match.state["round"]
        if (demand := probes.demand(move)) is not None and (every_round or horizon or at - (at + 1) % 2 in OPEN_KNOTS):
            found.demands[at] = max(demand, 0.0)
    return found


def _other_pasts(view: Json, probes: ProbeMoves) -> list[Json]:
    """A decision's view had we stalled all along, and had we turned generous after our first offer."""

    def rewritten(row: Json, left: float) -> Json:
        ours = (view["round"] - row["round"]) % 2 == 0
        return {**row, "offer": row["offer"] | probes.offer(left if row["round"] > 2 else 0.0)} if ours else row

    return [{**view, "history": [rewritten(row, left) for row in view["history"]]} for left in (0.0, GENEROUS)]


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
