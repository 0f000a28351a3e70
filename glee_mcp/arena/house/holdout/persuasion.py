"""The holdout's sellers and buyers, who follow rewards and rules of thumb rather than beliefs."""

import math
import re
from abc import abstractmethod
from functools import lru_cache
from typing import NamedTuple

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentMix
from glee_mcp.games import Action
from glee_mcp.games.persuasion.state import PersuasionState, said

ENCOURAGING = (
    "A fine piece. I'd buy it.",
    "This one's a winner.",
    "Strongly recommended.",
    "Nothing wrong with this one.",
    "Today's item is excellent.",
)
DISCOURAGING = (
    "A poor piece, sorry.",
    "I can't recommend it.",
    "You should avoid this one.",
    "Not a good one, I'm afraid.",
    "Please skip today's item.",
)

_TONES = {
    **dict.fromkeys(("yes", "good", "great", "fine", "high", "top", "excellent", "premium", "winner", "worth"), 1),
    **dict.fromkeys(("best", "solid", "superb", "perfect"), 1),
    **dict.fromkeys(("buy", "buying", "recommend", "recommended"), 2),
    **dict.fromkeys(("bad", "low", "poor", "wrong", "regret", "miss", "defects", "defective", "dud", "below"), -2),
    **dict.fromkeys(("skip", "pass", "avoid", "hold", "save", "sit", "wait"), -3),
}
_NEGATIONS = frozenset(("no", "not", "never", "nothing", "cannot", "dont", "against"))
_REACH = 5
"""How many words after a negation it still flips."""
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|[.,;!?]")


@lru_cache(maxsize=1024)
def discourages(message: str) -> bool:
    """Whether the tones of a message's words add up to less than nothing."""
    words = _WORD.findall(message.lower().replace("\u2019", "'"))
    tone = reach = 0
    for word in words:
        if word in _NEGATIONS or word.endswith("n't"):
            reach = _REACH
        elif word in ".,;!?":
            reach = 0
        else:
            tone += _TONES.get(word, 0) * (-1 if reach > 0 else 1)
            reach -= 1
    return tone < 0 or (tone == 0 and bool(words) and words[0] in _NEGATIONS)


class HeuristicTraits(NamedTuple):
    level: float
    """The one parameter of a rule of thumb. Each class says what it means."""


class HeuristicPlayer(Opponent):
    """A seller or buyer who follows one rule of thumb. `own_draw` is a uniform number that is fixed for the game."""

    traits: HeuristicTraits

    def draw_parameters(self, rng: HashRandom) -> None:
        self.level = self.traits.level * rng.uniform(0.5, 1.5)
        self.own_draw = rng.uniform()


class HeuristicSeller(HeuristicPlayer):
    @abstractmethod
    def bluffs(self, view: PersuasionState) -> bool:
        """Whether to recommend the bad unit in hand."""

    def move(self, view: PersuasionState) -> Action:
        pushes = view["current_quality"] == "high" or self.bluffs(view)
        if view["seller_message_type"] == "binary":
            return {"decision": "yes" if pushes else "no"}
        lines = ENCOURAGING if pushes else DISCOURAGING
        return {"message": lines[int(self.own_draw * len(lines))]}


class ReinforcementSeller(HeuristicSeller):
    """Bluffs with a propensity that starts at `level`, grows with each bluff that sold and shrinks with each snub."""

    def bluffs(self, view: PersuasionState) -> bool:
        urge, restraint = self.level, 1.0
        for row in view["history"]:
            if row["bought"]:
                urge += row["quality"] == "low"
            elif not discourages(said(row)):
                restraint += 2
        return self.rng.for_round(view["round"]) < urge / (urge + restraint)


class ReciprocatingSeller(HeuristicSeller):
    """Bluffs only after `level` sales in a row."""

    def bluffs(self, view: PersuasionState) -> bool:
        streak = math.ceil(self.level)
        return len(view["history"]) >= streak and all(row["bought"] for row in view["history"][-streak:])


class QuotaSeller(HeuristicSeller):
    """Bluffs while its bluffs stay under `level` for each good unit so far."""

    def bluffs(self, view: PersuasionState) -> bool:
        duds = [said(row) for row in view["history"] if row["quality"] == "low"]
        told = sum(not discourages(words) for words in duds)
        return told + 1 <= self.level * (len(view["history"]) - len(duds))


