"""A turn as the board's form, and the words around it."""

import json
import random

import pytest

from glee_mcp.games import FAMILIES, Match, mend, random_move
from glee_mcp.games.counteroffer import read_counteroffer
from glee_mcp.web.board_view import board_view
from glee_mcp.web.controls import controls
from tests.web.test_game_view import BARGAINING


def board_of(match, player):
    game = {"game_id": "g", "game_family": match.family.name, "your_player": player, "game_state": match.view(player)}
    status = "finished" if match.over else "your_turn" if match.on_turn == player else "waiting"
    return board_view(game, status, match.state.get("result"), practice=False, seconds_left=None, review="")


@pytest.mark.parametrize("family", FAMILIES)
def test_every_button_makes_a_legal_move_and_both_seats_always_have_the_rules(family):
    rng = random.Random(1)
    for seed in range(4):
        match = Match.start(family, FAMILIES[family].draw(rng) | {"total_rounds": 3}, seed)
        while not match.over:
            game = match.pending("g")
            form = controls(game)
            for decision in [each["value"] for each in form["decisions"]] or [None]:
                amounts = [each["name"] for each in form["amounts"] if each["only_with"] == decision][:1]
                move = {"decision": decision, **dict.fromkeys(amounts, 7), "message": "Hello"}
                assert read_counteroffer(game, move) or mend(game, move, allow_loss=True)
            match.play(random_move(match.family.menu(match.state), game["game_state"], rng))
            for player in ("player_1", "player_2"):
                board = board_of(match, player)
                assert board["briefing"]["rules"] and board["story"]["facts"]
                assert "None" not in json.dumps(board, allow_nan=False)


def test_a_bargaining_rejection_takes_the_counteroffer_which_pays_after_the_next_rounds_inflation():
    match = Match.start("bargaining", BARGAINING | {"money_to_divide": 999_999_999}, 0)
    match.play({"alice_gain": 999_999_969, "bob_gain": 30, "message": "Take it."})
    form = controls(match.pending("g"))
    assert (form["lead"], form["said"]) == (
        "Alice offers you $30 of the $999,999,999. Accepting pays you $30.",
        "Take it.",
    )
    assert [(each["label"], each["pays"]) for each in form["decisions"]] == [
        ("Accept and get $30", 30),
        ("Counter at {amount} for you", None),
        ("Walk away with $0", None),
    ]
    assert [(each["name"], each["label"]) for each in form["amounts"]] == [
        ("bob_gain", "You get"),
        ("alice_gain", "Alice gets"),
    ]
    assert form["payoff"]["at_zero"] + form["payoff"]["slope"] * 9e8 == pytest.approx(9e8 * 0.8, abs=0.005)


@pytest.mark.parametrize(("limit", "refusal"), [({"max_rounds": 99}, "RejectOffer"), ({}, "WalkAway")])
def test_the_last_round_offers_no_counteroffer(limit, refusal):
    match = Match.start(
        "negotiation", {"player_1_value": 5, "player_2_value": 9, "complete_information": True} | limit, 0
    )
    match.state["round"] = 99
    match.play({"product_price": 10})
    form = controls(match.pending("g"))
    assert [each["value"] for each in form["decisions"]] == ["AcceptOffer", refusal] and not form["amounts"]
    assert (form["lead"], form["tone"]) == ("The seller asks $10. Accepting loses you $1.", "bad")


def test_a_seller_is_told_the_quality_first_and_a_buyer_what_the_last_unit_was():
    config = FAMILIES["persuasion"].grid()[0] | {"p": 0, "seller_message_type": "binary"}
    match = Match.start("persuasion", config, 0)
    assert controls(match.pending("g"))["lead"] == "This unit is of LOW quality."
    match.play({"decision": "yes"})
    match.play({"decision": "yes"})
    news = "The unit that you bought was of low quality: you lost $100. Your total is -$100."
    assert board_of(match, "player_2")["briefing"]["news"] == news


def test_the_accept_button_names_what_accepting_pays_after_inflation():
    match = Match.start("bargaining", BARGAINING | {"money_to_divide": 10_000, "delta_1": 0.9}, 0)
    for move in (
        {"alice_gain": 9000, "bob_gain": 1000},
        {"decision": "reject"},
        {"alice_gain": 4500, "bob_gain": 5500},
    ):
        match.play(move)
    assert controls(match.pending("g"))["decisions"][0]["label"] == "Accept and get $4,050"
