import random

import pytest

from glee_mcp.games import FAMILIES, PLAYERS, Match
from scripts.fit_advisor.best_response import ResponseSearch
from scripts.fit_advisor.simple_strategies import SimpleStrategy
from tests.advisor.playing import stonewall


@pytest.mark.parametrize("family", ["bargaining", "negotiation"])
def test_simple_strategies_play_legally_and_never_lose(family):
    rng = random.Random(1)
    for _ in range(15):
        config = FAMILIES[family].draw(rng)
        match, strategies = Match.start(family, config, 0), {each: SimpleStrategy.draw(rng) for each in PLAYERS}
        while not match.over:
            match.play(strategies[match.on_turn].move(match.view(match.on_turn), match.on_turn))
        assert min(map(match.payoff, PLAYERS)) >= 0


@pytest.mark.slow
def test_the_search_finds_how_to_beat_a_player_who_takes_little():
    search = ResponseSearch("bargaining", stonewall(0.1))
    first = search.best(1, random.Random(1))
    assert search.rating(search.best(12, random.Random(2), [first])) > max(search.rating(first), 5500)
