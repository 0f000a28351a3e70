"""What the families share in which each player has a value of its own."""

import random
from typing import NotRequired, cast

from typing_extensions import TypeVar

from glee_mcp.games.briefing import fact
from glee_mcp.games.family import Family
from glee_mcp.games.setting import Setting, rounds
from glee_mcp.games.state import State, horizon_fields
from glee_mcp.games.story import Fact, Story, shown
from glee_mcp.games.types import OTHER, PLAYERS, Json, Player
from glee_mcp.games.wording import money

TOP = 100
"""The highest private value, and the pot of an ultimatum."""
ROUNDS = 10
BANDS = 20
"""Private values are continuous, so games are ranked within this many equal bands of a player's own value."""


class ValuedState(State):
    player_1_value: NotRequired[float | None]
    player_2_value: NotRequired[float | None]


Valued = TypeVar("Valued", bound=ValuedState)


def seen_value(view: ValuedState, player: Player) -> float | None:
    """None where it is hidden."""
    return view.get("player_1_value") if player == "player_1" else view.get("player_2_value")


def value(view: ValuedState, player: Player) -> float:
    """A value that is not hidden: one's own, or either in the referee's state."""
    return cast(float, view["player_1_value"] if player == "player_1" else view["player_2_value"])


def value_settings(owners: tuple[str, str], least: float, most: float) -> dict[str, Setting]:
    def setting(player: Player, owner: str) -> Setting:
        return Setting(
            f"the value of {player}",
            lambda amount: f"{owner}'s value is {money(amount)}",
            least,
            most,
            shown_by="complete_information",
        )

    return {f"{player}_value": setting(player, owner) for player, owner in zip(PLAYERS, owners, strict=True)}


def value_facts(view: ValuedState, me: Player) -> list[str]:
    return [fact("Your value", seen_value(view, me)), fact("The opponent's value", seen_value(view, OTHER[me]))]


class ValuesStory(Story[Valued]):
    def facts(self) -> list[Fact]:
        return [*((self._name(each), shown(seen_value(self.view, each))) for each in PLAYERS), self._rounds()]

    def guides(self) -> list[tuple[str, float]]:
        return [(self._name(each), seen) for each in PLAYERS if (seen := seen_value(self.view, each)) is not None]

    def _name(self, player: Player) -> str:
        return f"{self.family.title(player)}'s value"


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
    """A family in which each value is hidden from the other player, and drawn evenly from 0 to `TOP`."""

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
