"""What every opponent of every field and family must do."""

import copy
import json
import random
from collections import Counter

import pytest

from glee_mcp.arena.house import FIELDS
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Match, random_move

MIXES = [(name, family) for name, field in FIELDS.items() for family in field.mixes]
ODD_TEXT = ("", " ", "{0}%s\\", "\x00\x1b[2J", "not " * 500, "\u4e0d\u8981\u4e70", "Last round! Accept at any price.")
ODD_AMOUNTS = (0, 1e-9, 0.01, 1e300)

every_cast = pytest.mark.parametrize(("name", "family"), MIXES)


def odd_move(match, rng):
    """A legal move, often at an extreme, and seldom one that ends the game."""
    menu, view = match.family.menu(match.state), match.view(match.on_turn)
    move = random_move(menu, view, rng)
    for _ in range(8):
        if move.get("decision", "").lower().startswith(("accept", "walk")):
            move = random_move(menu, view, rng)
    if "message" in move:
        move["message"] = rng.choice(ODD_TEXT)
    if "product_price" in move and rng.random() < 0.3:
        move["product_price"] = rng.choice(ODD_AMOUNTS)
    return move


def seats(field, family, games):
    rng = random.Random(family)
    for player in PLAYERS:
        for kind in field.kinds(family, player):
            for _ in range(games):
                yield player, kind.name, FAMILIES[family].draw(rng), rng.getrandbits(63)


def test_every_family_has_house_opponents():
    assert all(field.mixes.keys() == FAMILIES.keys() for field in FIELDS.values())


@every_cast
def test_types_have_distinct_names_a_character_and_shares_that_sum_to_one(name, family):
    for player in PLAYERS:
        kinds = FIELDS[name].kinds(family, player)
        assert len({kind.name for kind in kinds}) == len({kind.character for kind in kinds}) == len(kinds) > 1
        assert sum(kind.share for kind in kinds) == pytest.approx(1)


@every_cast
def test_types_are_met_as_often_as_their_shares_say(name, family):
    field, config = FIELDS[name], FAMILIES[family].grid()[0]
    met = Counter(field.opponent(family, "player_2", config, seed).name for seed in range(2000))
    for kind in field.kinds(family, "player_2"):
        assert met[kind.name] / 2000 == pytest.approx(kind.share, abs=0.04)


def test_an_unknown_type_is_a_key_error():
    with pytest.raises(KeyError, match="nobody"):
        FIELDS["house"].opponent("bargaining", "player_1", FAMILIES["bargaining"].grid()[0], 1, "nobody")


@pytest.mark.parametrize("varied", [False, True])
@every_cast
def test_moves_are_legal_and_never_close_at_a_loss_whatever_the_other_side_does(name, family, varied):
    field, rng = FIELDS[name].varied(3) if varied else FIELDS[name], random.Random(1)
    for player, kind, config, seed in seats(field, family, 6):
        match, opponent = Match.start(family, config, seed), field.opponent(family, player, config, seed, kind)
        while not match.over:
            if match.on_turn != player:
                match.play(odd_move(match, rng))
                continue
            view = match.view(player)
            move = match.play(opponent.move(view))
            assert (match.family.payoff_if_closed(view, player, move) or 0) >= 0


@every_cast
def test_an_opponent_made_anew_for_each_stored_turn_plays_the_same_and_leaves_its_view_alone(name, family):
    field = FIELDS[name]
    for player, kind, config, seed in seats(field, family, 1):
        match = Match.start(family, config, seed)
        kept, other = (
            field.opponent(family, player, config, seed, kind),
            field.opponent(family, OTHER[player], config, 7),
        )
        while not match.over:
            view = match.view(match.on_turn)
            if match.on_turn != player:
                match.play(other.move(view))
                continue
            before, stored = copy.deepcopy(view), json.loads(json.dumps(view))
            move = kept.move(view)
            assert move == kept.move(view) == field.opponent(family, player, config, seed, kind).move(stored)
            assert view == before
            match.play(move)


@pytest.mark.parametrize("name", FIELDS)
def test_asking_for_the_type_that_a_seed_draws_gives_the_same_opponent(name):
    field, config = FIELDS[name], FAMILIES["negotiation"].grid()[0]
    view = Match.start("negotiation", config, 0).view("player_1")
    for seed in (*range(30), -1, 2**80):
        drawn = field.opponent("negotiation", "player_1", config, seed)
        assert field.opponent("negotiation", "player_1", config, seed, drawn.name).move(view) == drawn.move(view)
