"""What one seat is told of its turn: the board's words and buttons for a newcomer, and the bare facts.

Everything is worded from that seat's view, with that game's numbers, and has none of the opponent's text.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, NamedTuple

from glee_mcp.games.rules import Rules
from glee_mcp.games.state import View
from glee_mcp.games.types import OTHER, Player
from glee_mcp.games.wording import money

WORDS_BIND_NOBODY = "Messages bind nobody: either of you may bluff."


class TurnWords(NamedTuple):
    """The fact that decides a turn, and what follows from it."""

    lead: str
    detail: str = ""
    tone: Literal["good", "bad", ""] = ""


@dataclass
class Briefing(Generic[View]):
    """The words for the seat `me`. These defaults suit any family.

    The page fills in `{amount}` with what is typed, and `{gain}` with words such as "gain $5" or "lose $5".
    """

    family: Rules[View]
    view: View
    me: Player
    deal_possible: bool = False
    """Whether the game was drawn so that some deal pays both players."""

    if_closed = "If it is accepted, you {gain}."
    send = "Send"
    """The button of a turn that has no decisions."""
    phrases: ClassVar[tuple[tuple[str, str], ...]] = ()
    """Buttons that send a ready message where one is required, each as its label and the message."""
    amount_label = ""
    """Without one, an amount is labelled by its key."""

    def __post_init__(self) -> None:
        self.them = OTHER[self.me]

    def goal(self) -> str:
        return f"You are {self.family.title(self.me)}."

    def rules(self) -> list[str]:
        return []

    def news(self) -> str:
        """What the last round brought."""
        return ""

    def turn(self) -> TurnWords:
        return TurnWords("It is your turn.")

    def button(self, decision: str) -> str:
        return decision.capitalize()

    def label(self, amount: str) -> str:
        return self.amount_label or amount.replace("_", " ").capitalize()

    def own_amount(self) -> str | None:
        """The key of this seat's part, where a move splits a total."""
        return None

    def sure_payoff(self, decision: str) -> float | None:
        """What a decision pays, if that is known now."""
        return None

    def facts(self) -> list[str]:
        """All that the seat can see beside its role, the round and the moves, as clauses with no advice."""
        return []


def fact(name: str, value: float | None, written: Callable[[float], str] = money) -> str:
    return f"{name} is {'hidden from you' if value is None else written(value)}"
