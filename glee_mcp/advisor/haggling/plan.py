"""The look-ahead: which offers to make in the remaining rounds, and when to take the opponent's instead.

An opponent keeps its kind, so those who refuse an ask are those whose limit is above it, and all that a run of
refusals leaves behind is the last ask refused. That makes backward induction small: its state is a round and a rung
on a ladder of asks. Values are in rank above no deal, weighted by the chance of getting there.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import add, mul, sub
from typing import NamedTuple

from glee_mcp.advisor.haggling.belief import COUPLING, Belief, HiddenValueCase, refusal
from glee_mcp.advisor.haggling.clock import RoundClock


class PlannedOffer(NamedTuple):
    """The values of one offer in the plan. Each list has an entry for each rung, and a tuple one for each case."""

    refusing: list[tuple[float, ...]]
    """The weight of the guesses that refuse every ask down to this rung."""
    worth: list[tuple[float, ...]]
    """The worth of a deal at this rung, for each unit of belief."""
    lost: list[float]
    """The worth of the deals that those refusals cost."""
    taking: list[float]
    """The worth of taking the opponent's counteroffer after this rung is refused."""


class PlanForecast(NamedTuple):
    chance: float
    """The chance that the first ask is accepted."""
    gain: float
    """Our expected gain, after discounting."""


