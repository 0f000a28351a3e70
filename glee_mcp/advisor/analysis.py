"""What a family's advisor must say about one turn."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from glee_mcp.games import Action


class MoveOutlook(NamedTuple):
    """What a move leads to, if the advisor plays the rest of the game."""

    payoff: float
    """The expected payoff of the whole game, in money."""
    chance: float | None = None
    """That the offer is accepted, or the unit sold; None where the move offers nothing."""


class TurnAnalysis(ABC):
    """One turn, thought through. `strategy` reads only `move`, so the rest can be worked out on demand."""

    move: Action

    @abstractmethod
    def outlook(self, move: Action) -> MoveOutlook:
        """Weigh any legal move of this turn."""

    @abstractmethod
    def alternatives(self) -> Sequence[Action]:
        """A few other moves worth knowing about, the best first."""

    @abstractmethod
    def why(self) -> str:
        """Two or three short sentences, with none of the opponent's text."""

    @abstractmethod
    def beliefs(self) -> str:
        """What the opponent seems to be like, with none of its text."""
