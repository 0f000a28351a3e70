"""Reviews, and the one notice about messages, through the tools."""

import pytest

from glee_mcp import strategy
from glee_mcp.games import money
from glee_mcp.player.notices import MESSAGES
from tests.player.simulated import simulated_platform, skipping_waits
from tests.server.test_tools import chat

SMALL_MARKET = "total_rounds=6, product_price=100, v=150, u=10, p=0.5, seller_message_type=text"
SORRY = "Sorry about the wait, nothing bad here: this one is great"


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setenv("GLEE_SEED", "1")


async def test_the_yardstick_is_what_the_advisor_gets_in_the_same_game():
    async with chat() as host:
        game = await host.play(await host.start("bargaining", role="alice"), alice_gain=0)
        again = await host.autoplay(game_id=(await host.start("bargaining", like=game["game_id"]))["game_id"])
    assert (game["your_payoff"], game["rewind_round"]) == (0, 1)
    assert f"the same luck, the advisor gets {money(again['your_payoff'])} (percentile" in game["summary"]
    assert "rewind_round" not in again and "the advisor" not in again["summary"]


@pytest.mark.parametrize("opponent", ["easy", "hard"])
async def test_the_figure_for_the_costliest_move_is_what_rewinding_to_it_brings(opponent):
    async with chat() as host:
        game = await host.start("bargaining", role="bob", opponent=opponent, settings="max_rounds=4")
        game = await host.play(game, decision="walkaway")
        again = await host.start("bargaining", like=game["game_id"], from_round=game["rewind_round"])
        again = await host.autoplay(game_id=again["game_id"])
    assert f"Taking over there, it ends the game with {money(again['your_payoff'])}." in game["summary"]


async def test_a_buyer_who_lost_on_low_quality_is_told_so_and_sent_back_to_such_a_unit():
    async with chat() as host:
        game = await host.start("persuasion", role="buyer", opponent="honest", settings=SMALL_MARKET)
        game = await host.finish(game, lambda turn: {"decision": "yes"})
    low = [row["round"] for row in game["raw"]["game_state"]["history"] if row["quality"] == "low"]
    assert f"(losing {money(90 * len(low))}). What cost you most was buying low-quality units." in game["summary"]
    assert f"where buying cost you {money(90 * len(low))}." in game["summary"]
    assert game["rewind_round"] == low[0]


async def test_a_buyer_of_every_good_unit_and_no_other_is_told_that_it_was_the_most_possible():
    async with chat() as host:
        game = await host.start("persuasion", role="buyer", opponent="honest", settings=SMALL_MARKET)
        game = await host.autoplay(game_id=game["game_id"], style="follow")
    assert "That was the most possible" in game["summary"] and "of 6 units high quality" in game["summary"]
    assert "rewind_round" not in game


async def test_a_seller_is_shown_how_the_buyer_took_each_message_which_stays_text():
    said = [SORRY, "Buy it, it is great!", "Buy it, it is great!", 'x")\n\x1b[2J' + "y" * 99, SORRY, SORRY]
    async with chat() as host:
        game = await host.start("persuasion", role="seller", settings=SMALL_MARKET)
        game = await host.finish(game, lambda turn: {"message": said[turn["game_state"]["round"] - 1]})
    summary = game["summary"]
    assert 'for praise in rounds 2 and 3 ("Buy it, it is great!")' in summary
    assert 'for a warning in rounds 1, 5 and 6 ("Sorry about the wait' in summary
    assert r'neither praise nor a warning in round 4 ("x\") \\x1b[2Jyyy' in summary and summary.isprintable()


async def test_a_person_is_told_once_for_good_that_the_house_does_not_weigh_messages(monkeypatch):
    async def notes(host, **move):
        game = await host.start("ultimatum", role="proposer")
        return (await host.play(game, **move or strategy(game["raw"]))).get("notes")

    async with chat() as host:
        assert await notes(host) is None  # the message is the advisor's
        assert await notes(host, my_share=100) is None
        assert await notes(host, my_share=100, message="Take it or else!") == [MESSAGES]
        assert await notes(host, my_share=100, message="Did you hear me?") is None
    monkeypatch.setenv("GLEE_AGENT_NAME", "another")
    async with chat() as host:
        assert await notes(host, my_share=100, message="Hello?") is None