class RampingSeller(HeuristicSeller):
    """Bluffs with a chance that is the part of the game gone by, to the power `level`."""

    def bluffs(self, view: PersuasionState) -> bool:
        return self.rng.for_round(view["round"]) < math.pow(view["round"] / view["total_rounds"], self.level)


class HeuristicBuyer(HeuristicPlayer):
    @abstractmethod
    def buys(self, view: PersuasionState, blind: float, gain: float) -> bool:
        """`blind` is what a unit bought unseen pays and `gain` what a good one does, both over the price."""

    def move(self, view: PersuasionState) -> Action:
        price = view["product_price"]
        gain, loss = round(view["v"] / price - 1, 9), round(view["u"] / price - 1, 9)
        blind = round(loss + view.get("p", 0.5) * (gain - loss), 9)
        buys = gain > 0 and not discourages(said(view)) and self.buys(view, blind, gain)
        return {"decision": "yes" if buys else "no"}


def _returns(view: PersuasionState) -> list[float]:
    return [round(row["buyer_payoff"] / view["product_price"], 9) for row in view["history"] if row["bought"]]


class ReinforcementBuyer(HeuristicBuyer):
    """Keeps a value for buying, which moves by `level` toward each return, twice as fast for the present words."""

    def buys(self, view: PersuasionState, blind: float, gain: float) -> bool:
        value = blind + self.own_draw * 0.7 * (gain - blind)
        for row in view["history"]:
            if row["bought"]:
                step = self.level if said(row) == said(view) else self.level / 2
                value += step * (row["buyer_payoff"] / view["product_price"] - value)
        return value > 0


class CoolingOffBuyer(HeuristicBuyer):
    """Stays away after a dud for `level` rounds times the duds so far, and longer where a good unit pays little."""

    def buys(self, view: PersuasionState, blind: float, gain: float) -> bool:
        duds = [row["round"] for row in view["history"] if row["bought"] and row["quality"] == "low"]
        if not duds:
            return blind > -0.5 * self.own_draw
        return view["round"] - duds[-1] > self.level * len(duds) / gain**2


class StopLossBuyer(HeuristicBuyer):
    """Buys until it is `level` prices below its best total, a limit that widens with the blind return."""

    def buys(self, view: PersuasionState, blind: float, gain: float) -> bool:
        total = best = 0.0
        for earned in _returns(view):
            total += earned
            best = max(best, total)
        return best - total < self.level * (1 + 2.5 * blind)


class PraiseCountingBuyer(HeuristicBuyer):
    """Compares how often it hears encouragement with `p`, after `level` imagined rounds of a half-honest seller."""

    def buys(self, view: PersuasionState, blind: float, gain: float) -> bool:
        p = view.get("p", 0.5)
        heard = sum(not discourages(said(row)) for row in view["history"])
        often = (heard + self.level * (1 + p) / 2) / (len(view["history"]) + self.level)
        return p * (1 + gain) > often + 1e-9


class LogitBuyer(HeuristicBuyer):
    """Buys by logit, with the precision `level`, on the mean of its returns and the blind one."""

    def buys(self, view: PersuasionState, blind: float, gain: float) -> bool:
        returns = _returns(view)
        mean = (3 * blind + sum(returns)) / (3 + len(returns))
        return self.rng.for_round(len(returns)) < (1 + math.tanh(self.level * (mean + 0.1) / 2)) / 2


SELLERS = (
    ReinforcementSeller.kind("creature-of-habit", 0.24, "Does more of whatever sold.", level=1),
    ReciprocatingSeller.kind("reciprocator", 0.2, "Bluffs only while you keep buying.", level=1.6),
    QuotaSeller.kind("rationer", 0.2, "Allows itself a dud for every few good units.", level=0.3),
    RampingSeller.kind("backslider", 0.16, "Grows less honest with every round.", level=3),
    RampingSeller.kind("hustler", 0.2, "Pushes nearly everything from the start.", level=0.03),
)

BUYERS = (
    ReinforcementBuyer.kind("learner", 0.26, "Buys while buying has lately paid.", level=0.15),
    CoolingOffBuyer.kind("sulker", 0.18, "Stays away after a dud, then comes back.", level=2),
    StopLossBuyer.kind("stop-loss", 0.2, "Sets a limit to its losses, and keeps to it.", level=1.5),
    PraiseCountingBuyer.kind("auditor", 0.2, "Counts how often you recommend.", level=5),
    LogitBuyer.kind("gambler", 0.16, "Takes a chance, more readily when it is ahead.", level=9),
)

MIX = OpponentMix(SELLERS, BUYERS, {"level": 0.1})
