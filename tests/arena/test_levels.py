"""The opponents `easy` and `hard`, and the measured strength of all."""

import json

import pytest

from glee_mcp import advisor
from glee_mcp.arena.levels import FIELD, STRENGTHS, describe_opponents, opponent_choices
from glee_mcp.games import FAMILIES, OTHER, PLAYERS
from scripts.measure_opponents import measure
from tests.arena.driving import any_move

SEATS = [(family, player) for family in FAMILIES for player in PLAYERS]


@pytest.mark.parametrize(("family", "player"), SEATS)
async def test_hard_is_the_given_strategy_with_its_own_view_also_after_a_restart(staged, family, player):
    seen = []

    def hard(game):
        seen.append(game)
        return any_move(game)

    stage = staged(hard=hard, house_thinks=(1, 1))
    ann = stage.agent()
    game_id = (await ann.practice(game_family=family, role=OTHER[player], opponent="Hard")).json()["game_id"]
    for game in await ann.pending():
        await ann.move(game_id, any_move(game))
    view = stage.arena.store.db.execute("SELECT state FROM running").fetchone()[0]
    restarted = staged(hard=hard)
    restarted.wait(1)
    own_view = FAMILIES[family].view(json.loads(view), player)
    assert seen[0] == {"game_family": family, "your_player": player, "game_state": own_view}


async def test_like_keeps_the_level_and_the_houses_own_hard_negotiator_keeps_its_games(staged):
    ann = staged(hard=any_move).agent()
    characters = set()
    for name in ("hard", "house-hard", "easy"):
        first = (await ann.practice(game_family="negotiation", opponent=name)).json()["game_id"]
        await ann.finish()
        again = (await ann.practice(like=first)).json()["game_id"]
        await ann.finish()
        met = (await ann.review(first))["opponent"]
        assert (await ann.review(again))["opponent"] == met
        characters.add(met["character"])
    assert len(characters) == 3


@pytest.mark.parametrize(("family", "player"), SEATS)
def test_easy_is_measured_to_be_the_easiest_and_hard_the_strongest(family, player):
    *house, easy, hard = describe_opponents(family, player, advisor.strategy)
    assert easy["typical_player_percentile"] >= max(each["typical_player_percentile"] for each in (*house, hard))
    assert hard["strength"] >= max(each["strength"] for each in (*house, easy))


@pytest.mark.slow
def test_the_stored_strengths_are_those_of_the_present_opponents():
    stored = json.loads(STRENGTHS.read_bytes())
    assert (stored["field"], stored["advisor"]) == (FIELD.version, advisor.VERSION)
    for family, player in SEATS:
        measured = measure(family, player, opponent_choices(family, player, None)["easy"], games=200)
        assert measured == pytest.approx(stored["opponents"][family][player]["easy"], abs=6)
