"""The final test population plays by the rules. It meets only itself here, never the advisor."""

from random import Random

import pytest

from benchmarks.unseen.final import opponent
from glee_mcp.games import FAMILIES, Match

OFF_GRID = {
    "bargaining": {"money_to_divide": 7, "delta_1": 0.5, "max_rounds": 3, "horizon_known": True},
    "negotiation": {"player_1_value": 0, "player_2_value": 3.7, "max_rounds": 5, "horizon_known": True},
    "persuasion": {"p": 0.1, "product_price": 3, "v": 40, "u": 1, "total_rounds": 7, "is_buyer_know_p": False},
}


@pytest.mark.parametrize("on_grid", [True, False])
@pytest.mark.parametrize("family", OFF_GRID)
def test_self_play_is_legal_and_depends_only_on_the_seed_and_the_view(family, on_grid):
    for seed, config in enumerate(Random(0).sample(FAMILIES[family].grid(), 60)):
        match = Match.start(family, config if on_grid else config | OFF_GRID[family], seed=seed)
        seats = {player: opponent(family, player, seed) for player in ("player_1", "player_2")}
        while not match.over:
            player = match.on_turn
            move = seats[player](match.view(player))
            assert move == opponent(family, player, seed)(match.view(player))
            match.play(move)
        if family != "persuasion":
            assert min(match.payoff(player) for player in seats) >= 0
