"""What the advice says must be possible in the game at hand."""

import re

import pytest

from glee_mcp.advisor import advise
from tests.advisor.playing import bargaining, holder, negotiation, persuasion, played, stalled, stonewall, turn


def open_bargaining(rounds):
    return stalled(bargaining(1.0, 1.0, None), rounds, player_1=stonewall(0.97), player_2=stonewall(0.97))


def open_negotiation(rounds):
    return stalled(negotiation(rounds=None), rounds, player_1=holder(0.97), player_2=holder(0.97))


@pytest.mark.parametrize("gain", [300, 0])
def test_a_rejection_in_the_last_round_of_open_bargaining_pays_nothing(gain):
    game = turn(open_bargaining(98), {"alice_gain": 10_000 - gain, "bob_gain": gain})
    advice = advise(game, {"decision": "reject"})
    assert (advice["move"], advice["expected_payoff"]) == ({"decision": "accept"}, gain)
    assert [each["expected_payoff"] for each in (advice["proposed"], *advice["alternatives"])] == [0, 0]


def test_a_counteroffer_in_the_last_round_of_open_negotiation_pays_nothing():
    advice = advise(turn(open_negotiation(98)), {"decision": "RejectOffer", "product_price": 100})
    assert advice["move"] == {"decision": "AcceptOffer"}
    assert [each["expected_payoff"] for each in (advice["proposed"], *advice["alternatives"])] == [0, 0]


def test_the_last_offer_of_an_open_game_is_worth_only_its_own_chance():
    advice = advise(turn(open_negotiation(97)), {"decision": "RejectOffer", "product_price": 140})["proposed"]
    gain = advice["move"]["product_price"] - 80
    assert advice["expected_payoff"] == pytest.approx(advice["chance"] * gain, abs=0.05)


def test_an_opponent_is_not_said_to_need_more_than_it_asks_for():
    def bob(game):
        advice = advise(game)
        granted.append(int(re.search(r"accept \$([\d,]+) for you", advice["beliefs"])[1].replace(",", "")))
        return advice["move"]

    granted = []
    played(bargaining(alice=0.95, bob=0.95, rounds=None), player_1=stonewall(0.97), player_2=bob)
    assert 300 <= min(granted) < 1000


def test_an_offer_beyond_every_expected_value_is_given_as_a_bound():
    game = turn(negotiation(37, 900, visible=False), {"product_price": 50})
    assert "worth at most $50 to the opponent" in advise(game)["beliefs"]


@pytest.mark.parametrize("p", [1 / 3, 0.5, 0.8])
@pytest.mark.parametrize(
    ("message", "meaning"),
    [("This unit is low quality. Do not buy it.", "warning you"), ("This unit is excellent.", "recommending")],
)
def test_a_plain_first_message_is_called_what_it_is(p, message, meaning):
    assert f"seems to be {meaning}" in advise(turn(persuasion(p), {"message": message}))["beliefs"]


def test_an_unclear_message_that_is_taken_for_a_pitch_is_still_called_unclear():
    beliefs = advise(turn(persuasion(0.8), {"message": "Hello again! What do you say?"}))["beliefs"]
    assert beliefs.startswith("The message is unclear, but the seller is probably recommending")
