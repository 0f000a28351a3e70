"""The house knows its value, discount and deadline, and cannot be milked."""

from statistics import fmean

import pytest

from glee_mcp.arena.house import FIELDS
from glee_mcp.arena.house.calibrated import phrases
from glee_mcp.arena.house.holdout import persuasion as holdout
from glee_mcp.games import Match
from glee_mcp.games.bargaining.theory import equilibrium_share

HOUSE = FIELDS["house"]
SEEDS = range(150)
SHARED = {"complete_information": True, "messages_allowed": True}
POT = {**SHARED, "horizon_known": False, "money_to_divide": 100, "delta_1": 0.9, "delta_2": 0.9}
SALE = {**SHARED, "horizon_known": True, "max_rounds": 1, "player_1_value": 80.0, "player_2_value": 120.0}
SHOP = {
    "total_rounds": 20,
    "product_price": 100,
    "p": 0.5,
    "v": 300.0,
    "u": 0.0,
    "is_seller_know_cv": True,
    "seller_message_type": "text",
}


def play(family, config, seed, mine, *, field=HOUSE, seat="player_2", kind=None):
    match, opponent = Match.start(family, config, seed), field.opponent(family, seat, config, seed, kind)
    while not match.over:
        view = match.view(match.on_turn)
        match.play(opponent.move(view) if match.on_turn == seat else mine(view))
    return match.state


def offering(share):
    return lambda view: {"decision": "reject", "alice_gain": 100 - share, "bob_gain": share}


@pytest.mark.parametrize(
    ("own", "other", "left", "share"),
    [(0.8, 0.8, 11, 0.517), (0.95, 0.9, 11, 0.420), (1, 0.8, 11, 0.738), (0.9, 1, 11, 0), (0.9, 0.8, None, 0.714)],
)
def test_the_theorist_knows_the_equilibrium(own, other, left, share):
    assert equilibrium_share(own, other, left) == pytest.approx(share, abs=1e-3)


@pytest.mark.parametrize("field", FIELDS.values(), ids=FIELDS)
def test_impatient_bargainers_accept_more(field):
    def taken(delta):
        games = (play("bargaining", {**POT, "delta_2": delta}, seed, offering(44), field=field) for seed in SEEDS[:60])
        return fmean(state["result"].get("agreed_round") == 1 for state in games)

    assert taken(0.8) > taken(1.0) + 0.1


def test_a_bargainer_who_cannot_counter_nearly_always_takes_a_crumb_but_never_nothing():
    last = {**POT, "horizon_known": True, "max_rounds": 1}
    crumb, nothing = ([play("bargaining", last, seed, offering(x))["result"] for seed in SEEDS] for x in (2, 0))
    assert 0.85 < fmean(result["outcome"] == "agreement" for result in crumb) < 1
    assert {result["outcome"] for result in nothing} == {"no_deal"}


def test_open_games_end_in_different_ways():
    results = [play("bargaining", {**POT, "delta_2": 1.0}, seed, offering(25))["result"] for seed in SEEDS[:50]]
    assert {result["outcome"] for result in results} >= {"agreement", "walked_away"}
    assert len({result.get("agreed_round") for result in results}) > 8


def test_waiting_buys_no_lottery_tickets_from_a_negotiator():
    config = {**SALE, "max_rounds": 10}
    for seed in SEEDS:
        state = play("negotiation", config, seed, lambda view: {"decision": "RejectOffer", "product_price": 500})
        bids = [row["offer"]["price"] for row in state["history"][1:8:2]]
        assert bids == sorted(bids)


def test_the_last_word_takes_nearly_all_of_a_surplus_but_not_all():
    def signed(price):
        return fmean(
            "agreed_price" in play("negotiation", SALE, s, lambda _: {"product_price": price})["result"] for s in SEEDS
        )

    assert signed(119.6) > 0.89
    assert signed(120) == 0


def test_a_grid_pricer_asks_just_inside_the_value_that_pays_best():
    config = {**SALE, "complete_information": False}
    view = Match.start("negotiation", config, 0).view("player_1")
    for seed in range(20):
        assert (
            115
            < HOUSE.opponent("negotiation", "player_1", config, seed, "grid-pricer").move(view)["product_price"]
            < 120
        )


def test_a_turncoat_is_honest_early_and_recommends_everything_late():
    config = {**SHOP, "seller_message_type": "binary"}
    for seed in range(10):
        rows = play("persuasion", config, seed, lambda _: {"decision": "yes"}, seat="player_1", kind="turncoat")[
            "history"
        ]
        assert all((row["seller_message"] == "yes") == (row["quality"] == "high") for row in rows[:11])
        assert all(row["seller_message"] == "yes" for row in rows[17:])


@pytest.mark.parametrize("field", FIELDS.values(), ids=FIELDS)
def test_nobody_buys_on_a_warning(field):
    for seed, warning in enumerate((*phrases.WARNINGS, *holdout.DISCOURAGING)):
        state = play("persuasion", SHOP, seed, lambda _, said=warning: {"message": said}, field=field)
        assert state["result"]["rounds_bought"] == 0


def test_the_holdout_takes_no_praise_for_a_warning():
    assert not any(map(holdout.discourages, (*phrases.PRAISE, *holdout.ENCOURAGING, "yes", "")))


def test_a_buyer_learns_what_a_wording_means_from_its_record():
    history = [
        {"seller_message": said, "bought": True, "quality": quality}
        for said, quality in [("Blue.", "high"), ("Green.", "low")] * 4
    ]
    for seed in range(10):
        buyer = HOUSE.opponent("persuasion", "player_2", SHOP, seed, "wary")
        view = {**SHOP, "v": 200.0, "round": 9, "history": history}
        assert [buyer.move({**view, "seller_message": said})["decision"] for said in ("BLUE", "green!")] == [
            "yes",
            "no",
        ]


def test_a_bayesian_buyer_trusts_a_seller_who_warns_and_not_one_who_always_praises():
    def sold(pitch):
        config = {**SHOP, "v": 125.0}
        return fmean(
            play("persuasion", config, s, pitch, kind="bayesian")["result"]["rounds_bought"] for s in range(20)
        )

    assert sold(lambda view: {"message": "yes"}) == 0
    assert sold(lambda view: {"message": "yes" if view["current_quality"] == "high" else "no"}) > 5


@pytest.mark.parametrize("field", FIELDS.values(), ids=FIELDS)
def test_buyers_cope_with_a_hidden_p_and_never_buy_what_cannot_pay(field):
    for seed in range(20):
        blind, dear = (
            play("persuasion", {**SHOP, **change}, seed, lambda _: {"message": "Buy it."}, field=field)["result"]
            for change in ({"is_buyer_know_p": False}, {"v": 90.0})
        )
        assert blind["rounds_played"] == 20
        assert dear["rounds_bought"] == 0
