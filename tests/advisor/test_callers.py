"""The advisor as people call it: with dicts of their own making, and from the official SDK's loop."""

import pytest
from glee_sdk import GleeClient

from glee_mcp import advise, strategy
from glee_mcp.errors import UsageError
from tests.arena.serving import served_arena
from tests.games.playouts import match_of


def test_none_for_a_hidden_field_and_no_history_are_read_as_meant():
    game = match_of("negotiation", max_rounds=None, complete_information=False).pending("g")
    written = {key: value for key, value in game["game_state"].items() if key != "history"}
    written |= {"max_rounds": None, "player_2_value": None}
    assert advise(game | {"game_state": written}) == advise(game)


def test_a_state_with_no_round_is_refused_by_name():
    game = match_of("persuasion").pending("g")
    del game["game_state"]["round"]
    with pytest.raises(UsageError, match="needs its round"):
        advise(game)


@pytest.mark.slow
def test_strategy_drops_into_the_sdks_run(home, caplog):
    with served_arena(home) as arena:
        client = GleeClient(arena.add_agent("ada"), base_url=arena.url)
        client.run(strategy, poll_interval=0.01, max_time=0, requeue=False)
        assert [score["games_played"] for score in client.stats()["scores"].values()] == [1, 1, 1]
        client.session.close()
    assert not caplog.records
