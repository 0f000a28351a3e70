"""The look-ahead: which offers to make in the remaining rounds, and when to take the opponent's instead.

An opponent keeps its kind, so those who refuse an ask are those whose limit is above it, and all that a run of
refusals leaves behind is the last ask refused. That makes backward induction small: its state is a round and a rung
on a ladder of asks. Values are in rank above no deal, weighted by the chance of getting there.

The opponent reacts to that rung. A more generous one lowers its later limits and demands, a meaner one raises them,
and after a stall it is likelier to refuse a small last offer.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import add, mul, sub
from typing import NamedTuple

from glee_mcp.advisor.haggling.belief import COUPLING, GENEROUS, Belief, HiddenValueCase, OpponentGuess, refusal
from glee_mcp.advisor.haggling.clock import RoundClock

BLUFFING = 0.5
"""How much of what a plan is worth beyond its first ask is written off, since a bluffer would take that ask.

Without it an ask that no fitted opponent accepts looks free, and is lowered only to soften the opponent.
"""


class PlannedOffer(NamedTuple):
    """The values of one offer in the plan. Each list has an entry for each rung, and a tuple one for each case."""

    refusing: list[tuple[float, ...]]
    """The weight of the guesses that refuse every ask down to this rung."""
    worth: dict[bool, list[tuple[float, ...]]]
    """The worth of a deal at this rung, for each unit of belief, by whether the ask before it was a stall."""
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

    def __init__(
        self,
        belief: Belief,
        clock: RoundClock,
        start: int,
        delta: float,
        ladder: Sequence[float],
        last_ask: float | None,
    ) -> None:
        """`ladder` holds the asks to choose from, the highest first, and our next offer is in round `start`."""
        self.clock, self.delta, self.ladder, self.last_ask = clock, delta, tuple(ladder), last_ask
        self.rounds = clock.offer_rounds(start, delta)
        self._live = [(case, guesses) for case, guesses in belief if case.pie > 0]
        self._mass = tuple(sum(guess.weight for guess in guesses) for _, guesses in self._live)
        self._stall = sum(mass * case.pie for mass, (case, _) in zip(self._mass, self._live, strict=True))
        self._stall *= (1 - GENEROUS) / (sum(self._mass) or 1)
        """An ask above this leaves the opponent so little that it only plays for time."""
        self._softening = [self._softenings(case, guesses, ladder) for case, guesses in self._live]
        self._spite = [case.spite(guesses) for case, guesses in self._live]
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
            softenings, spite = self._softenings(case, guesses, [ask for _, ask in asks]), case.spite(guesses)
            for guess in guesses:
                mass, firmness, stalled = guess.weight, guess.firmness, self._is_stall(self.last_ask)
                for (round_number, ask), ending, softening in zip(asks, self._ending, softenings, strict=False):
                    profile = case.profiles(self.clock, round_number)[guess.kind]
                    left, before = case.pie - ask, firmness
                    if left > 0:
                        above = left - profile.limit * guess.level**COUPLING
                        above += softening if round_number > self.rounds[0] else 0.0
                        firmness = max(firmness, above / (profile.width * guess.stretch))
                    refusing = (1 - ending) * refusal(firmness) / refusal(before)
                    deal = mass * (1 - ending - refusing + ending * case.opponents.takes_last(left, stalled, spite))
                    chance += deal if round_number == self.rounds[0] else 0.0
                    gain += deal * ask * self.delta ** (round_number - 1)
                    mass, stalled = mass * refusing, self._is_stall(ask)
                if round_number >= self.clock.last:
                    continue
                profile = case.profiles(self.clock, round_number + 1)[guess.kind]
                offers = guess.counteroffers(case.pie, profile)
                gains = (max(min(offer + softening, case.pie), 0) for offer in offers)
                gain += mass * sum(gains) / 2 * self.delta**round_number
        return PlanForecast(chance, gain)

    def _is_stall(self, ask: float | None) -> bool:
        return ask is not None and ask > self._stall

    def _softenings(self, case: HiddenValueCase, guesses: list[OpponentGuess], asks: Sequence[float]) -> list[float]:
        """For each ask, how far the opponent's limit and demand fall once it has seen it in place of our last."""
        reaction, seen = case.reaction(guesses), case.generosity(self.last_ask)
        return [reaction * (case.generosity(ask) - seen) for ask in asks]

    def _induce(self) -> list[float]:
        steps = [self._step(index) for index in range(len(self.rounds))]
        hopeless, bottom = 1 - sum(self._mass), len(self.ladder) - 1
        onward, stalls = steps[-1].taking, [self._is_stall(ask) for ask in self.ladder]
        for index in range(len(steps) - 1, 0, -1):
            step, earlier, stays = steps[index], steps[index - 1], 1 - self._ending[index]
            cost = self.clock.cost(self.rounds[index - 1], self.rounds[index])
            totals = list(map(sum, step.refusing))
            rest = [stays * value for value in map(sub, onward, step.lost)]
            values, choices = list(earlier.taking), list[int | None]([None] * len(onward))
            highest = lowest = bottom
            for rung in range(bottom, -1, -1):
                masses, worth = earlier.refusing[rung], step.worth[stalls[rung]]
                if rung < bottom and stalls[rung] != stalls[rung + 1]:
                    lowest = bottom
                total = sum(masses) + 1e-12
                # An ask that more would refuse than are left is one that nobody left accepts.
                while highest and totals[highest - 1] <= total:
                    highest -= 1
                best, value = highest, -1.0
                if totals[highest] > total:
                    value = stays * onward[highest] * total / totals[highest]
                else:
                    for each in range(highest, lowest + 1):
                        if (found := sum(map(mul, masses, worth[each])) + rest[each]) > value:
                            best, value = each, found
                    # With more belief left the best next ask is hardly ever lower, which keeps the search short.
                    lowest = best + (best < bottom)
                value -= cost * (total + hopeless)
                if value > values[rung]:
                    values[rung], choices[rung] = value, best
            onward = values
            self._next.insert(0, choices)
        step, stays, cost = steps[0], 1 - self._ending[0], self.clock.cost(self.rounds[0] - 2, self.rounds[0])
        openings = (
            sum(map(mul, self._mass, worth)) + stays * (value - lost) - cost
            for worth, value, lost in zip(step.worth[self._is_stall(self.last_ask)], onward, step.lost, strict=True)
        )
        taken = (self._if_taken(ask) for ask in self.ladder)
        return [value - BLUFFING * max(value - worth, 0) for value, worth in zip(openings, taken, strict=True)]

    def _if_taken(self, ask: float) -> float:
        """What the first ask would be worth if every opponent accepted it."""
        return sum(
            mass * case.worth(ask, self.rounds[0]) for mass, (case, _) in zip(self._mass, self._live, strict=True)
        )

    def _step(self, index: int) -> PlannedOffer:
        round_number, ladder, exp = self.rounds[index], self.ladder, math.exp
        stays = 1 - self._ending[index]
        refusing, rows, offers = [], [], []
        lost = reacted = [0.0] * len(ladder)
        slopes: dict[bool, list[list[float]]] = {False: [], True: []}
        for (case, guesses), softenings, spite in zip(self._live, self._softening, self._spite, strict=True):
            lefts, worths, *partings = _deals(case, ladder, round_number, spite)
            lefts = [left + (left > 0) * by for left, by in zip(lefts, softenings, strict=True)] if index else lefts
            later, countered = round_number + 1, 0.0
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
                countered += weight * (low + high) / 2
                offers.append((case.worth(low, later) + case.worth(high, later)) / 2 if high > 0 else 0.0)
            masses = list(map(sum, zip(*rows[-len(guesses) :], strict=True))) if stays else [0.0] * len(ladder)
            refusing.append(masses)
            lost = list(map(add, lost, map(mul, masses, worths)))
            for stalled, parting in zip((False, True), partings, strict=True):
                mixed = worths if stays == 1 else [b + stays * (a - b) for a, b in zip(worths, parting, strict=True)]
                slopes[stalled].append(mixed)
            slope = case.slope(countered / sum(guess.weight for guess in guesses), later)
            reacted = [so_far + slope * mass * by for so_far, mass, by in zip(reacted, masses, softenings, strict=True)]
        columns = zip(reacted, *rows, strict=True)
        taking = [extra + sum(map(mul, offers, column)) for extra, *column in columns]
        worth = {stalled: list(zip(*each, strict=True)) for stalled, each in slopes.items()}
        return PlannedOffer(list(zip(*refusing, strict=True)), worth, lost, taking)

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


@lru_cache(maxsize=4096)
def _deals(case: HiddenValueCase, ladder: Sequence[float], round_number: int, spite: float) -> tuple[list[float], ...]:
    """For each rung: what it leaves the opponent, its worth to us, and as a last offer without and after a stall."""
    lefts = [case.pie - ask for ask in ladder]
    worths = [case.worth(ask, round_number) if ask < case.pie else 0.0 for ask in ladder]
    partings = (
        [worth * case.opponents.takes_last(left, stalled, spite) for left, worth in zip(lefts, worths, strict=True)]
        for stalled in (False, True)
    )
    return lefts, worths, *partings
