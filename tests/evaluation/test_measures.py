import json

import pytest

from glee_mcp.games import FAMILIES, MEASURES, PLAYERS, Match
from graph_agent import evaluate
from graph_agent.analysis.types import FamilyRating
from tests.evaluation.players import bargaining, csv_rows, halves
from tests.families.games import ULTIMATUM, after

OPEN = {"horizon_known": False, "complete_information": True, "messages_allowed": False}
BARGAINING = {**OPEN, "money_to_divide": 10_000, "delta_1": 0.95, "delta_2": 0.8}


def measured(family, config, *moves):
    match = Match.start(family, config, 0)
    for move in moves:
        match.play(move)
    return match.measures("player_1")


def sale(seller, buyer, price, decision):
    config = {**OPEN, "player_1_value": seller, "player_2_value": buyer}
    return measured("negotiation", config, {"product_price": price}, {"decision": decision})


def test_the_papers_bargaining_example_comes_out_right():
    offer = {"alice_gain": 6000, "bob_gain": 4000}
    moves = offer, {"decision": "reject"}, offer, {"decision": "accept"}
    assert measured("bargaining", BARGAINING, *moves)[:3] == pytest.approx((1, 0.89, 0.96))


def test_the_papers_negotiation_example_comes_out_right():
    assert sale(10_000, 12_000, 8000, "AcceptOffer")[:3] == pytest.approx((1, 1, 0.64))


def test_the_papers_persuasion_example_comes_out_right():
    match = Match.start("persuasion", {**FAMILIES["persuasion"].grid()[0], "seller_message_type": "binary"}, 0)
    match.state.update(_qualities=["high"] * 15 + ["low"] * 5, current_quality="high")
    for decision in ["yes"] * 11 + ["no"] * 4 + ["yes"] * 4 + ["no"]:
        match.play({"decision": "yes"})
        match.play({"decision": decision})
    assert match.measures("player_1")[:3] == pytest.approx((0.75, 0.733, 0.20), abs=5e-4)


def test_bargaining_with_no_deal_has_no_efficiency_and_no_defined_fairness():
    assert measured("bargaining", BARGAINING, {"alice_gain": 1e4, "bob_gain": 0}, {"decision": "walkaway"})[:3] == (
        0,
        0,
        None,
    )


@pytest.mark.parametrize(
    ("seller", "buyer", "decision", "efficiency"),
    [(120, 100, "WalkAway", 1), (120, 100, "AcceptOffer", 0), (80, 100, "WalkAway", 0), (100, 100, "WalkAway", 1)],
)
def test_a_negotiation_is_efficient_when_they_trade_exactly_if_it_pays(seller, buyer, decision, efficiency):
    assert sale(seller, buyer, 100, decision).efficiency == efficiency


@pytest.mark.parametrize("price", [0, 141, 1e308])
def test_a_negotiations_fairness_stops_at_zero(price):
    assert sale(80, 100, price, "AcceptOffer").fairness == 0


@pytest.mark.parametrize(("kept", "values"), [(100, (10, 60)), (0, (60, 10))])
def test_an_ultimatums_fairness_stops_at_zero(kept, values):
    match = after(ULTIMATUM, {"my_share": kept}, {"decision": "accept"}, values=values)
    assert match.measures("player_1").fairness == 0


@pytest.mark.parametrize("scale", [10, 1000, 100_000, 100_000_000])
def test_a_negotiation_off_the_grid_is_measured_as_its_likeness_on_it(scale):
    assert sale(scale, 1.2 * scale, 0.8 * scale, "AcceptOffer").fairness == pytest.approx(0.64)


def behaviour(family, config, moves):
    match = Match.start(family, config, 0)
    for move in moves:
        match.play(move)
    return [pytest.approx(match.measures(player)[4:]) for player in PLAYERS]


