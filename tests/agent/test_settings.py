"""`play` with game settings, and on an arena that deals only some families."""

import pytest

from glee_mcp.arena.house import FIELDS, field
from glee_mcp.errors import UsageError
from graph_agent import run
from tests.agent.simulated import planned, play
from tests.player.faults import journal_rows
from tests.player.simulated import simulated_platform, skipping_waits

TWO = ["negotiation", "bargaining"]


@pytest.fixture(autouse=True)
def small_pools(monkeypatch):
    monkeypatch.setattr(field, "LAZY_POOL_GAMES", 10)
    monkeypatch.setattr(FIELDS["house"], "_lazy_pools", {})


@pytest.mark.slow
@skipping_waits
async def test_a_family_that_has_a_setting_plays_practice_games_which_are_ranked_and_journalled(home):
    async with simulated_platform(home) as platform:
        session = planned(platform, "random", games=3, families=TWO, settings="delta_1=0.5")
        summary = await play(platform, session)
    ranked = {game["game_id"]: game["percentile"] for game in summary["results"] if "percentile" in game}
    assert (len(summary["results"]), len(ranked), list(summary["scores"])) == (3, 2, ["negotiation"])
    rows = journal_rows(home, "SELECT game_id, percentile FROM games WHERE json_extract(review, '$.practice')")
    assert ranked == pytest.approx(dict(map(tuple, rows)), abs=1e-4)
    assert any("bargaining" in line and "practice" in line and "%" in line for line in session.lines)


def test_the_live_platform_and_a_wrong_setting_are_refused_before_anything_starts(monkeypatch):
    with pytest.raises(UsageError, match="Choose from: money_to_divide"):
        run(local=True, settings={"pot": 5})
    monkeypatch.setenv("GLEE_API_KEY", "glee_test_key")
    monkeypatch.setattr("graph_agent.runtime.playing.play_blocking", lambda session: pytest.fail("it began to play"))
    with pytest.raises(UsageError, match="live platform takes no game settings"):
        run(settings={"max_rounds": 6})


@pytest.mark.slow
@skipping_waits
async def test_a_family_that_the_arena_does_not_deal_is_left_out_unless_it_is_the_last(home):
    async with simulated_platform(home, families=("bargaining",)) as platform:
        summary = await play(platform, planned(platform, "random", games=2, families=TWO))
        assert [game["game_family"] for game in summary["results"]] == ["bargaining"] * 2
        session = planned(platform, games=1, families=["persuasion"])
        await play(platform, session)
    assert "Choose from: bargaining" in str(session.failure)
