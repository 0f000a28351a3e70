"""Advice in words."""

import pytest

from glee_mcp import advise
from glee_mcp.games import situation
from glee_mcp.games.wording import about, rounds_in_words
from tests.advisor.playing import bargaining, negotiation, persuasion, stalled, stonewall, turn
from tests.coach.reading import IDLE, Reading, amounts, read_games
from tests.server.test_tools import chat


@pytest.mark.slow
async def test_what_a_person_reads_is_plain_and_agrees_with_its_figures(monkeypatch):
    monkeypatch.setenv("GLEE_SEED", "3")
    async with chat() as host:
        reading = await read_games(host, seed=3, laps=2)
    assert reading.faults == []
    assert reading.counts["review"] == 20 and reading.counts["advice"] > 50


@pytest.mark.parametrize("text", ['{"bid": 3} was better', "You are bidder_1.", "AcceptOffer", "No deal pays $0."])
def test_the_reading_finds_code_and_words_with_two_meanings(text):
    reading = Reading()
    reading.read("turn", text)
    assert reading.faults


def test_rejecting_more_money_than_it_expects_is_put_down_to_rank():
    advice = advise(turn(bargaining(0.8, 0.8, rounds=None), {"alice_gain": 5650, "bob_gain": 4350}))
    assert advice["move"] == {"decision": "reject"} and advice["expected_payoff"] < 4350
    assert "If you accept the offer instead, you get more money, but games are scored by rank" in advice["why"]


def test_a_stall_tells_its_plan_in_the_buyers_own_terms():
    why = advise(turn(negotiation(80.0, 150.0, visible=False), {"product_price": 116.4}))["why"]
    assert why.startswith("Reject, and offer to buy at $")
    assert "A refusal is expected, and the plan is to" in why and "waiting costs you no money" in why


def test_advice_to_lie_says_so():
    assert "That is a lie" in advise(turn(persuasion(p=0, total_rounds=1)))["why"]


def test_a_proposed_move_gets_a_verdict():
    game = turn(negotiation(), {"product_price": 170})
    assert "verdict" not in advise(game)
    assert advise(game, advise(game)["move"])["verdict"].startswith(
        "Good: the advisor would also reject, and offer to buy"
    )
    assert advise(game, {"decision": "AcceptOffer"})["verdict"].startswith(
        "Your move is much worse than the advisor's. If you accept the offer, you lose $20 for certain."
    )


async def test_a_bargaining_counteroffer_is_weighed_as_one_move():
    async with chat() as host:
        game = await host.start("bargaining", role="bob", settings="money_to_divide=100, delta_2=0.8")
        advice = await host.advise(game_id=game["game_id"], decision="reject", bob_gain="99%")
    assert advice["proposed"]["move"] == {"decision": "reject", "alice_gain": 1, "bob_gain": 99}
    assert "you reject, and then propose $99 for you and $1 for Alice" in advice["verdict"]
    assert advice["proposed"]["chance"] < 0.1


def test_an_open_game_names_the_round_of_the_rules_and_knows_that_it_is_the_last():
    match = bargaining(1, 1, rounds=None)
    assert "Round 1 of at most 99." in situation(turn(match))
    match.state["round"] = 99
    assert "If you reject, both get $0." in situation(turn(match, {"alice_gain": 5000, "bob_gain": 5000}))


def test_an_estimate_is_rounded_but_never_past_the_amount_that_it_is_compared_with():
    assert [about(4354.2), about(4354.2, 4351), about(4346, 4350)] == ["$4,350", "$4,354", "$4,346"]


def test_runs_of_rounds_are_shortened():
    assert [rounds_in_words([3]), rounds_in_words([1, 2, 3, 4, 6, 7])] == ["round 3", "rounds 1-4, 6 and 7"]


def test_a_verdict_says_how_much_worse_a_move_is():
    game = turn(bargaining(0.9, 0.9))
    verdicts = [advise(game, {"alice_gain": own, "bob_gain": 10_000 - own})["verdict"] for own in range(70, 6000, 150)]
    assert all(any(f"is {degree}worse" in each for each in verdicts) for degree in ("much ", "", "a little "))
    assert "keeps only $70 of the $10,000 for you. If you meant 70%, that is $7,000." in verdicts[0]
    assert not any("keeps only" in each for each in verdicts[1:])


def test_with_no_hope_of_a_deal_no_acceptance_is_foretold():
    advice = advise(turn(negotiation(150.0, 100.0, visible=False)))
    assert "expect no deal" in advice["why"] and "probably" not in advice["beliefs"]


def test_a_plan_that_pays_less_than_never_buying_is_put_down_to_rank():
    advice = advise(turn(persuasion(markup=1.2), {"message": "A great unit."}), {"decision": "yes"})
    assert advice["expected_payoff"] < 0
    assert all(f"{IDLE} with $0" in advice[key] and "scored by rank" in advice[key] for key in ("why", "verdict"))


def test_a_concession_that_is_rounds_away_is_not_promised():
    match = stalled(bargaining(1, 1, None, visible=False), 20, player_1=stonewall(0.55), player_2=stonewall(0.7))
    why = advise(turn(match, {"alice_gain": 5500, "bob_gain": 4500}))["why"]
    assert "repeat it for now" in why and "concede" not in why


def test_a_last_offer_that_asks_for_more_says_so():
    for share, rises in ((0.6, True), (0.999, False)):
        match = stalled(bargaining(1, 1, 5), 4, player_1=stonewall(share), player_2=stonewall(0.7))
        assert ("ask for more than before" in advise(turn(match))["why"]) == rises


def test_an_offer_that_takes_something_back_is_not_told_as_a_concession():
    counters = [{"decision": "RejectOffer", "product_price": price} for price in (90, 130, 91, 138)]
    beliefs = advise(turn(negotiation(), {"product_price": 145}, *counters))["beliefs"]
    assert "latest offer takes back $8." in beliefs and "conceded" not in beliefs


def test_a_sellers_value_is_not_believed_to_be_above_its_own_offer():
    game = turn(negotiation(900, 1687.5, visible=False), {"product_price": 1166})
    beliefs = advise(game, drawn={"chosen": ["player_1_value"], "deal_possible": True})["beliefs"]
    assert amounts("worth from $ to $", beliefs)[1] <= 1166
