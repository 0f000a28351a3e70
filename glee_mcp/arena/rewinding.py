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
    record = game.record(player)
    turns: list[tuple[int, Player, Action | None]] = [move[:3] for move in record.moves]
    if not (last := record.match_after()).over:
        turns.append((last.state["round"], last.on_turn, None))
    own = [place for place, (at, by, _) in enumerate(turns) if by == player and at <= round_number]
    match = record.match_after(own[-1] if own else 0)
    match.state["history"] = deepcopy(state["history"][: len(match.state["history"])])  # with the response times
    return EarlierTurn(match, turns[own[-1]][2] if own else None)


def offers_beside(game: StoredGame, player: Player, round_number: int) -> dict[int, float]:
    """What accepting would have paid `player` in the rounds before and after one that had no offer to accept."""
    offers = {}
    for at in range(max(round_number - 1, 1), min(round_number + 1, game.match.state["round"]) + 1):
        match = earlier_turn(game, player, at).match
        view, family = match.view(player), match.family
        if (view["round"], match.on_turn) == (at, player) and (menu := family.menu(view)) and menu.decisions:
            offers[at] = family.payoff_if_closed(view, player, {"decision": menu.decisions[0]})
    return {} if round_number in offers else {at: pays for at, pays in offers.items() if pays is not None}