def test_an_opening_ask_and_a_concession_are_a_sides_own_and_undiscounted():
    offers = [{"alice_gain": alice, "bob_gain": 10_000 - alice} for alice in (9000, 2000, 7000, 3500, 6000)]
    moves = [move for offer in offers for move in (offer, {"decision": "reject"})]
    moves[-1] = {"decision": "accept"}
    assert behaviour("bargaining", BARGAINING, moves) == [(0.9, 0.15, None, None), (0.8, 0.15, None, None)]
    counters = [{"decision": "RejectOffer", "product_price": price} for price in (90, 120)]
    moves = {"product_price": 140}, *counters, {"decision": "WalkAway"}
    config = {**OPEN, "player_1_value": 80, "player_2_value": 150}
    assert behaviour("negotiation", config, moves) == [(0.6, 0.2, None, None), (0.6, None, None, None)]


def sales(mode, rounds):
    config = {**FAMILIES["persuasion"].grid()[0], "total_rounds": 6, "seller_message_type": mode}
    match = Match.start("persuasion", config, 0)
    match.state.update(_qualities=["high"] * 2 + ["low"] * 4, current_quality="high")
    for said, answer in rounds:
        match.play({"decision": said, "message": said})
        match.play({"decision": answer})
    return match


SALES = [("yes", "yes"), ("yes", "no"), ("yes", "yes"), ("no", "yes"), ("no", "no"), ("no", "no")]


def test_the_lie_rate_is_the_sellers_and_trust_the_buyers_where_a_recommendation_is_plain():
    seller, buyer = map(sales("binary", SALES).measures, PLAYERS)
    assert (seller.lie_rate, seller.trust, buyer.lie_rate, buyer.trust) == (1 / 4, None, None, 2 / 3)
    assert {each for player in PLAYERS for each in sales("text", SALES).measures(player)[4:]} == {None}


def test_a_forfeit_has_no_measures_and_is_counted_but_its_rating_pays():
    match = sales("binary", SALES[:4])
    match.forfeit("timeout")
    assert {each for player in PLAYERS for each in match.measures(player)} == {None}
    [policy] = evaluate(lambda game: {}, games=4, families="negotiation", csv="g.csv")["policies"]
    figures = policy["families"]["negotiation"]
    assert (figures["rating"], figures["fairness"], figures["undefined"]["fairness"]) == (-1600, None, 4)
    assert {row[name] for row in csv_rows("g.csv") for name in MEASURES} == {""}
    assert set(MEASURES) < FamilyRating.__annotations__.keys()


def test_an_absurd_price_leaves_the_summary_valid_json():
    def absurd(game):
        return {"product_price": 1e308} if game["phase"] == "offer" else {"decision": "WalkAway"}

    summary = evaluate(absurd, "random", games=6, families="negotiation", role="seller", settings="max_rounds=1,2")
    assert json.loads(json.dumps(summary, allow_nan=False))["policies"][0]["families"]["negotiation"]["deal_rate"] == 0


def test_theory_stands_beside_a_measure_only_where_it_answers_for_every_game():
    settings = "delta_1=0.9, delta_2=0.8, max_rounds=open, complete_information=true,false"
    summary = evaluate(halves, games=4, families="bargaining", role="alice", settings=settings)
    known, hidden = summary["by"]
    assert known["opening_ask_theory"] == known["own_gain_theory"] == pytest.approx(0.2 / 0.28, abs=1e-4)
    assert hidden["opening_ask_theory"] is None is bargaining(summary)["theory"]["opening_ask"]


@pytest.mark.parametrize(
    ("family", "config", "expected"),
    [
        ("negotiation", {**OPEN, "max_rounds": 1, "player_1_value": 80, "player_2_value": 120}, (1, 1, 0.84, 0.4, 0.4)),
        ("negotiation", {**OPEN, "player_1_value": 120, "player_2_value": 80}, (0, 1, 1, 0)),
        ("persuasion", {"p": 0.5, "v": 125, "product_price": 100}, (0.625, 1, 0.75, 0.625, None, None, 0.25, 1)),
        ("ultimatum", {"max_rounds": 1, "player_1_value": 20}, (None, None, None, None, 0.4)),
        ("first-price-auction", {"player_1_value": 60}, (None, 1, None, None, 0.3)),
    ],
)
def test_theorys_measures_for_the_first_player(family, config, expected):
    found = FAMILIES[family].theory.measures(FAMILIES[family].grid()[0] | config, "player_1")
    assert found[: len(expected)] == pytest.approx(expected)
