"""Concession tactics for any game of alternating offers. Every number is this player's share of what is divided."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent


class HagglingState(NamedTuple):
    """The last three offers, and the time pressure. An offer that has not been made yet is None."""

    mine: float | None
    theirs: float | None
    theirs_before: float | None
    pressure: float
    """From 0 to 1: how much of the time, or of the pie's worth, is gone."""
    delta: float

    @classmethod
    def of(cls, latest_first: Sequence[float], pressure: float, delta: float = 1) -> "HagglingState":
        """`latest_first` holds our share in each offer so far, and the latest is the other side's."""
        theirs, mine, before = (*latest_first, None, None, None)[:3]
        return cls(mine, theirs, before, pressure, delta)


class TacticTraits(NamedTuple):
    """A key of `TACTICS`, and that tactic's numbers. `start` is the first demand."""

    tactic: str
    start: float
    floor: float
    """What it will not demand less than."""
    rate: float
    """How strongly it reacts, in the sense that its tactic gives."""
    last_demand: float
    """Its demand in the last round, when no counteroffer can follow."""


class ConcessionTactic(ABC):
    """A rule for what to demand next and what to accept."""

    def __init__(self, traits: TacticTraits, rng: HashRandom) -> None:
        self.start = traits.start + rng.uniform(-0.06, 0.06)
        self.floor = traits.floor + rng.uniform(-0.08, 0.08)
        self.rate = traits.rate * rng.uniform(0.6, 1.4)
        self.slack = rng.uniform(0, 0.1)
        self.rng = rng

    @abstractmethod
    def raw_demand(self, state: HagglingState) -> float:
        """The next demand, before the floor applies."""

    def demand(self, state: HagglingState) -> float:
        return max(self.raw_demand(state), self.floor)

    def accepts(self, offer: float, state: HagglingState) -> bool:
        return offer >= self.demand(state) * state.delta - self.slack - 0.15 * state.pressure**2


class TitForTatTactic(ConcessionTactic):
    """Gives back `rate` times each concession, and takes back each retreat."""

    def raw_demand(self, state: HagglingState) -> float:
        if state.mine is None:
            return self.start
        if state.theirs is None or state.theirs_before is None:
            return state.mine - 0.02
        return min(state.mine - self.rate * (state.theirs - state.theirs_before), self.start)


class AspirationTactic(ConcessionTactic):
    """Moves its aspiration `rate` of the way toward each offer that it gets."""

    def raw_demand(self, state: HagglingState) -> float:
        level = self.start if state.mine is None else state.mine
        return level if state.theirs is None else level + self.rate * (max(state.theirs, 0) - level)


class BoulwareTactic(ConcessionTactic):
    """Gives way only under pressure, along a curve with the exponent `rate`."""

    def raw_demand(self, state: HagglingState) -> float:
        return self.start - (self.start - self.floor) * math.pow(state.pressure, self.rate)


class QuantalResponseTactic(ConcessionTactic):
    """Chooses by logit, with the precision `rate`. Its luck goes with the offer, so repeating one gains nothing."""

    def raw_demand(self, state: HagglingState) -> float:
        luck = self.rng.for_round(0)
        return self.start + math.log(luck / (1 - luck)) / self.rate / 2 - 0.15 * state.pressure

    def accepts(self, offer: float, state: HagglingState) -> bool:
        if not 0 < offer < min(self.demand(state), 1):
            return offer > 0
        edge = offer - (self.floor + self.start) / 2 * state.delta + 0.2 * state.pressure
        return self.rng.for_round(1 + int(offer * 10 + 1e-6)) < 1 / (1 + math.exp(-self.rate * edge))


class RuleListTactic(ConcessionTactic):
    """If insulted with less than `rate`, it digs in. If the other side moved, it moves. Otherwise it repeats itself."""

    def raw_demand(self, state: HagglingState) -> float:
        if state.mine is None or (state.theirs is not None and state.theirs < self.rate and state.pressure < 0.6):
            return self.start
        moved = state.theirs is not None and state.theirs_before is not None and state.theirs > state.theirs_before
        return state.mine - 0.05 if moved or state.pressure >= 0.6 else state.mine

    def accepts(self, offer: float, state: HagglingState) -> bool:
        return offer >= (0.5 if state.pressure < 0.3 else 0.4 if state.pressure < 0.7 else self.rate)


TACTICS: dict[str, type[ConcessionTactic]] = {
    "tit for tat": TitForTatTactic,
    "aspiration": AspirationTactic,
    "boulware": BoulwareTactic,
    "quantal": QuantalResponseTactic,
    "rule list": RuleListTactic,
}


class TacticPlayer(Opponent):
    """An opponent who haggles by the tactic that its traits name."""

    traits: TacticTraits

    def draw_parameters(self, rng: HashRandom) -> None:
        self.tactic = TACTICS[self.traits.tactic](self.traits, rng)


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


def remark(rng: HashRandom, round_number: int) -> str:
    return _REMARKS[int(rng.for_round(round_number) * len(_REMARKS))]
