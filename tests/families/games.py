"""Games of the two families with private values, at a chosen point."""

import random

import pytest

from glee_mcp.games import FAMILIES, Match, random_move
from glee_mcp.games.own_values import config_of

ULTIMATUM, AUCTION = "ultimatum", "first-price-auction"
both_families = pytest.mark.parametrize("family", [ULTIMATUM, AUCTION])


def after(family, *moves, values=(30, 40), seed=0):
    match = Match.start(family, config_of(*values), seed)
    for move in moves:
        match.play(move)
    return match


def last_answer(share, values=(30, 40)):
    """An ultimatum in round 10, in which the proposer is offered `share`."""
    counters = [{"decision": "reject", "my_share": ask} for ask in (*[95] * 8, 100 - share)]
    return after(ULTIMATUM, {"my_share": 95}, *counters, values=values)


def random_turns(family, games):
    """Each turn of games that are often long, with the move that is played once the loop's body has run."""
    rng = random.Random(family)
    for seed in range(games):
        match = Match.start(family, FAMILIES[family].draw(rng), seed)
        while menu := match.family.menu(match.state):
            tries = [random_move(menu, match.state, rng) for _ in range(1 + seed % 4 * 3)]
            move = min(tries, key=lambda move: "bid" in move or move.get("decision") in ("accept", "walkaway"))
            yield match, move
            match.play(move)
