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
    """The advisor's analysis of one turn. `strategy` reads only `move`, so the rest is worked out on demand.

    It gives figures only. `advisor.wording` turns them into sentences.
    """

    move: Action

    @abstractmethod
    def outlook(self, move: Action) -> MoveOutlook:
        """What any legal move of this turn is expected to bring."""

    @abstractmethod
    def alternatives(self) -> Sequence[Action]:
        """A few other moves worth knowing about, the best first."""

    def rounds_of_waiting(self) -> int:
        """For how many rounds, from this one, the plan only waits for the opponent to give way."""
        return 0
