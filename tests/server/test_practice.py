"""Games to order, undo and what-if, as a host's model asks for them."""

import json

import pytest

from glee_mcp.games import money
from tests.coach.reading import CODE
from tests.player.faults import journal_rows
from tests.player.simulated import BOARD, simulated_platform, skipping_waits
from tests.server.test_tools import chat, refusal, seeded  # noqa: F401 (a fixture)


async def test_a_game_is_ordered_in_one_call_and_said_to_be_practice():
    async with chat(**BOARD) as host:
        game = await host.start("negotiation", settings="player_1_value=8,000, max_rounds=6", opponent="hard")
        refused = await refusal(host.queue(game_family="negotiation", settings="value=8000"))
    view = game["raw"]["game_state"]
    assert (game["raw"]["your_player"], view["player_1_value"], view["max_rounds"]) == ("player_1", 8000, 6)
    assert "practice" in game["notes"][0]
    assert (refused.code, "player_1_value" in str(refused)) == ("bad_argument", True)


async def test_undo_takes_one_call_and_leaves_one_open_game(home):
    async with chat(**BOARD) as host:
        first = await host.start("persuasion", from_round=0)
        move = (await host.advise(game_id=first["game_id"]))["move"]
        await host.move(**move)
        lobby = await host.queue(like=first["game_id"], from_round=move["round"])
        old = await host.board_game(game_id=first["game_id"])
        stats = await host.stats()
    [game] = lobby["games"]
    assert (game["summary"], "notes" in lobby) == (first["summary"], False)
    assert "Last time you chose to" in game["notes"][0]
    assert (old["status"], old["board"]["story"]["outcome"], old["board"]["review"]) == ("finished", "undone", "")
    assert (stats["active_games"], stats["scores"]) == (1, {})
    [(outcome, payoff, review)] = journal_rows(home, "SELECT outcome, payoff, review FROM games WHERE finished_at")
    assert (outcome, payoff, json.loads(review)["undone"]) == ("undone", None, True)


async def test_a_round_without_a_turn_leads_to_the_turn_that_made_its_offer():
    async with chat(**BOARD) as host:
        game = await host.start("negotiation", role="buyer", opponent="house-hard", settings="max_rounds=10")
        after = await host.play(game, product_price=1)
        [same] = (await host.queue(like=game["game_id"], from_round=after["round"]))["games"]
        [back] = (await host.queue(like=same["game_id"], from_round=2))["games"]
    assert "your last move was in round 1" in same["notes"][0]
    assert back["round"] == 1
    assert all(words in back["notes"][0] for words in ("no turn in round 2", "buy at $1."))


async def test_a_round_to_go_back_to_needs_its_game():
    async with chat() as host:
        assert "from_round needs like" in str(await refusal(host.queue(from_round=2)))


@skipping_waits
async def test_a_running_game_of_a_served_arena_cannot_be_undone(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        game = await host.start("bargaining")
        refused = await refusal(host.queue(like=game["game_id"], from_round=1))
    assert (refused.code, "still active" in str(refused)) == ("bad_argument", True)


STUBBORN = {"role": "bob", "opponent": "stubborn", "settings": "money_to_divide=10000, delta_2=1, max_rounds=12"}


async def test_with_no_family_the_local_arena_deals_bargaining_and_tells_earlier_games_briefly():
    async with chat(**BOARD) as host:
        [first] = (await host.queue())["games"]
        second, earlier = (await host.queue(opponent="hard"))["games"]
        listed = (await host.pending_games())["games"]
    assert first["game_family"] == second["game_family"] == "bargaining"
    assert earlier == first | {"summary": "An earlier game, still open. game_state tells its turn."}
    assert first in listed


async def test_undo_round_takes_back_the_whole_last_call():
    async with chat(**BOARD) as host:
        game = await host.start("bargaining", **STUBBORN)
        after = await host.play(game, decision="Reject", bob_gain="99%")
        [back] = (await host.queue(like=game["game_id"], from_round=after["undo_round"]))["games"]
        in_two_calls = await host.play(await host.play(back, decision="reject"), bob_gain=9900)
    assert "undo_round" not in game and back["summary"] == game["summary"]
    assert "Alice rejected your offer." in after["summary"] and not CODE.search(" ".join(after["notes"]))
    assert (after["round"], after["undo_round"], in_two_calls["undo_round"]) == (3, 1, 2)


async def test_a_what_if_names_the_offers_beside_an_own_one_and_replaces_the_last_what_if():
    async with chat(**BOARD) as host:
        game = await host.play(await host.start("bargaining", **STUBBORN), decision="reject", bob_gain="99%")
        await host.queue(like=game["game_id"], from_round=3)
        lobby = await host.queue(like=game["game_id"], from_round=2)
        [note] = lobby["games"][0]["notes"]
        [third] = (await host.queue(like=game["game_id"], from_round=3))["games"]
        paid = (await host.play(third, decision="accept"))["your_payoff"]
    assert len(lobby["games"]) == 1 and "notes" not in lobby and "keeps its result" not in note
    assert "could have accepted in round 1 (paying $" in note and f"round 3 (paying {money(paid)})" in note
    assert "could have accepted" not in third["notes"][0]


@pytest.mark.parametrize(("gain", "is_warned"), [(70, True), (7000, False), ("0.7%", False)])
async def test_a_percentage_sent_as_money_is_played_with_a_warning(gain, is_warned):
    async with chat(**BOARD) as host:
        game = await host.play(await host.start("bargaining", **STUBBORN), decision="reject", bob_gain=gain)
    assert ("If you meant 70%, that is $7,000." in " ".join(game["notes"])) == is_warned
    assert game["undo_round"] == 1
