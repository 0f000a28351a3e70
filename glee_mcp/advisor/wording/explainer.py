"""What every family's wording shares: the verdict on a proposed move, and saying why more money is passed up."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Generic, TypeVar

from glee_mcp.advisor.analysis import MoveOutlook, TurnAnalysis
from glee_mcp.games import FAMILIES, Action, GameView
from glee_mcp.games.wording import about, money, percent

Analysis = TypeVar("Analysis", bound=TurnAnalysis, covariant=True)

LONG_SHOT = 0.1
"""An offer with less than this chance of being accepted is made for the sake of later rounds."""
CLOSE = 0.02
"""Two expected payoffs that differ by less than this part of the stake are about as good."""
SLIGHT, BLUNDER = 0.1, 0.5
"""A move that gives up less of the stake than the first is a little worse, and more than the second, much worse."""
BY_RANK = "games are scored by rank among other players, not by money"


class Explainer(ABC, Generic[Analysis]):
    """Puts the analysis of one turn into sentences for a newcomer."""

    chance_of = "that this offer is accepted"
    """What a move's `chance` is the chance of, to follow "a chance"."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.move = analysis, analysis.move
        self._outlooks: dict[tuple[object, ...], MoveOutlook] = {}

    @abstractmethod
    def why(self) -> str:
        """The move, its figures and the plan. Where a figure speaks against the move, it says why that is so."""

    @abstractmethod
    def beliefs(self) -> str:
        """What the opponent seems to be like."""

    @abstractmethod
    def phrase(self, move: Action) -> str:
        """A legal move as a verb phrase, such as "bid $30". Moves that differ only in wording share one."""

    @abstractmethod
    def stake(self) -> float:
        """The amount against which a difference between two moves is large or small."""

    def advised(self) -> str:
        """The advisor's move as a verb phrase, with any counteroffer that follows it."""
        return self.phrase(self.move)

    def certain_payoff(self, move: Action) -> float | None:
        """What `move` pays if it ends the game; None if the game goes on."""
        return None

    def mistake(self, game: GameView, move: Action) -> str:
        """The name of the kind of mistake that `move` is in `game`, if it is one. This default suits offers."""
        family, view, me = FAMILIES[game["game_family"]], game["game_state"], game["your_player"]
        ours, theirs = (family.payoff_if_closed(view, me, each) for each in (move, self.move))
        if ours is not None and ours < 0:
            return "took_loss"
        if _decides(move, "accept"):
            return "accepted_too_soon"
        if _decides(move, "walk") or (ours is None and not family.next_own_turn(view, move)):
            return "gave_up"
        if _decides(self.move, "accept"):
            return "held_out"
        return "asked_too_little" if (ours or 0) < (theirs or 0) else "asked_too_much"

    def below_doing_nothing(self) -> str:
        """Why the advisor's plan is expected to pay less than making no more deals would; empty if it is not."""
        return ""

    def caution(self, move: Action) -> str:
        """A warning that a proposed move may not be what was meant, or nothing."""
        return ""

    def why_not(self, move: Action) -> str:
        """Why the advisor passes over `move` although that brings more money, as a clause to follow "but"."""
        if move in self.alternatives:
            return f"{BY_RANK}, and the advised move should rank higher"
        return f"{BY_RANK}, and the advisor plays for rank"

    @cached_property
    def alternatives(self) -> Sequence[Action]:
        return self.analysis.alternatives()

    def outlook(self, move: Action) -> MoveOutlook:
        key = tuple(move.items())
        if key not in self._outlooks:
            self._outlooks[key] = self.analysis.outlook(move)
        return self._outlooks[key]

    def shortfall(self, move: Action) -> float:
        """How much less money `move` is expected to bring than the advisor's, to the cent."""
        return round(self.outlook(self.move).payoff, 2) - round(self.outlook(move).payoff, 2)

    def verdict(self, move: Action) -> str:
        """How a proposed move compares with the advisor's."""
        if self.phrase(move) in (self.phrase(self.move), self.advised()):
            return f"Good: the advisor would also {self.advised()}."
        shortfall, chance = self.shortfall(move), self.outlook(move).chance
        between = self.outlook(move).payoff + shortfall / 2
        odds = "" if chance is None else f", with {a_chance(chance)} {self.chance_of}"
        figures = (
            f"If you {self.phrase(move)}, you {self._result(move, between)}{odds}. "
            f"The advisor would {self.advised()}, and {self._result(self.move, between)}."
        )
        figures = paragraph(figures, self.below_doing_nothing(), self.caution(move))
        if abs(shortfall) <= CLOSE * self.stake():
            return f"Your move is about as good as the advisor's. {figures}"
        if shortfall > 0:
            degree = (
                "a little " if shortfall <= SLIGHT * self.stake() else "much " * (shortfall > BLUNDER * self.stake())
            )
            return f"Your move is {degree}worse than the advisor's. {figures}"
        return f"Your move brings more money than the advisor's, but {self.why_not(move)}. {figures}"

    def money_passed_up(self) -> str:
        """A sentence on the alternative that brings the most money, if that is more than the advisor's move brings."""
        richest = min(self.alternatives, key=self.shortfall, default=None)
        if richest is None or self.shortfall(richest) >= 0:
            return ""
        if self.certain_payoff(richest) is not None:
            more = "you get more money"
        elif -self.shortfall(richest) <= CLOSE * self.stake():
            more = "you can expect slightly more money"
        else:
            more = f"you can expect about {about(-self.shortfall(richest))} more"
        return f"If you {self.phrase(richest)} instead, {more}, but {self.why_not(richest)}."

    def _result(self, move: Action, beside: float) -> str:
        """What `move` brings as a verb phrase, rounded so that it stays on its side of the amount `beside`."""
        if (certain := self.certain_payoff(move)) is not None:
            return f"{'lose' if certain < 0 else 'get'} {money(abs(certain))} for certain"
        if (payoff := self.outlook(move).payoff) < 0:
            return f"can expect to lose about {about(-payoff, -beside)} in the whole game"
        return f"can expect about {about(payoff, beside)} from the whole game"


def _decides(move: Action, decision: str) -> bool:
    """Whether `move` makes this decision, however its family spells it."""
    return move.get("decision", "").lower().startswith(decision)


def a_chance(chance: float) -> str:
    """An estimated chance, which is never called certain."""
    if 0.01 <= chance <= 0.99:
        return f"a chance of about {chance:.0%}"
    return f"a chance of {percent(min(max(chance, 0.001), 0.999))}"


def last_offer(chance: float) -> str:
    """The reason for the last offer of a game, which has this chance of being accepted."""
    why = " An offer with a better chance would gain you too little." if chance < LONG_SHOT else ""
    return f"It is the last offer of the game: the opponent accepts it or gets $0.{why}"


def pays(amount: float) -> str:
    return f"loses you {money(-amount)}" if amount < 0 else f"pays you {money(amount)}"


def sentence(phrase: str) -> str:
    return f"{phrase[0].upper()}{phrase[1:]}."


def paragraph(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
