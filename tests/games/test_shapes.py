"""A payload of another shape is told as unknown, and never raises."""

import copy
import random
from contextlib import suppress
from itertools import islice

import pytest

from glee_mcp.games import FAMILIES, PLAYERS, IllegalMove, mend, random_move
from glee_mcp.games.turn import (
    as_pending,
    ending,
    expects,
    family_of,
    menu_of,
    moves_so_far,
    opponent_message,
    situation,
)
from tests.games.playouts import match_of, playout

WRONG = (None, "text", 7, [], [None], {}, {"a": 1})


def matches(family, seeds, turns):
    for seed in range(seeds):
        yield from islice(playout(family, FAMILIES[family].draw(random.Random(seed)), seed, stubborn=seed % 2), turns)


def damaged(value):
    """Copies of a payload with one key left out, or one value replaced."""
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        for wrong in (*WRONG, *damaged(value[key])):
            changed = copy.copy(value)
            changed[key] = wrong
            yield changed
        changed = copy.copy(value)
        del changed[key]
        yield changed


@pytest.mark.parametrize("family", FAMILIES)
def test_every_real_view_has_its_familys_shape(family):
    for match in matches(family, 30, 45):
        for me in PLAYERS:
            game = {"game_family": family, "your_player": me, "game_state": match.view(me)}
            assert family_of(game) is match.family
            assert moves_so_far(game) == match.family.moves(match.view(me))
            if match.over and (words := match.family.ending(me, match.view(me)["result"])):
                assert ending(family, me, match.view(me)["result"]).startswith(words)


@pytest.mark.parametrize("family", FAMILIES)
def test_no_damaged_view_or_result_raises(family):
    rng = random.Random(1)
    for match in matches(family, 6, 4):
        if match.over:
            continue
        whole = match.pending("g")
        for view in damaged(whole["game_state"]):
            game = as_pending(whole | {"game_state": view})
            assert situation(game) and expects(game) and isinstance(moves_so_far(game), list)
            assert isinstance(opponent_message(game), str | None)
            if menu := menu_of(game):
                move = random_move(menu_of(whole), whole["game_state"], rng)
                for extras in ({}, {"alice_gain": 1, "product_price": 1, "my_share": 1}):
                    with suppress(IllegalMove):
                        assert menu.check(mend(game, extras | move).action) is not None
                if family_of(game):
                    match.family.reply_can_end(view, game["your_player"])
                    with suppress(IllegalMove):
                        match.family.next_own_turn(view, menu.check(move))
    for match in matches(family, 10, None):
        for result in damaged(match.state.get("result")):
            assert all(ending(family, me, result) for me in PLAYERS)


def test_a_turn_of_another_shape_passes_through_unchecked():
    game = match_of("bargaining", money_to_divide=100).pending("g")
    game["game_state"]["history"] = ["Alice offered 60"]
    assert family_of(game) is None and "does not know" in situation(game)
    assert mend(game, {"alice_gain": 60}).action == {"alice_gain": 60}
