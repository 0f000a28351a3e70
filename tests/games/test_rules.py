import json

import pytest

from glee_mcp.games import FAMILIES, OTHER, PLATFORM_FAMILIES, PLAYERS, IllegalMove, Match
from glee_mcp.games.turn import as_pending, ending, expects, situation
from tests.games.playouts import match_of, playout

SPLIT = {"alice_gain": 48, "bob_gain": 52}
REJECT = {"decision": "reject"}


def test_the_grid_has_the_platforms_960_configurations():
    grids = [{json.dumps(config) for config in FAMILIES[name].grid()} for name in PLATFORM_FAMILIES]
    assert [len(grid) for grid in grids] == [384, 396, 180]


def hidden_from(player, config):
    if "complete_information" in config:
        other = OTHER[player]
        return set() if config["complete_information"] else {f"delta_{other[-1]}", f"{other}_value"}
    if player == "player_2":
        return {"current_quality", "passed_high", "passed_low"}
    return set() if config["is_seller_know_cv"] else {"v", "u", "buyer_total_payoff", "buyer_payoff"}


@pytest.mark.parametrize("family", PLATFORM_FAMILIES)
def test_every_game_of_the_grid_ends_and_no_view_has_a_hidden_field(family):
    for seed, config in enumerate(FAMILIES[family].grid()):
        for step, match in enumerate(playout(family, config, seed)):
            assert step <= 2 * 99
            if step > 3 and step % 9 and not match.over:
                continue
            for player in PLAYERS:
                view = match.view(player)
                keys = {key for part in (view, view.get("result", {}), *view["history"]) for key in part}
                assert not keys & hidden_from(player, config)
                assert not [key for key in keys if key.startswith("_")]
        assert all({"player_1_payoff", "player_2_payoff"} <= set(match.view(player)["result"]) for player in PLAYERS)
        if family == "persuasion":
            assert all(("quality" in row) == row["bought"] for row in match.view("player_2")["history"])


@pytest.mark.parametrize(
    ("family", "fields", "secret", "moves"),
    [
        ("bargaining", {"complete_information": False}, {"delta_2": 0.123}, []),
        ("negotiation", {"complete_information": False}, {"player_1_value": 7.0}, [{"product_price": 90}]),
        ("persuasion", {"is_seller_know_cv": False}, {"v": 777.0, "u": 7.0}, []),
    ],
)
def test_a_turn_and_its_words_do_not_depend_on_what_is_hidden(family, fields, secret, moves):
    match = match_of(family, moves, **fields)
    assert Match(match.family, match.state | secret).pending("g") == match.pending("g")
    assert "hidden" in situation(match.pending("g"))


@pytest.mark.parametrize("family", ["bargaining", "negotiation"])
def test_an_open_horizon_ends_after_round_99(family):
    *_, match = playout(family, match_of(family, max_rounds=None).state, 1, stubborn=True)
    assert match.state["round"] == 99
    assert match.state["result"] == {
        "player_1_payoff": 0,
        "player_2_payoff": 0,
        "outcome": "no_deal",
        "round_cap_reached": True,
    }


def test_bargaining_discounts_each_gain_by_its_owners_delta():
    moves = [SPLIT, REJECT] * 3 + [SPLIT, {"decision": "accept"}]
    match = match_of("bargaining", moves, delta_1=0.8, delta_2=0.9, money_to_divide=100)
    assert (match.payoff("player_1"), match.payoff("player_2")) == (24.58, 37.91)


def test_negotiation_lets_a_player_accept_a_loss():
    moves = [{"product_price": 134.61}, {"decision": "AcceptOffer"}]
    match = match_of("negotiation", moves, player_1_value=80, player_2_value=120)
    assert (match.payoff("player_1"), match.payoff("player_2")) == (54.61, -14.61)


def test_a_price_of_zero_is_a_price():
    match = match_of(
        "negotiation", [{"product_price": 9}, {"decision": "RejectOffer", "product_price": 0}], max_rounds=10
    )
    assert match.state["last_offer"]["price"] == 0


@pytest.mark.parametrize(
    ("action", "text"),
    [
        ({"alice_gain": 50, "bob_gain": 51}, "Gains must sum to 100"),
        ({"alice_gain": 50}, "Offer must include 'alice_gain' and 'bob_gain'"),
        ({"type": "offer", "fields": SPLIT}, "Offer must include"),
        ({"alice_gain": "48", "bob_gain": 52}, "must be a number"),
        ({"alice_gain": -1, "bob_gain": 101}, "not negative"),
        ({"alice_gain": 10**400, "bob_gain": 0}, "finite"),
        ({**SPLIT, "message": "x" * 2001}, "limit is 2000"),
    ],
)
def test_the_referee_refuses_and_changes_nothing(action, text):
    match = match_of("bargaining", money_to_divide=100, messages_allowed=True)
    before = json.dumps(match.state)
    with pytest.raises(IllegalMove, match=text):
        match.play(action)
    assert json.dumps(match.state) == before


@pytest.mark.parametrize("family", PLATFORM_FAMILIES)
def test_a_players_own_view_replays_to_the_same_result(family):
    for seed, config in enumerate(FAMILIES[family].grid()[::17]):
        *_, match = playout(family, config, seed)
        again = Match.start(family, config, seed)
        for at, by, move, *_ in match.family.moves(match.view(PLAYERS[seed % 2])):
            assert (again.state["round"], again.on_turn) == (at, by)
            again.play(move)
        assert again.state["result"] == match.state["result"]


def test_changing_a_view_changes_nothing_in_the_game():
    match = match_of("bargaining", [SPLIT, REJECT, SPLIT], money_to_divide=100)
    before, view = json.dumps(match.state), match.view("player_1")
    view["history"][0]["offer"].clear()
    view["last_offer"].clear()
    assert json.dumps(match.state) == before


def test_a_buyer_who_is_not_told_p_still_gets_its_turn_in_words():
    match = Match.start("persuasion", FAMILIES["persuasion"].grid()[1] | {"is_buyer_know_p": False}, 1)
    match.play({"decision": "yes"})
    assert "p" not in match.view("player_2")
    assert "share of high quality is hidden" in match.pending("g")["prompt"]


def test_unknown_phases_and_outcomes_are_told_and_not_refused():
    game = match_of("bargaining").pending("g")
    game["game_state"]["phase"] = "mediation"
    game["valid_actions"] = {"type": "mediate", "fields": {"verdict": "string"}}
    assert expects(as_pending(game)) == {"verdict": "string"}
    assert "does not know" in situation(game)
    assert "'annulled'" in ending("chess", "player_1", {"outcome": "annulled"})
