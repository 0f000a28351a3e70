"""A stored game's earlier positions, found by playing its moves again."""

from copy import deepcopy
from typing import NamedTuple

from glee_mcp.arena.errors import RequestRefused
from glee_mcp.arena.store.stored_game import StoredGame
from glee_mcp.games import Action, Match, Player


class EarlierTurn(NamedTuple):
    """A position in which a player was on turn, and the move that it made there, if it got to make one."""

    match: Match
    played: Action | None


def earlier_turn(game: StoredGame, player: Player, round_number: int) -> EarlierTurn:
    """`player`'s turn in a round, or its last one before if it had none there.

    A counteroffer is made in the round before its own, so that turn is also the one that chose this round's offer.
    """
    state = game.match.state
    if round_number > state["round"]:
        message = f"That game got only to round {state['round']}, so it has no round {round_number} to go back to"
        raise RequestRefused(400, message)
    # The turn that is open, or that was when the game was cut short, comes after the moves.
    turns: list[tuple[int, Player, Action | None]] = [*game.match.family.moves(state)]
    if not (last := replayed(game)).over:
        turns.append((last.state["round"], last.on_turn, None))
    own = [place for place, (at, by, _) in enumerate(turns) if by == player and at <= round_number]
    return EarlierTurn(replayed(game, own[-1]), turns[own[-1]][2]) if own else EarlierTurn(replayed(game, 0), None)


def offers_beside(game: StoredGame, player: Player, round_number: int) -> dict[int, float]:
    """What accepting would have paid `player` in the rounds before and after one that had no offer to accept."""
    offers = {}
    for at in range(max(round_number - 1, 1), min(round_number + 1, game.match.state["round"]) + 1):
        match = earlier_turn(game, player, at).match
        view, family = match.view(player), match.family
        if (view["round"], match.on_turn) == (at, player) and (menu := family.menu(view)) and menu.decisions:
            offers[at] = family.payoff_if_closed(view, player, {"decision": menu.decisions[0]})
    return {} if round_number in offers else {at: pays for at, pays in offers.items() if pays is not None}


def replayed(game: StoredGame, count: int | None = None) -> Match:
    """A new match after the first `count` of the game's moves. After all of them, a forfeit has not happened yet."""
    family, state = game.match.family, game.match.state
    match = Match.start(family.name, game.setup["config"], game.setup["seed"])
    for _, _, move in family.moves(state)[:count]:
        match.play(move)
    match.state["history"] = deepcopy(state["history"][: len(match.state["history"])])  # with the response times
    return match
