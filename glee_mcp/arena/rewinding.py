"""A stored game's earlier positions, found by playing its moves again."""

from copy import deepcopy

from glee_mcp.arena.store import StoredGame
from glee_mcp.games import Match


def replayed(game: StoredGame, count: int | None = None) -> Match:
    """A new match after the first `count` of the game's moves. After all of them, a forfeit has not happened yet."""
    family, state = game.match.family, game.match.state
    match = Match.start(family.name, game.setup["config"], game.setup["seed"])
    for _, _, move in family.moves(state)[:count]:
        match.play(move)
    match.state["history"] = deepcopy(state["history"][: len(match.state["history"])])  # with the response times
    return match
