"""The model's record beside the person's, and drills."""

import json

import pytest

from glee_mcp import strategy
from glee_mcp.games import PLATFORM_FAMILIES, game_rating
from glee_mcp.journal.reader import JournalReader
from tests.agent.strategies import plain
from tests.player.simulated import simulated_platform, skipping_waits
from tests.server.test_tools import chat


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setenv("GLEE_SEED", "1")


def persons_figures(stats, home):
    dashboard = JournalReader(home).overview(None, {}, None)
    return [stats["records"]["person"], stats["scores"], stats["recent"], dashboard["results"], dashboard["families"]]


async def test_the_models_games_make_a_record_of_their_own_and_move_no_figure_of_the_persons(home):
    async with chat() as host:
        for _ in range(2):
            await host.finish(await host.start("negotiation"), plain)
        before = await host.stats()
        figures = persons_figures(before, home)
        first = await host.start("bargaining", player="model")
    async with chat() as host:  # a restart before its first move
        games = [await host.finish(await host.game_state(game_id=first["game_id"], full=True), plain)]
        games += [await host.finish(await host.start("bargaining", player="Model"), plain) for _ in range(5)]
        await host.autoplay(game_id=(await host.start("bargaining", player="model"))["game_id"])
        await host.finish(await host.start("bargaining", player="model", opponent="easy"), plain)
        stats, past = await host.stats(), (await host.past_games())["games"]
    model = stats["records"]["model"]
    assert persons_figures(stats, home) == figures and stats["summary"].endswith(before["summary"])
    assert list(before["records"]) == ["person"] and before["records"]["person"]["interval"] == [-2000, 6000]
    assert model["games"] == 6 and "leaves out 2 games" in stats["summary"]
    assert model["house_rating"] == pytest.approx(game_rating(sum(game["percentile"] for game in games) / 6), abs=1)
    assert model["interval"][0] < model["house_rating"] < model["interval"][1]
    assert [game.get("player") for game in past] == ["model"] * 8 + [None] * 2
    assert [game["advisor_payoff"] for game in past[7:1:-1]] == [game["advisor_payoff"] for game in games]


async def test_a_model_that_plays_as_the_advisor_would_gets_the_advisors_payoffs_and_rating():
    async with chat() as host:
        for family in PLATFORM_FAMILIES:
            game = await host.finish(await host.start(family, player="model"), strategy)
            assert game["your_payoff"] == game["advisor_payoff"]
        model = (await host.stats())["records"]["model"]
    assert model["house_rating"] == model["advisor_rating"]


async def test_the_dashboard_gives_a_person_the_house_rating_that_the_chat_does(home):
    async with chat() as host:
        for _ in range(2):
            await host.finish(await host.start("bargaining"), plain)
        await host.autoplay(game_id=(await host.start("bargaining"))["game_id"])
        record = (await host.stats())["records"]["person"]
    [family] = JournalReader(home).overview(None, {}, None)["families"]
    assert (family["games"], family["house"]["games"]) == (3, 2)
    assert round(family["house"]["rating"]) == record["house_rating"]


@skipping_waits
async def test_on_a_platform_the_models_game_is_rated_and_only_labelled(home):
    async with simulated_platform(home, house_after=0) as platform, platform.host() as host:
        lobby = await host.queue(game_family="negotiation", player="model", full=True)
        await host.finish(lobby["games"][0], plain)
        stats = await host.stats()
    [game] = JournalReader(home).records()
    assert stats["scores"]["negotiation"]["games_played"] == 1 and list(stats["records"]) == ["model"]
    assert game["by_model"] and {turn["by"] for turn in game["turns"]} == {"model"}


async def test_a_drill_is_a_fresh_game_in_the_seat_of_the_mistake_and_tells_nothing_hidden():
    settings = "delta_1=0.9, delta_2=0.83, complete_information=false, max_rounds=12, money_to_divide=100"
    async with chat() as host:
        await host.play(await host.start("bargaining", role="alice", settings=settings), alice_gain=20)
        stats = await host.stats()
        drills = [(await host.queue(**stats["drill"], full=True))["games"][0] for _ in range(3)]
    assert stats["retry"] == stats["drill"] and "delta_2" not in json.dumps(stats["drill"])
    assert len({game["game_id"] for game in drills}) == 3
    for game in drills:
        view = game["raw"]["game_state"]
        assert (game["raw"]["your_player"], view["round"], view["delta_1"]) == ("player_1", 1, 0.9)


async def test_following_the_advice_takes_one_call_a_counteroffer_and_skips_the_waiting():
    patient = "delta_1=1, delta_2=1, max_rounds=open, complete_information=true"
    async with chat() as host:
        game = await host.start("bargaining", role="bob", opponent="hard", settings=patient)
        advice = await host.advise(game_id=game["game_id"])
        assert advice["move"]["decision"] == "reject" and f"{advice['move']['bob_gain']:,g}" in advice["why"]
        game = await host.move(**advice["move"])
        assert game["round"] == 3
        advice = await host.advise(game_id=game["game_id"])
        game = await host.autoplay(**advice["autoplay"])
    assert advice["autoplay"]["rounds"] > 20 and game["round"] > 20


async def test_a_game_of_advised_counteroffers_is_not_the_persons_own():
    async with chat() as host:
        game = await host.start("bargaining", role="bob", opponent="hard", settings="max_rounds=2, delta_2=1")
        game = await host.move(**(await host.advise(game_id=game["game_id"]))["move"])
        assert (game["status"], game["round"]) == ("finished", 2)
        assert "not finished a game on your own" in (await host.stats())["summary"]
