import re

import pytest

from glee_mcp.advisor import advise, strategy
from tests.advisor.playing import bargaining, holder, negotiation, played, stalled, stonewall, turn


def one_price(price):
    """A negotiator who repeats one price, and takes it or better."""

    def move(game):
        view, sign = game["game_state"], 1 if game["your_player"] == "player_1" else -1
        if view["phase"] == "offer":
            return {"product_price": price}
        if sign * (view["last_offer"]["price"] - price) >= 0:
            return {"decision": "AcceptOffer"}
        return {"decision": "RejectOffer", "product_price": price}

    return move


@pytest.mark.parametrize("rounds", [12, 4, 30])
def test_a_patient_bob_waits_for_the_last_word(rounds):
    result = played(bargaining(bob=1.0, rounds=rounds), player_1=stonewall(0.55))["result"]
    assert (result["agreed_round"], result["player_2_payoff"] >= 8000) == (rounds, True)


def test_an_impatient_player_settles_at_once():
    assert played(bargaining(bob=0.8), player_1=stonewall(0.55))["result"]["agreed_round"] == 1


def test_alice_does_not_give_the_pot_away_because_theory_says_so():
    assert strategy(turn(bargaining(alice=1.0, bob=1.0)))["alice_gain"] >= 5000


@pytest.mark.parametrize("delta", [0.9, 1.0])
def test_an_open_game_against_a_rock_closes_before_the_cap(delta):
    result = played(bargaining(alice=delta, rounds=None, visible=False), player_2=stonewall(0.7))["result"]
    assert result["agreed_round"] <= (96 if delta == 1 else 10)
    assert result["agreed_player_1_gain"] >= 3000


def test_the_last_word_claims_nearly_all_of_a_visible_surplus():
    assert 146 < strategy(turn(negotiation(rounds=1)))["product_price"] < 150


@pytest.mark.parametrize(("value", "rungs"), [(80, (100, 120, 150)), (12_000, (15_000,))])
def test_a_single_price_steps_just_inside_a_possible_value(value, rungs):
    price = strategy(turn(negotiation(value, value, rounds=1, visible=False)))["product_price"]
    assert any(0.97 * rung < price < rung for rung in rungs)


def test_offers_bound_a_hidden_value():
    advice = advise(turn(negotiation(buyer=150, visible=False), {"product_price": 95}))
    assert re.search(r"worth \$80 \((over )?9\d% likely\)", advice["beliefs"])


def test_a_buyer_finds_out_a_seller_who_could_go_lower():
    def seller(game):
        view = game["game_state"]
        last = view["round"] == 10 and view["last_offer"]["price"] > 80
        return {"decision": "AcceptOffer"} if last else one_price(max(125 - 4 * view["round"], 99))(game)

    assert played(negotiation(visible=False), player_1=seller)["result"]["agreed_price"] < 95


@pytest.mark.parametrize("opening", [85, 100, 119])
def test_a_seller_who_hardens_does_not_make_a_buyer_forget_its_first_price(opening):
    def seller(game):
        view = game["game_state"]
        if view["phase"] == "offer":
            return {"product_price": opening}
        return one_price(80 if view["round"] == 10 else 149)(game)

    assert played(negotiation(visible=False), player_1=seller)["result"]["agreed_price"] < max(opening, 101)


@pytest.mark.parametrize(("seller", "buyer", "visible", "by"), [(150, 80, False, 4), (150, 120, True, 2)])
def test_a_game_in_which_no_deal_can_exist_is_not_dragged_out(seller, buyer, visible, by):
    state = played(negotiation(seller, buyer, rounds=None, visible=visible), player_2=one_price(0.9 * buyer))
    assert state["result"]["outcome"] == "walked_away"
    assert state["round"] <= by


def test_a_gain_beyond_the_grid_is_not_walked_away_from():
    result = played(negotiation(150, 400, rounds=None, visible=False), player_2=one_price(160))["result"]
    assert result["player_1_payoff"] >= 10


@pytest.mark.parametrize(
    "match",
    [
        lambda: bargaining(0.95, 0.95, rounds=None),
        lambda: bargaining(0.87, 0.99, rounds=5, visible=False, pot=777),
        lambda: negotiation(35, 37, rounds=7),
        lambda: negotiation(430, 910, rounds=None, visible=False),
    ],
)
def test_against_itself_it_closes_with_a_gain_for_both(match):
    result = played(match())["result"]
    assert min(result["player_1_payoff"], result["player_2_payoff"]) > 0


def late_negotiation(share, buyer=150.0, rounds=86):
    """An open game in which both sides have held `share` so far."""
    return stalled(negotiation(buyer=buyer, rounds=None), rounds, player_1=holder(share), player_2=holder(share))


@pytest.mark.parametrize("share", [0.75, 0.95])
def test_two_advisors_close_before_the_cap_however_greedy_the_game_has_been(share):
    assert played(late_negotiation(share))["result"]["agreed_round"] < 99


@pytest.mark.parametrize(("me", "other"), [("player_1", "player_2"), ("player_2", "player_1")])
def test_it_outwaits_a_player_who_holds_until_round_90(me, other):
    assert played(negotiation(rounds=None), **{other: holder(0.65, until=90)})["result"][f"{me}_payoff"] >= 35


def test_any_gain_is_taken_before_an_open_game_can_be_cut_off():
    assert played(late_negotiation(0.95, rounds=94), player_1=holder(0.95))["result"]["agreed_round"] == 95


def test_a_message_names_no_number_but_the_price():
    for row in played(negotiation(visible=False))["history"]:
        assert [float(each) for each in re.findall(r"\d+(?:\.\d+)?", row["offer"]["message"])] == [
            row["offer"]["price"]
        ]
