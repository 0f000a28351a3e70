"""Ways to haggle over a pie, whatever it is made of. Every number is the share that this player would get."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

from glee_mcp.arena.house.dice import Dice


class Talks(NamedTuple):
    """Where the haggling stands. An offer that has not been made yet is None."""

    mine: float | None
    theirs: float | None
    theirs_before: float | None
    pressure: float
    """From 0 to 1: how much of the time, or of the pie's worth, is gone."""
    delta: float


class Style(NamedTuple):
    tactic: str
    start: float
    floor: float
    """What it will not demand less than."""
    rate: float
    """How strongly it reacts, in the sense that its tactic gives."""
    finale: float
    """Its demand when no answer but yes or no can follow."""


class Tactic(ABC):
    def __init__(self, style: Style, dice: Dice) -> None:
        self.start = style.start + dice.uniform(-0.06, 0.06)
        self.floor = style.floor + dice.uniform(-0.08, 0.08)
        self.rate = style.rate * dice.uniform(0.6, 1.4)
        self.slack = dice.uniform(0, 0.1)
        self.dice = dice

    @abstractmethod
    def wish(self, talks: Talks) -> float:
        """The next demand, before the floor applies."""

    def demand(self, talks: Talks) -> float:
        return max(self.wish(talks), self.floor)

    def accepts(self, offer: float, talks: Talks) -> bool:
        return offer >= self.demand(talks) * talks.delta - self.slack - 0.15 * talks.pressure**2


class TitForTat(Tactic):
    """Gives back `rate` times each concession, and takes back each retreat."""

    def wish(self, talks: Talks) -> float:
        if talks.mine is None:
            return self.start
        if talks.theirs is None or talks.theirs_before is None:
            return talks.mine - 0.02
        return min(talks.mine - self.rate * (talks.theirs - talks.theirs_before), self.start)


class Aspiration(Tactic):
    """Moves its aspiration `rate` of the way toward each offer that it gets."""

    def wish(self, talks: Talks) -> float:
        level = self.start if talks.mine is None else talks.mine
        return level if talks.theirs is None else level + self.rate * (max(talks.theirs, 0) - level)


class Boulware(Tactic):
    """Gives way only under pressure, along a curve with the exponent `rate`."""

    def wish(self, talks: Talks) -> float:
        return self.start - (self.start - self.floor) * math.pow(talks.pressure, self.rate)


class Quantal(Tactic):
    """Chooses by logit, with the precision `rate`. Its luck goes with the offer, so repeating one gains nothing."""

    def wish(self, talks: Talks) -> float:
        luck = self.dice.at(0)
        return self.start + math.log(luck / (1 - luck)) / self.rate / 2 - 0.15 * talks.pressure

    def accepts(self, offer: float, talks: Talks) -> bool:
        if not 0 < offer < min(self.demand(talks), 1):
            return offer > 0
        edge = offer - (self.floor + self.start) / 2 * talks.delta + 0.2 * talks.pressure
        return self.dice.at(1 + int(offer * 10 + 1e-6)) < 1 / (1 + math.exp(-self.rate * edge))


class RuleList(Tactic):
    """If insulted with less than `rate`, it digs in. If the other side moved, it moves. Otherwise it repeats itself."""

    def wish(self, talks: Talks) -> float:
        if talks.mine is None or (talks.theirs is not None and talks.theirs < self.rate and talks.pressure < 0.6):
            return self.start
        moved = talks.theirs is not None and talks.theirs_before is not None and talks.theirs > talks.theirs_before
        return talks.mine - 0.05 if moved or talks.pressure >= 0.6 else talks.mine

    def accepts(self, offer: float, talks: Talks) -> bool:
        return offer >= (0.5 if talks.pressure < 0.3 else 0.4 if talks.pressure < 0.7 else self.rate)


TACTICS: dict[str, type[Tactic]] = {
    "tit for tat": TitForTat,
    "aspiration": Aspiration,
    "boulware": Boulware,
    "quantal": Quantal,
    "rule list": RuleList,
}

SPREADS = {"start": 0.03, "floor": 0.04}

_REMARKS = (
    "I move when you move.",
    "Here's where I stand now.",
    "Could you live with this?",
    "That was not enough. This is.",
    "Meet me here and we're done.",
    "I've thought about what you sent. My answer is attached.",
    "Deal?",
)


def remark(dice: Dice, round_number: int) -> str:
    return _REMARKS[int(dice.at(round_number) * len(_REMARKS))]