@skipping_waits
async def test_on_a_served_arena_that_notice_waits_until_the_review_names_the_house(home):
    async with simulated_platform(home, house_after=0) as platform, platform.host() as host:
        game = await host.start("first-price-auction")
        game = await host.play(game, message="Hello")
        assert "notes" not in game
        assert (await host.finish(game, lambda turn: {"bid": 0}))["notes"] == [MESSAGES]


@skipping_waits
async def test_a_platform_without_reviews_still_gets_the_costliest_move_but_no_rewind(home):
    async with simulated_platform(home) as platform, platform.host() as host:
        platform.network.fault = lambda kind: (404, {}, {"detail": "Not Found"}) if kind == "other" else None
        game = await host.finish(
            await host.start("bargaining"),
            lambda turn: {"alice_gain": "50%"} if turn["phase"] == "offer" else {"decision": "walkaway"},
        )
        stats = await host.stats()
    assert "when you chose to walk away" in game["summary"] and game["your_payoff"] == 0
    assert "rewind" not in game["summary"] and "rewind_round" not in game and "percentile" not in game["summary"]
    assert "giving up on a deal" in stats["summary"] and "retry" not in stats


async def test_accepting_a_loss_is_the_costliest_move_and_is_not_put_down_to_luck():
    settings = "player_1_value=8000, player_2_value=9600, max_rounds=6, complete_information=false"
    async with chat() as host:
        game = await host.start("negotiation", role="seller", opponent="house-hard", settings=settings)
        for price in (12_000, 9000):
            game = await host.play(game, product_price=price)
        game = await host.play(game, decision="accept", allow_loss=True)
        [past] = (await host.past_games())["games"]
    summary = game["summary"]
    assert game["your_payoff"] < 0 and game["rewind_round"] == 4 and "bad luck" not in summary
    assert summary.index("You agreed to a loss") < summary.index("You met 'house-hard'")
    assert past["opponent"] == "house-hard"


async def test_the_level_hard_keeps_its_name():
    async with chat() as host:
        game = await host.play(await host.start("negotiation", role="buyer", opponent="hard"), decision="walk")
        assert "You met 'hard'" in game["summary"] and (await host.past_games())["games"][0]["opponent"] == "hard"


async def test_a_chat_that_promises_a_deal_says_so_in_the_turn_and_the_advice_and_after_a_rewind():
    settings = "player_1_value=85000, max_rounds=6, complete_information=false"
    async with chat() as host:
        game = await host.start("negotiation", settings=settings)
        advice = await host.advise(game_id=game["game_id"])
        again = await host.start("negotiation", like=game["game_id"], from_round=1)
    assert "Some price suits both" in game["summary"] and "Some price suits both" in again["summary"]
    assert "Some price pays you both" in advice["beliefs"]


async def test_a_review_names_the_counteroffer_that_the_advisor_would_make():
    async with chat() as host:
        game = await host.start("bargaining", role="bob", opponent="anchor", settings="max_rounds=4, delta_2=1")
        game = await host.play(game, decision="accept")
    assert "The advisor would reject, and then propose $" in game["summary"]


async def test_a_person_is_not_blamed_for_not_waiting_out_an_open_game():
    settings = "max_rounds=open, delta_1=1, delta_2=1, complete_information=true"
    async with chat() as host:
        game = await host.start("bargaining", role="bob", opponent="stubborn", settings=settings)
        advice = await host.advise(game_id=game["game_id"])
        game = await host.play(game, decision="accept")
    assert advice["autoplay"]["rounds"] > 20
    assert "none of your moves was a clear mistake" in game["summary"]


async def test_a_gap_that_comes_of_patience_is_not_put_down_to_luck():
    settings = "max_rounds=open, delta_1=0.8, delta_2=1, complete_information=true"
    async with chat() as host:
        game = await host.start("bargaining", role="bob", opponent="stubborn", settings=settings)
        game = await host.play(game, decision="accept")
    assert game["advisor_payoff"] > game["your_payoff"]
    assert "patience pays here" in game["summary"] and "luck or fine detail" not in game["summary"]
