"""The base of the families in which each player has a private value, drawn evenly from 0 to 100."""

import random

from glee_mcp.games.family import Family, horizon_fields
from glee_mcp.games.types import Json

TOP = 100
"""The highest value, and the pot of an ultimatum."""
ROUNDS = 10
BANDS = 20
"""Values are continuous, so games are ranked within this many equal bands of a player's own value."""


def config_of(first: float, second: float) -> Json:
    return {
        **horizon_fields(ROUNDS),
        "player_1_value": first,
        "player_2_value": second,
        "complete_information": False,
        "messages_allowed": True,
    }


def draw_value(rng: random.Random, low: float = 0, high: float = TOP) -> float:
    return round(rng.uniform(low, high), 2)


def cents(amount: float) -> float:
    return round(amount, 2) + 0.0  # -0.0 becomes 0.0


GRID = [config_of(value, value) for value in ((band + 0.5) * TOP / BANDS for band in range(BANDS))]


class PrivateValuesFamily(Family):
    configs = GRID
    """One configuration for each band. Games are not drawn from them."""

    def draw(self, rng: random.Random) -> Json:
        return config_of(draw_value(rng), draw_value(rng))
