"""Random games over the grid, for the property tests."""

import random

from glee_mcp.games import FAMILIES, Match, random_move


def playout(family, config, seed, stubborn=False):
    """Yields the match before each move, and once more at its end."""
    rng, match = random.Random(seed), Match.start(family, config, seed)
    while not match.over:
        yield match
        menu, view = match.family.menu(match.state), match.view(match.on_turn)
        move = random_move(menu, view, rng)
        while stubborn and move.get("decision", "").lower().startswith(("accept", "walk")):
            move = random_move(menu, view, rng)
        match.play(move)
    yield match


def match_of(family, moves=(), **fields):
    """A game of the first configuration with these fields (None for one that is absent), after these moves."""
    config = next(each for each in FAMILIES[family].grid() if all(each.get(key) == fields[key] for key in fields))
    match = Match.start(family, config, 1)
    for move in moves:
        match.play(move)
    return match
