"""What is measured of a game. Every table, comparison and file of a study follows this one list."""

from typing import NamedTuple


class Measures(NamedTuple):
    """Of one side of a game, as docs/games.md defines them. None where one is undefined, or does not apply."""

    deal_rate: float | None = None
    efficiency: float | None = None
    fairness: float | None = None
    own_gain: float | None = None
    opening_ask: float | None = None
    concession: float | None = None
    lie_rate: float | None = None
    trust: float | None = None


MEASURES: tuple[str, ...] = Measures._fields
SHARES = ("deal_rate", "efficiency", "fairness", "lie_rate", "trust")
"""The measures that run from 0 to 1."""


def fairness(off_centre: float) -> float:
    """Of a deal that is so far from the even one, on the game's scale. It stops at 0, however absurd the price."""
    return 1 - 4 * min(abs(off_centre), 0.5) ** 2
