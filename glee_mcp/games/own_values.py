"""What the families share in which each player has a value of its own."""

from typing import NotRequired, cast

from typing_extensions import TypeVar

from glee_mcp.games.briefing import fact
from glee_mcp.games.setting import Setting
from glee_mcp.games.state import State
from glee_mcp.games.story import Fact, Story, shown
from glee_mcp.games.types import OTHER, PLAYERS, Player
from glee_mcp.games.wording import money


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
