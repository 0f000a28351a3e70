"""The advisor means what it says."""

import random
import re
from itertools import pairwise
from statistics import fmean

import pytest

from benchmarks.advisor_candour import Statements, melted, play_to_order
from benchmarks.advisor_strength import ask_rises, played
from glee_mcp.advisor import advise, strategy
from glee_mcp.arena.practice import PracticeRequest, game_to_order
from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, GameSettings, Match, play
from graph_agent.evaluation.draws import draw_game
from tests.advisor.playing import bargaining, negotiation, stalled, stonewall, turn

PROMISED = {"chosen": ["player_1_value"], "deal_possible": True}


def test_a_chosen_value_is_believed_to_scale_the_opponents_as_it_does():
    settings = "player_1_value=85000, max_rounds=6, complete_information=false"
    request = PracticeRequest(settings=settings, person=True)
    games = [game_to_order(FAMILIES["negotiation"], request, GameSettings(), random.Random(n)) for n in range(60)]
    beliefs = advise(turn(games[0].scenario.start()), drawn=games[0].terms["drawn"])["beliefs"]
    named = {float(each.replace(",", "")) for each in re.findall(r"\$([\d,]+) \(", beliefs)}
    assert "Some price pays you both" in beliefs
    assert named and named <= {game.scenario.config["player_2_value"] for game in games}


@pytest.mark.parametrize("drawn", [None, {"chosen": ["player_1_value", "player_2_value"], "deal_possible": False}])
def test_a_value_that_could_be_any_is_given_as_a_range(drawn):
    game = turn(negotiation(100 if drawn else 85, 110, visible=False))
    assert "probably worth from $" in advise(game, drawn=drawn)["beliefs"]


def test_a_promised_deal_is_not_walked_away_from():
    game = turn(
        negotiation(150, 187.5, None, False), {"product_price": 250}, {"decision": "RejectOffer", "product_price": 90}
    )
    assert strategy(game)["decision"] == "WalkAway"
    assert strategy(game | {"drawn": PROMISED})["decision"] == "RejectOffer"


def test_a_promised_deal_bounds_the_value_in_an_ultimatum():
    config = FAMILIES["ultimatum"].draw(random.Random(0)) | {"player_1_value": 80, "player_2_value": 5}
    assert "chance of over 99%" in advise(turn(Match.start("ultimatum", config, 0)), drawn=PROMISED)["beliefs"]


def test_an_unusable_drawing_is_refused_with_an_example():
    with pytest.raises(UsageError, match="drawn must be like"):
        advise(turn(negotiation()), drawn="by hand")


def test_sure_beliefs_and_chances_come_true_in_games_to_order():
    said = Statements()
    for seed in range(60):
        play_to_order(seed, said)
    assert fmean(right for chance, right in said.beliefs if 0.9 <= chance < 1) >= 0.85
    assert abs(fmean(chance - accepted for chance, accepted in said.chances)) < 0.1


def test_no_answer_before_the_last_round_is_called_certain():
    game = turn(bargaining())
    greedy, generous = (
        advise(game, {"alice_gain": x, "bob_gain": 10_000 - x})["proposed"]["chance"] for x in (9900, 100)
    )
    assert 0.05 < greedy < generous < 0.95


@pytest.mark.parametrize("family", ["bargaining", "negotiation"])
def test_no_ask_rises_but_a_last_word(family):
    scenarios = [draw_game(3, family, number).conditions[0] for number in range(60)]
    assert not any(ask_rises(played(each, strategy, "house"), each.player) for each in scenarios)


def test_it_does_not_wait_for_a_wall_until_its_money_has_melted():
    assert melted(strategy, takes_last=True) <= 0.1


def test_each_turn_keeps_the_last_plan_or_says_what_changed_it():
    reasons = []

    def alice(view):
        advice = advise({"game_family": "bargaining", "your_player": "player_1", "game_state": view})
        reasons.extend([advice["why"]] * (view["phase"] == "decision" or view["round"] == 1))
        return advice["move"]

    for keeps in (0.55, 0.6, 0.7, 0.8):
        bob = lambda view, keeps=keeps: stonewall(keeps)({"your_player": "player_2", "game_state": view})  # noqa: E731
        play(bargaining(1.0, 0.95, 12), {"player_1": alice, "player_2": bob})
    kept = 0
    for before, after in pairwise(reasons):
        if promised := re.search(r"concede to (\$[\d,]+)", before):
            kept += after.startswith(f"Reject, and then propose {promised[1]} ")
            assert f"propose {promised[1]} for you" in after
    assert kept and any("it has repeated its offer" in why for why in reasons)


def test_the_message_says_whether_the_offer_has_moved():
    late = stalled(bargaining(1.0, 1.0, None), 12, player_1=stonewall(0.6), player_2=stonewall(0.7))
    assert strategy(turn(late)) == {"alice_gain": 6000, "bob_gain": 4000, "message": "My offer stands: $4,000 for you."}


def test_a_verdict_names_the_advisors_counteroffer():
    game = turn(bargaining(bob=1.0), {"alice_gain": 9000, "bob_gain": 1000})
    assert "would reject, and then propose $" in advise(game, {"decision": "accept"})["verdict"]


def test_what_the_opponent_would_accept_is_never_less_than_it_offers():
    for offered in range(7500, 12_000, 500):
        counter = {"decision": "RejectOffer", "product_price": offered}
        game = turn(negotiation(7300, 13_687.5, visible=False), {"product_price": 15_000}, counter)
        [price] = re.findall(r"would probably accept a price of \$([\d,]+)", advise(game)["beliefs"])
        assert int(price.replace(",", "")) >= offered
