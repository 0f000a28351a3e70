"""Seeing that a long game has stopped moving, so that its remaining rounds cost no model calls.

It reads the game's own history, so it needs no memory and survives a restart.
"""

from collections.abc import Sequence

from glee_mcp.games import Action, IllegalMove, PendingGame, mend, menu_of, moves_so_far

FIRST_ROUND = 13
"""No announced horizon of the platform's is longer than 12 rounds, and such games are played in full."""
HELD_OFFERS = 3
"""Offers in a row without a concession, after which a player is taken to have settled."""
CONCESSION = 0.02
"""By how much an offer must pass a side's earlier ones to be news, as a share of the pot or our last price."""
SECOND_LOOKS = (24, 25, 94, 95)
"""Rounds in which the model is asked all the same, once for each seat: early, and when the turn says to close."""


def held_move(game: PendingGame) -> Action | None:
    """In a deadlock, the player's own last move of this kind, without its message. Otherwise None."""
    view, menu = game["game_state"], menu_of(game)
    if menu is None or (round_number := view.get("round", 0)) < FIRST_ROUND or round_number in SECOND_LOOKS:
        return None
    if round_number >= (view.get("max_rounds") or float("inf")) - 1:
        return None
    moves = moves_so_far(game)
    mine = [move for _, player, move, *_ in moves if player == game["your_player"]]
    ours, theirs = _offers(mine), _offers([move for _, player, move, *_ in moves if player != game["your_player"]])
    if not ours or not theirs:
        return None
    step = CONCESSION * sum(ours[-1])
    if _offers_since_news(ours, step) < HELD_OFFERS or _offers_since_news(theirs, step) == 0:
        return None
    for move in reversed(mine):
        try:
            silent = menu.check({key: value for key, value in move.items() if key != "message"})
        except IllegalMove:
            continue
        try:
            return mend(game, silent).action
        except IllegalMove:
            return None
    return None


def _offers(moves: Sequence[Action]) -> list[list[float]]:
    amounts = ([value for value in move.values() if isinstance(value, int | float)] for move in moves)
    return [offer for offer in amounts if offer]


def _offers_since_news(offers: Sequence[list[float]], step: float) -> int:
    """How many offers have followed the last that broke new ground. Small steps add up until they do."""
    low = high = offers[0][0]
    count = 0
    for amount, *_ in offers[1:]:
        count += 1
        if not low - step <= amount <= high + step:
            low, high, count = min(low, amount), max(high, amount), 0
    return count
