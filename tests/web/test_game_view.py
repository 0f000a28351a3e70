"""A game as the pages are told it."""

import json
import random

import pytest

from glee_mcp.games import FAMILIES, PLAYERS, Match
from glee_mcp.journal.reader import JournalReader
from glee_mcp.web.controls import controls
from glee_mcp.web.game_view import describe_game
from tests.figures import dots_of, words_of
from tests.web.journals import journal_of, record

BARGAINING = {"money_to_divide": 100, "delta_1": 0.9, "delta_2": 0.8, "horizon_known": False}
BARGAINING |= {"complete_information": False, "messages_allowed": True}


@pytest.mark.parametrize("me", PLAYERS)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_replay_has_every_move_though_the_state_lacks_our_last(home, family, me):
    with journal_of(home) as journal:
        games = [record(journal, f"g{seed}", family, me, seed=seed) for seed in range(5)]
    for played, game in zip(games, JournalReader(home).records(), strict=True):
        shown = describe_game(game, game["result"], game["turns"])
        assert [(move["round"], move["player"]) for move in shown["moves"]] == [move[:2] for move in played]
        assert all((move["credit"] is not None) == (move["player"] == me) for move in shown["moves"])


def test_the_chart_has_our_part_of_each_offer_and_a_hidden_rate_stays_hidden():
    match = Match.start("bargaining", BARGAINING, 0)
    match.play({"alice_gain": 70, "bob_gain": 30})
    match.play({"decision": "reject"})
    match.play({"alice_gain": 45, "bob_gain": 55})
    game = match.pending("g")
    figure = describe_game(game)["figure"]
    assert dots_of(figure) == ["Alice (you): $70 in round 1", "Bob: $45 in round 2"]
    assert words_of(figure).startswith("Bargaining, round by round")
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
