"""All that is known of a family of games. Each has a folder, whose `family.py` subclasses `Family`."""

import random
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from glee_mcp.games.briefing import Briefing
from glee_mcp.games.measures import Measures
from glee_mcp.games.rules import Rules
from glee_mcp.games.setting import Setting
from glee_mcp.games.state import View, result_of
from glee_mcp.games.story import Story
from glee_mcp.games.theory import Theory
from glee_mcp.games.types import Json, Player
from glee_mcp.games.wording import counted


class Family(Rules[View]):
    """A family's rules, with its settings, its measures and its words. What is not abstract has a plain default."""

    rules: str
    """The whole rulebook, for a model that was told nothing else."""
    plain_rules = ""
    """The rules for a person. Without them, `rules` stand in."""
    neutral_rules = ""
    """The rules with no advice, and no word of where an open horizon ends. Without them, `rules` stand in."""
    configs: Sequence[Json]
    settings: Mapping[str, Setting] = {}
    linked_settings: tuple[str, ...] = ()
    """Two amounts: if only one is set, the other keeps the ratio that was drawn."""
    undefined_when: Mapping[str, str] = {"opening_ask": "with no offer", "concession": "with under two offers"}
    """By a measure's name, the games for which it is undefined, such as "with no agreement"."""

    briefing: type[Briefing[View]] = Briefing
    story: type[Story[View]] = Story
    theory: Theory[View] = Theory()

    def __init__(self) -> None:
        self.plain_rules, self.neutral_rules = self.plain_rules or self.rules, self.neutral_rules or self.rules

    # Drawing a game

    def grid(self) -> Sequence[Json]:
        """The configurations that games are drawn from and ranked within. Do not change them."""
        return self.configs

    def draw(self, rng: random.Random) -> Json:
        return dict(rng.choice(self.grid()))

    def allows_deal(self, config: View) -> bool:
        """Whether the players' values leave room for a deal that pays both."""
        return True

    def must_redraw(self, config: View, chosen: Json) -> bool:
        """Whether the `chosen` settings have made of a draw what the grid never holds."""
        return False

    def only_draws(self, chosen: Json) -> str | None:
        """The games, in words, to which `must_redraw` narrows a run that has the `chosen` lists of values."""
        return None

    def check_settings(self, configs: Iterable[View], chosen: Json) -> None:
        """Raise a `UsageError` if the `chosen` lists of values, which can lead to any of `configs`, do not fit."""

    # Words

    @abstractmethod
    def situation(self, view: View, me: Player, *, deal_possible: bool = False) -> str:
        """The role, what is known and hidden, and what is at stake. It has none of the opponent's text."""

    def reveal(self, state: View, player: Player) -> str:
        """What was hidden from `player`, in words, for after the game. Empty if nothing was."""
        return ""

    def ending(self, me: Player, result: Json) -> str | None:
        """How the game ended, where the words that all families share would say too little."""
        return None

    # Measures

    def labels(self, config: View) -> dict[str, str]:
        """A label for each way in which configurations differ, to split ratings by. Each must have few values."""
        labels = {}
        if last := self.last_round(config):
            labels["horizon"] = counted(last, "round")
        elif "horizon_known" in config:
            labels["horizon"] = "open horizon"
        if "complete_information" in config:
            labels["information"] = f"{'complete' if config['complete_information'] else 'incomplete'} information"
        return labels

    def own_labels(self, config: View, player: Player) -> dict[str, str]:
        """More labels, for what differs between the seats of one game."""
        return {}

    def usual_moves(self, config: View) -> int:
        """About how many moves a seat makes, which is what a model's game costs."""
        return 4

    def scale(self, config: View) -> float:
        """The payoff that counts as an own gain of 1."""
        return 1.0

    def asks(self, state: View, player: Player) -> list[float]:
        """What each of the player's offers in a finished game would have paid that player, undiscounted."""
        return []

    def measures(self, state: View, player: Player) -> Measures:
        """Of a game that was played to its end."""
        result, scale, asks = result_of(state), self.scale(state), self.asks(state, player)
        return Measures(
            deal_rate=float(result["outcome"] == "agreement"),
            own_gain=result[f"{player}_payoff"] / scale,
            opening_ask=asks[0] / scale if asks else None,
            concession=(asks[0] - asks[-1]) / (len(asks) - 1) / scale if asks[1:] else None,
        )


AnyFamily = Family[Any]
"""For code that knows no family, and hands a state on as plain JSON."""
