from random import Random

import pytest

from benchmarks.unseen import final, selection
from glee_mcp.games import FAMILIES, Match

OFF_GRID = {
    "bargaining": [
        {"money_to_divide": 7, "delta_1": 0.3},
        {"horizon_known": True, "max_rounds": 1},
        {"horizon_known": True, "max_rounds": 5},
    ],
    "negotiation": [
        {"player_1_value": 0, "player_2_value": 3.7},
        {"player_1_value": 640, "player_2_value": 55},
        {"horizon_known": True, "max_rounds": 3},
    ],
    "persuasion": [
        {"is_buyer_know_p": False},
        {"product_price": 10, "v": 9, "u": 2, "total_rounds": 1},
        {"product_price": 10, "v": 30, "u": 12, "p": 0.99},
    ],
}


@pytest.mark.parametrize("opponent", [selection.opponent, final.opponent], ids=["selection", "final"])
@pytest.mark.parametrize("family", OFF_GRID)
def test_self_play_is_legal_and_depends_only_on_the_seed_and_the_view(family, opponent):
    grid = FAMILIES[family].grid()
    for seed in range(60):
        config = Random(seed).choice(grid)
        if seed % 2:
            config = config | OFF_GRID[family][seed % 3]
        match = Match.start(family, config, seed)
        players = {seat: opponent(family, seat, seed) for seat in ("player_1", "player_2")}
        while not match.over:
            seat = match.on_turn
            move = players[seat](match.view(seat))
            assert move == opponent(family, seat, seed)(match.view(seat))
            match.play(move)
        if family == "negotiation":
            assert min(match.payoff(seat) for seat in players) >= 0
