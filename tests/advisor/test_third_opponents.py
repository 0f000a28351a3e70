"""The third set of unseen opponents plays legal, repeatable games."""

import random

import pytest

from benchmarks.unseen.third import opponent
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES, PLAYERS, Match, play


def self_play(family, seed):
    match = Match.start(family, FAMILIES[family].draw(random.Random(seed)), seed)
    return play(match, {player: opponent(family, player, seed) for player in PLAYERS})  # raises on an illegal move


@pytest.mark.parametrize("family", PLATFORM_FAMILIES)
def test_self_play_is_legal_and_the_same_seed_gives_the_same_game(family):
    for seed in range(25):
        match = self_play(family, seed)
        assert match.over
        assert match.state == self_play(family, seed).state
