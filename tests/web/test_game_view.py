"""A game as the pages are told it."""

import json
import random

import pytest

from glee_mcp.games import FAMILIES, PLAYERS, Match
from glee_mcp.games.presenters import PRESENTERS
from glee_mcp.games.sampling import random_move
from glee_mcp.games.turn import expects
from glee_mcp.journal.reader import JournalReader
from glee_mcp.web.game_view import controls, describe_game
from tests.web.journals import journal_of, record

BARGAINING = {"money_to_divide": 100, "delta_1": 0.9, "delta_2": 0.8, "horizon_known": False}
BARGAINING |= {"complete_information": False, "messages_allowed": True}


@pytest.mark.parametrize("family", FAMILIES)
def test_every_turn_has_its_familys_presenter_and_a_control_for_each_expected_argument(family):
    rng = random.Random(1)
    for seed in range(8):
        match = Match.start(family, FAMILIES[family].draw(rng), seed)
        while not match.over:
            game = match.pending("g")
            shown, form = describe_game(game), controls(game)
            names = {amount["name"] for amount in form["amounts"]} | ({"decision"} if form["decisions"] else set())
            assert names | ({"message"} if form["message"] != "off" else set()) == set(expects(game))
            assert bool(shown["facts"]) == (family in PRESENTERS)
            json.dumps([shown, form], allow_nan=False)
            match.play(random_move(match.family.menu(match.state), game["game_state"], rng))


@pytest.mark.parametrize("me", PLAYERS)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_replay_has_every_move_though_the_state_lacks_our_last(home, family, me):
    with journal_of(home) as journal:
        games = [record(journal, f"g{seed}", family, me, seed=seed) for seed in range(5)]
    for played, game in zip(games, JournalReader(home).records(), strict=True):
        shown = describe_game(game, game["result"], game["turns"])
        assert [(move["round"], move["player"]) for move in shown["moves"]] == [move[:2] for move in played]
        assert all((move["credit"] is not None) == (move["player"] == me) for move in shown["moves"])


def test_the_controls_say_what_accepting_and_what_an_offer_would_pay_after_inflation():
    match = Match.start("bargaining", BARGAINING, 0)
    match.play({"alice_gain": 70, "bob_gain": 30})
    match.play({"decision": "reject"})
    line = controls(match.pending("g"))["payoff"]
    assert line["at_zero"] + line["slope"] * 45 == pytest.approx(55 * 0.8)
    match.play({"alice_gain": 45, "bob_gain": 55})
    game = match.pending("g")
    assert [each["pays"] for each in controls(game)["decisions"]] == [45 * 0.9, None, None]
    assert [move["points"] for move in describe_game(game)["moves"]] == [
        [("player_1", 1, 70)],
        [],
        [("player_2", 2, 45)],
    ]
    assert ("Bob's inflation", None) in describe_game(game)["facts"]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("at", [0, 50])
def test_our_move_in_a_phase_that_the_family_lacks_is_shown(family, at):
    view = Match.start(family, FAMILIES[family].draw(random.Random(1)), 0).view("player_2")
    game = {"game_id": "g", "game_family": family, "your_player": "player_2", "game_state": view}
    shown = describe_game(game, None, [{"round": at, "action": {"stake": 3, "decision": 4}, "by": "policy"}])
    assert shown["facts"]
    assert [(move["round"], move["credit"]["by"]) for move in shown["moves"]] == [(at, "policy")]


def test_the_opponents_bid_stays_sealed():
    match = Match.start("first-price-auction", FAMILIES["first-price-auction"].draw(random.Random(1)), 0)
    match.play({"bid": 12.34})
    shown = describe_game(match.pending("g"))
    assert [move["words"] for move in shown["moves"]] == ["makes a sealed bid"]
    assert "12.34" not in json.dumps(shown)


@pytest.mark.parametrize("family", ["chess", "bargaining"])
def test_a_game_of_an_unknown_family_or_shape_still_shows_our_moves(family):
    game = {"game_id": "g", "game_family": family, "your_player": "player_1", "game_state": {"round": 1}}
    shown = describe_game(game, {"outcome": "draw"}, [{"round": 1, "action": {"stake": 3}, "by": "policy"}])
    assert (shown["outcome"], [move["words"] for move in shown["moves"]]) == ("draw", ["names stake 3"])
    assert controls(game) is None
