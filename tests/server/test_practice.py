"""Games to order, undo and what-if, as a host's model asks for them."""

import json

import pytest

from tests.player.faults import journal_rows
from tests.player.simulated import simulated_platform, skipping_waits
from tests.server.test_tools import chat, refusal, seeded  # noqa: F401 (a fixture)


async def test_a_game_is_ordered_in_one_call_and_said_to_be_practice():
    async with chat() as host:
        game = await host.start("negotiation", settings="player_1_value=8,000, max_rounds=6", opponent="hard")
        refused = await refusal(host.queue(game_family="negotiation", settings="value=8000"))
    view = game["raw"]["game_state"]
    assert (game["raw"]["your_player"], view["player_1_value"], view["max_rounds"]) == ("player_1", 8000, 6)
    assert "practice" in game["notes"][0]
    assert (refused.code, "player_1_value" in str(refused)) == ("bad_argument", True)


async def test_undo_takes_one_call_and_leaves_one_open_game(home):
    async with chat() as host:
        first = await host.start("persuasion", from_round=0)
        move = (await host.advise(game_id=first["game_id"]))["move"]
        await host.move(**move)
        lobby = await host.queue(like=first["game_id"], from_round=move["round"])
        old = await host.game_state(game_id=first["game_id"], board=True)
        stats = await host.stats()
    [game] = lobby["games"]
    assert (game["summary"], "notes" in lobby) == (first["summary"], False)
    assert "Last time you chose to" in game["notes"][0]
    assert (old["status"], old["board"]["story"]["outcome"], old["board"]["review"]) == ("finished", "undone", "")
    assert (stats["active_games"], stats["scores"]) == (1, {})
    [(outcome, payoff, review)] = journal_rows(home, "SELECT outcome, payoff, review FROM games WHERE finished_at")
    assert (outcome, payoff, json.loads(review)["undone"]) == ("undone", None, True)


async def test_a_round_without_a_turn_leads_to_the_turn_that_made_its_offer():
    async with chat() as host:
        game = await host.start("negotiation", role="buyer", opponent="house-hard", settings="max_rounds=10")
        after = await host.play(game, product_price=1)
        [same] = (await host.queue(like=game["game_id"], from_round=after["round"]))["games"]
        [back] = (await host.queue(like=same["game_id"], from_round=2))["games"]
    assert "your last move was in round 1" in same["notes"][0]
    assert back["round"] == 1
    assert all(words in back["notes"][0] for words in ("no turn in round 2", "buy at $1."))


@pytest.mark.parametrize("given", [{}, {"opponent": "hard"}, {"from_round": 2}])
async def test_only_like_stands_in_for_the_family(given):
    async with chat() as host:
        assert "needs game_family: one of bargaining" in str(await refusal(host.queue(**given)))


@skipping_waits
async def test_a_running_game_of_a_served_arena_cannot_be_undone(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        game = await host.start("bargaining")
        refused = await refusal(host.queue(like=game["game_id"], from_round=1))
    assert (refused.code, "still active" in str(refused)) == ("bad_argument", True)
