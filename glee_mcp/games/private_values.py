"""The base of the families in which each player has a private value, drawn evenly from 0 to 100."""

import random

from glee_mcp.games.family import Family
from glee_mcp.games.own_values import Valued, value, value_settings
from glee_mcp.games.setting import rounds
from glee_mcp.games.state import horizon_fields
from glee_mcp.games.types import Json, Player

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


GRID = [config_of(middle, middle) for middle in ((band + 0.5) * TOP / BANDS for band in range(BANDS))]


class PrivateValuesFamily(Family[Valued]):
    configs = GRID
    """One configuration for each band. Games are not drawn from them."""
    settings = value_settings(("player 1", "player 2"), 0, TOP) | {"max_rounds": rounds()}

    def draw(self, rng: random.Random) -> Json:
        return config_of(draw_value(rng), draw_value(rng))

    def labels(self, config: Valued) -> dict[str, str]:
        return {}

    def own_labels(self, config: Valued, player: Player) -> dict[str, str]:
        """Games are ranked given one's own value, so a split by the opponent's would show only luck."""
        low = min(int(value(config, player) // 25), 3) * 25
        return {"value": f"own value {low} to {low + 25}"}

    def scale(self, config: Valued) -> float:
        return TOP
