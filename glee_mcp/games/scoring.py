"""How a finished game becomes a percentile, and a percentile a rating."""

from collections.abc import Callable

from glee_mcp.games.match import FORFEITS, Match
from glee_mcp.games.types import Player

FORFEIT_PERCENTILE = 0.05
"""Where the platform ranks a player who timed out or made too many invalid moves."""


def game_percentile(match: Match, player: Player, rank: Callable[[float], float]) -> float | None:
    """`rank` of `player`'s payoff in `match`. A forfeiter gets a fixed percentile, and its opponent None."""
    if match.state["result"]["outcome"] not in FORFEITS:
        return rank(match.payoff(player))
    return FORFEIT_PERCENTILE if player == match.on_turn else None


def game_rating(percentile: float) -> float:
    """The rating of a game whose `percentile` is from 0 to 1, without the platform's adjustment for the opponent."""
    return 2000 + 8000 * (percentile - 0.5)
