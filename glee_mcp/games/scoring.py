"""How a finished game becomes a percentile, and a percentile a rating."""

from collections.abc import Callable

from glee_mcp.games.match import FORFEITS, Match
from glee_mcp.games.types import Player

FORFEIT_PERCENTILE = 0.05
"""Where the platform ranks a player who timed out or made too many invalid moves."""
PROVISIONAL_GAMES = 1000
"""With fewer games in a family, over a tenth of a leaderboard rating is still the 1000 at which it starts."""


def game_percentile(
    match: Match,
    player: Player,
    rank: Callable[[float], float],
    *,
    offender: float = FORFEIT_PERCENTILE,
    innocent: float | None = None,
) -> float | None:
    """`rank` of the player's payoff. After a forfeit, that of the `offender` or the `innocent`; None voids the game."""
    if match.state["result"]["outcome"] not in FORFEITS:
        return rank(match.payoff(player))
    return offender if player == match.on_turn else innocent


def game_rating(percentile: float) -> float:
    """The rating of a game whose `percentile` is from 0 to 1, without the platform's adjustment for the opponent."""
    return 2000 + 8000 * (percentile - 0.5)
