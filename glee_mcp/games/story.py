"""A game as it is told afterwards: its settings, its moves in words, its chart, and what decided it.

A `view` is a player's or the referee's. What it lacks is shown as hidden.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Generic, NamedTuple

from glee_mcp.games.rules import Rules
from glee_mcp.games.state import View
from glee_mcp.games.types import OTHER, Json, Move, Player
from glee_mcp.games.wording import figure, money

CENT = 0.005
"""Amounts closer than this are the same."""

Fact = tuple[str, str | None]
Point = tuple[Player, int, float]
"""Whose line of the chart, the round and the height."""

_DECISIONS = {"accept": "accepts", "reject": "rejects", "walkaway": "walks away"}


class Outcome(NamedTuple):
    """What decided a game, in figures that the player can check, and whether no play could have paid more."""

    words: str
    is_most_possible: bool = False


class Mistake(NamedTuple):
    """A move that was not the advisor's. `played` and `advised` are verb phrases."""

    round: int
    kind: str
    played: str
    advised: str
    shortfall: float
    """How much less money it was expected to bring, over the whole game."""
    is_costly: bool
    spares_a_wait: bool = False
    """Whether it would be costly, but that the advisor does better only by waiting very long."""


class Lesson(NamedTuple):
    """The move to learn from, and why, in words."""

    move: Mistake
    words: str


class PlainStory:
    """What the pages draw of a game. These defaults suit any family, also one that this version cannot read."""

    title = "Offers"
    """The chart's title. `{me}` stands for the role from whose side it is drawn."""
    fixed_span: Sequence[float] = ()

    def facts(self) -> list[Fact]:
        """The game's settings as labels and values. A hidden value is None."""
        return []

    def words(self, move: Move) -> str:
        """A move in words, to follow the player's name. It has none of the player's own text."""
        said = []
        if decision := move.action.get("decision"):
            said.append(_DECISIONS.get(str(decision).lower().removesuffix("offer"), f"answers {decision}"))
        if amounts := amounts_of(move):
            named = ", ".join(f"{name.replace('_', ' ')} {figure(number)}" for name, number in amounts.items())
            said.append(self.offer_words(move.player, amounts) or f"names {named}")
        return " and ".join(said) or ("says" if move.action.get("message") else "passes")

    def offer_words(self, by: Player, amounts: Mapping[str, float]) -> str | None:
        """An offer in the family's own words; None if these are not the amounts of its offers."""
        return None

    def points(self, move: Move) -> list[Point]:
        """What a move adds to the chart."""
        at = move.round + ("decision" in move.action)  # an offer that comes with a rejection opens the next round
        return [(move.player, at, number) for number in amounts_of(move).values()][:1]

    def guides(self) -> list[tuple[str, float]]:
        """Heights to mark on the chart."""
        return []

    def span(self) -> Sequence[float]:
        """Heights that the chart always includes."""
        return list(self.fixed_span)

    def units(self) -> list[Json]:
        """A square for each round, where a round sells a unit."""
        return []


class Story(PlainStory, Generic[View]):
    """One game of a family that we know, seen from the seat `me`."""

    over_the_game = " over the whole game"
    """To follow an average gain, unless a game is one move."""
    with_later_rounds = ""
    """To follow a game's payoff, where each round pays."""

    def __init__(self, family: Rules[View], view: View, me: Player) -> None:
        self.family, self.view, self.me, self.them = family, view, me, OTHER[me]

    def facts(self) -> list[Fact]:
        return [self._rounds()]

    def rounds_played(self, rounds: Collection[int]) -> str:
        """What these rounds brought, where each round pays; else empty."""
        return ""

    def outcome(self, result: Json, payoff: float, turns: Sequence[View]) -> Outcome:
        """Of a game that was played to its end. `turns` are the seat's views on its own turns."""
        return Outcome("")

    def lesson(self, mistakes: Sequence[Mistake]) -> Lesson | None:
        """The lesson of costly mistakes, where what each cost shows without playing the game again."""
        return None

    def _rounds(self) -> Fact:
        return "Rounds", str(self.family.last_round(self.view) or "no stated limit")


def amounts_of(move: Move) -> dict[str, float]:
    return {name: value for name, value in move.action.items() if isinstance(value, int | float)}


def shown(amount: float | None) -> str | None:
    return None if amount is None else money(amount)