class OfferPlan:
    """The run of our offers with the best expected rank, found by backward induction."""

    def __init__(self, belief: Belief, clock: RoundClock, start: int, delta: float, ladder: Sequence[float]) -> None:
        """`ladder` holds the asks to choose from, the highest first, and our next offer is in round `start`."""
        self.clock, self.delta, self.ladder = clock, delta, tuple(ladder)
        self.rounds = clock.offer_rounds(start, delta)
        self._live = [(case, guesses) for case, guesses in belief if case.pie > 0]
        self._mass = tuple(sum(guess.weight for guess in guesses) for _, guesses in self._live)
        self._ending = self._endings(self._live or belief)
        self._next: list[list[int | None]] = []
        """For each step and rung refused, the rung to ask next, or None to take the counteroffer."""
        self.values = self._induce() if self._live and ladder else [-clock.cost(start - 2, start)] * len(ladder)
        """The expected worth of opening the plan with each rung."""

    def asks(self, first: float) -> list[tuple[int, float]]:
        """The rounds and asks of the plan that opens with `first`, which need not be on the ladder."""
        asks = [(self.rounds[0], first)]
        rung: int | None = min(range(len(self.ladder)), key=lambda each: abs(self.ladder[each] - first), default=None)
        for round_number, following in zip(self.rounds[1:], self._next, strict=False):
            if rung is None or (rung := following[rung]) is None:
                break
            asks.append((round_number, self.ladder[rung]))
        return asks

    def forecast(self, first: float, belief: Belief) -> PlanForecast:
        """Play the plan that opens with `first` against every guess."""
        asks = self.asks(first)
        chance = gain = 0.0
        for case, guesses in belief:
            for guess in guesses:
                mass, firmness = guess.weight, guess.firmness
                for (round_number, ask), ending in zip(asks, self._ending, strict=False):
                    profile = case.profiles(self.clock, round_number)[guess.kind]
                    left, before = case.pie - ask, firmness
                    if left > 0:
                        above = left - profile.limit * guess.level**COUPLING
                        firmness = max(firmness, above / (profile.width * guess.stretch))
                    refusing = (1 - ending) * refusal(firmness) / refusal(before)
                    deal = mass * (1 - ending - refusing + ending * case.opponents.takes_last(left))
                    chance += deal if round_number == self.rounds[0] else 0.0
                    gain += deal * ask * self.delta ** (round_number - 1)
                    mass *= refusing
                profile = case.profiles(self.clock, round_number + 1)[guess.kind]
                offers = guess.counteroffers(case.pie, profile)
                gain += mass * sum(max(offer, 0) for offer in offers) / 2 * self.delta**round_number
        return PlanForecast(chance, gain)

    def _induce(self) -> list[float]:
        steps = [self._step(index) for index in range(len(self.rounds))]
        hopeless, bottom = 1 - sum(self._mass), len(self.ladder) - 1
        onward = steps[-1].taking
        for index in range(len(steps) - 1, 0, -1):
            step, earlier, stays = steps[index], steps[index - 1], 1 - self._ending[index]
            cost = self.clock.cost(self.rounds[index - 1], self.rounds[index])
            totals = list(map(sum, step.refusing))
            rest = [stays * value for value in map(sub, onward, step.lost)]
            values, choices = list(earlier.taking), list[int | None]([None] * len(onward))
            highest = lowest = bottom
            for rung in range(bottom, -1, -1):
                masses = earlier.refusing[rung]
                total = sum(masses) + 1e-12
                # An ask that more would refuse than are left is one that nobody left accepts.
                while highest and totals[highest - 1] <= total:
                    highest -= 1
                best, value = highest, -1.0
                if totals[highest] > total:
                    value = stays * onward[highest] * total / totals[highest]
                else:
                    for each in range(highest, lowest + 1):
                        if (found := sum(map(mul, masses, step.worth[each])) + rest[each]) > value:
                            best, value = each, found
                    # With more belief left the best next ask is hardly ever lower, which keeps the search short.
                    lowest = best + (best < bottom)
                value -= cost * (total + hopeless)
                if value > values[rung]:
                    values[rung], choices[rung] = value, best
            onward = values
            self._next.insert(0, choices)
        step, stays, cost = steps[0], 1 - self._ending[0], self.clock.cost(self.rounds[0] - 2, self.rounds[0])
        return [
            sum(map(mul, self._mass, worth)) + stays * (value - lost) - cost
            for worth, value, lost in zip(step.worth, onward, step.lost, strict=True)
        ]

    def _step(self, index: int) -> PlannedOffer:
        round_number, ladder, exp = self.rounds[index], self.ladder, math.exp
        discount, stays = self.delta ** (round_number - 1), 1 - self._ending[index]
        refusing, slopes, lost, rows, offers = [], [], [0.0] * len(ladder), [], []
        for case, guesses in self._live:
            lefts, worths, partings = _deals(case, ladder, discount)
            profiles, counters = case.profiles(self.clock, round_number), case.profiles(self.clock, round_number + 1)
            for guess in guesses if stays else ():
                _, _, limit, width, _ = profiles[guess.kind]
                limit, width = limit * guess.level**COUPLING, width * guess.stretch
                known, weight = max(limit + width * guess.firmness, 0), guess.weight
                top, never = weight / refusal(guess.firmness), limit + (max(guess.firmness, 0) + 7) * width
                rows.append(
                    [
                        weight if left <= known else top / (1 + exp((left - limit) / width)) if left < never else 0.0
                        for left in lefts
                    ]
                )
                low, high = guess.counteroffers(case.pie, counters[guess.kind])
                later = discount * self.delta
                offers.append((case.worth(low * later) + case.worth(high * later)) / 2 if high > 0 else 0.0)
            masses = list(map(sum, zip(*rows[-len(guesses) :], strict=True))) if stays else [0.0] * len(ladder)
            refusing.append(masses)
            lost = list(map(add, lost, map(mul, masses, worths)))
            slopes.append(worths if stays == 1 else list(map(lambda a, b: b + stays * (a - b), worths, partings)))
        taking = [sum(map(mul, offers, column)) for column in zip(*rows, strict=True)] if stays else lost
        return PlannedOffer(list(zip(*refusing, strict=True)), list(zip(*slopes, strict=True)), lost, taking)

    def _endings(self, belief: Belief) -> list[float]:
        """For each step, the chance that the opponent will by then take it or leave."""
        if self.clock.horizon:
            return [float(round_number >= self.clock.horizon) for round_number in self.rounds]
        staying = [0.0] * (len(self.rounds) + 1)
        for case, guesses in belief:
            profiles = [case.opponents.at(round_number) for round_number in (self.rounds[0] - 2, *self.rounds)]
            for guess in guesses:
                weight = guess.weight / profiles[0][guess.kind].staying
                staying = [
                    mass + weight * then[guess.kind].staying for mass, then in zip(staying, profiles, strict=True)
                ]
        return [1 - after / before for before, after in pairwise(staying)]


@lru_cache(maxsize=1024)
def _deals(case: HiddenValueCase, ladder: Sequence[float], discount: float) -> tuple[list[float], ...]:
    """For each rung: what it leaves the opponent, its worth to us, and its worth as a last offer."""
    lefts = [case.pie - ask for ask in ladder]
    worths = [case.worth(ask * discount) if ask < case.pie else 0.0 for ask in ladder]
    return lefts, worths, [worth * case.opponents.takes_last(left) for left, worth in zip(lefts, worths, strict=True)]
