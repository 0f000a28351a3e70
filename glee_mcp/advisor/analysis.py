"""The interface of a family's advisor."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from glee_mcp.games import Action


class MoveOutlook(NamedTuple):
    """What a move leads to, if the advisor plays the rest of the game."""

    payoff: float
    """The expected payoff of the whole game, in money."""
    chance: float | None = None
    """The chance that the offer is accepted, or the unit sold; None where the move offers nothing."""


class TurnAnalysis(ABC):
    """The advisor's analysis of one turn. `strategy` reads only `move`, so the rest is worked out on demand."""

    move: Action

    @abstractmethod
    def outlook(self, move: Action) -> MoveOutlook:
        """What any legal move of this turn is expected to bring."""

    @abstractmethod
    def alternatives(self) -> Sequence[Action]:
        """A few other moves worth knowing about, the best first."""

    @abstractmethod
    def why(self) -> str:
        """Two or three short sentences, with none of the opponent's text."""

    @abstractmethod
    def beliefs(self) -> str:
        """What the opponent seems to be like, with none of its text."""


def a_chance(chance: float) -> str:
    if 0.01 <= chance <= 0.99:
        return f"a chance of about {chance:.0%}"
    return "a chance of under 1%" if chance < 0.5 else "a chance of over 99%"
