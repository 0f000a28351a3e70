import pytest

from glee_mcp.games import FAMILIES, Match

OPEN = {"horizon_known": False, "complete_information": True, "messages_allowed": False}
BARGAINING = {**OPEN, "money_to_divide": 10_000, "delta_1": 0.95, "delta_2": 0.8}


def measured(family, config, *moves):
    match = Match.start(family, config, 0)
    for move in moves:
        match.play(move)
    return FAMILIES[family].measures(match.state)


def sale(seller, buyer, price, decision):
    config = {**OPEN, "player_1_value": seller, "player_2_value": buyer}
    return measured("negotiation", config, {"product_price": price}, {"decision": decision})


def test_the_papers_bargaining_example_comes_out_right():
    offer = {"alice_gain": 6000, "bob_gain": 4000}
    moves = offer, {"decision": "reject"}, offer, {"decision": "accept"}
    assert measured("bargaining", BARGAINING, *moves) == pytest.approx((1, 0.89, 0.96))


def test_the_papers_negotiation_example_comes_out_right():
    assert sale(10_000, 12_000, 8000, "AcceptOffer") == pytest.approx((1, 1, 0.64))


def test_the_papers_persuasion_example_comes_out_right():
    match = Match.start("persuasion", {**FAMILIES["persuasion"].grid()[0], "seller_message_type": "binary"}, 0)
    match.state.update(_qualities=["high"] * 15 + ["low"] * 5, current_quality="high")
    for decision in ["yes"] * 11 + ["no"] * 4 + ["yes"] * 4 + ["no"]:
        match.play({"decision": "yes"})
        match.play({"decision": decision})
    assert FAMILIES["persuasion"].measures(match.state) == pytest.approx((0.75, 0.733, 0.20), abs=5e-4)


def test_bargaining_with_no_deal_has_no_efficiency_and_no_defined_fairness():
    assert measured("bargaining", BARGAINING, {"alice_gain": 1e4, "bob_gain": 0}, {"decision": "walkaway"}) == (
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


@pytest.mark.parametrize("scale", [10, 1000, 100_000, 100_000_000])
def test_a_negotiation_off_the_grid_is_measured_as_its_likeness_on_it(scale):
    assert sale(scale, 1.2 * scale, 0.8 * scale, "AcceptOffer").fairness == pytest.approx(0.64)
