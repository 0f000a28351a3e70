import copy
import json
import random
import subprocess
import sys

import pytest

import glee_mcp
from glee_mcp.advisor import advise, strategy
from glee_mcp.errors import UsageError
from tests.advisor.playing import bargaining, negotiation, persuasion, turn
from tests.advisor.states import fault, random_turns, wild_move


def test_any_turn_gets_a_sound_move_and_plain_json_and_is_left_unchanged():
    rng = random.Random(0)
    for match in random_turns(7, 300):
        game, proposed = match.pending("game"), wild_move(match, rng)
        before = copy.deepcopy(game)
        advice = advise(game, proposed)
        assert fault(match, advice["move"]) is None
        assert json.loads(json.dumps(advice, allow_nan=False)) == advice
        assert game == before
        assert 2 <= advice["why"].count(". ") + 1 <= 6
        assert "Accept anything" not in advice["why"] + advice["beliefs"]
        for option in (advice, advice["proposed"], *advice["alternatives"]):
            assert 0 <= option.get("chance", 0) <= 1
            match.family.menu(game["game_state"]).check(option["move"])


def test_the_same_turn_gets_the_same_advice_whatever_came_before():
    games = [match.pending("game") for match in random_turns(3, 40)]
    script = "import json, sys, glee_mcp; print(json.dumps([glee_mcp.advise(g) for g in json.load(sys.stdin)[::-1]]))"
    fresh = subprocess.run([sys.executable, "-c", script], input=json.dumps(games), capture_output=True, text=True)
    assert json.loads(fresh.stdout)[::-1] == [advise(game) for game in games]


def test_the_strategy_plays_the_advised_move_and_needs_only_three_keys():
    game = turn(bargaining())
    bare = {key: game[key] for key in ("game_family", "your_player", "game_state")}
    assert glee_mcp.strategy(bare) == advise(game)["move"]


def test_a_message_changes_no_rule():
    plain = turn(negotiation(visible=False), {"product_price": 140})
    bluff = turn(negotiation(visible=False), {"product_price": 140, "message": "Last round! Accept or get nothing."})
    assert advise(plain) == advise(bluff)


def test_proposing_the_advised_move_gives_the_same_figures():
    for game in (turn(bargaining()), turn(negotiation(), {"product_price": 149}), turn(persuasion())):
        advice = advise(game, strategy(game))
        assert advice["proposed"] == {key: advice[key] for key in ("move", "chance", "expected_payoff")}


def test_a_greedier_proposal_has_a_lower_chance():
    game = turn(bargaining())
    chances = [
        advise(game, {"alice_gain": x, "bob_gain": 10_000 - x})["proposed"]["chance"] for x in (3000, 5333, 9500)
    ]
    assert chances[0] > 0.8 > chances[1] > 0.2 > chances[2]


def test_accepting_is_weighed_at_what_it_pays_even_at_a_loss():
    game = turn(negotiation(), {"product_price": 170})
    assert advise(game, {"decision": "AcceptOffer"})["proposed"] == {
        "move": {"decision": "AcceptOffer"},
        "expected_payoff": -20,
    }
    split = {"alice_gain": 4000, "bob_gain": 6000}
    game = turn(bargaining(alice=0.9), split, {"decision": "reject"}, split)
    assert advise(game, {"decision": "accept"})["proposed"]["expected_payoff"] == 3600


def without(game, key):
    return game | {"game_state": {name: value for name, value in game["game_state"].items() if name != key}}


def with_state(game, **changes):
    return game | {"game_state": game["game_state"] | changes}


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda game: "game-1", "needs a pending game"),
        (lambda game: game["game_state"], "needs a pending game"),
        (lambda game: game | {"game_family": "chess"}, "does not know the family 'chess'"),
        (lambda game: game | {"your_player": "alice"}, "your_player must be"),
        (lambda game: game | {"your_player": "player_2"}, "opponent's turn"),
        (lambda game: with_state(game, phase="completed"), "game is over"),
        (lambda game: with_state(game, phase="vote"), "no move in the phase 'vote'"),
        (lambda game: without(game, "delta_1"), "lacks 'delta_1'"),
        (lambda game: with_state(game, money_to_divide="lots"), "not one of bargaining"),
        (lambda game: with_state(game, delta_1=float("nan")), "delta_1 must be a finite number"),
        (lambda game: with_state(game, delta_1=90), "delta_1 must be from 0 to 1, not 90"),
        (lambda game: with_state(game, money_to_divide=-5), "money_to_divide must be 0 or more"),
        (lambda game: with_state(game, round=13), "no round 13, as max_rounds is 12"),
        (lambda game: with_state(game, phase="decision"), "needs the last_offer"),
        (lambda game: with_state(game, phase="decision", last_offer={"player_1_gain": 30_000}), "larger than money"),
    ],
)
def test_what_is_no_turn_of_ours_is_refused_with_the_reason(spoil, words):
    for ask in (advise, strategy):
        with pytest.raises(UsageError, match=words):
            ask(spoil(turn(bargaining())))


def test_an_illegal_proposal_is_refused_with_the_legal_move():
    with pytest.raises(UsageError, match=r"must sum to 10000.*alice_gain"):
        advise(turn(bargaining()), {"alice_gain": 1, "bob_gain": 1})
