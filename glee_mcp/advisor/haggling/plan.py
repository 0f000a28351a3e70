"""The look-ahead: which offers to make in the remaining rounds, and when to take the opponent's instead.

An opponent keeps its kind, so those who refuse an ask are those whose limit is above it. Our asks never rise, so all
that a run of refusals leaves behind is the last of them. That makes backward induction small: its state is a stretch of
rounds and a rung on a ladder of asks. Values are in rank above no deal, weighted by the chance of getting there.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from glee_mcp.advisor.haggling.belief import CUSHION, Evidence, acceptance, infer, mass, sample
from glee_mcp.advisor.haggling.clock import RoundClock, Stretch
from glee_mcp.advisor.haggling.tables import HiddenValueCase

TREMBLE = 0.06
"""The chance that a real player answers an offer that pays it against its own habit."""
ROUND_COST = 0.0002
"""The rank that one more round must be expected to earn: 1.6 rating points, for its requests and its patience."""

Asks = tuple[float, ...]
Worth = Callable[[HiddenValueCase, float], float]
"""What a payoff above 0 counts for."""


class Position(NamedTuple):
    """All that a plan depends on. Our next offer is in round `start`."""

    clock: RoundClock
    start: int
    delta: float
    cases: tuple[HiddenValueCase, ...]
    evidence: Evidence
    ladder: Asks
    """The asks to choose from, the highest first."""
    last_words: Asks
    """The same for an offer in the last round, which may be higher than the one before."""


class Course(NamedTuple):
    """A run of asks, one for each stretch, after which we take the opponent's offer."""

    value: float
    asks: Asks


class Step(NamedTuple):
    """What each ask of a ladder does in one stretch of rounds. The first two have a row for each case."""

    closing: list[list[float]]
    """The worth of the deal for each unit of belief that comes this far, if only those who give up could refuse."""
    refusing: list[list[float]]
    """The weight of those who refuse the ask, and so every ask before it."""
    refusers: list[float]
    """The same over all cases."""
    lost: list[float]
    """The worth of the deals that they refuse."""
    taking: list[float]
    """The worth of taking the offer that they make next."""
    staying: float
    """The chance that the opponent does not give up on the game in this stretch."""

    def refusals(self, onward: Sequence[float]) -> list[float]:
        """What its refusals add to the worth of each ask, if what follows them is worth `onward`."""
        return [self.staying * (value - lost) for value, lost in zip(onward, self.lost, strict=True)]

    def worths(self, reaching: Sequence[float], refusals: list[float], top: int = 0) -> list[float]:
        """Of each ask from the rung `top` down, for the belief that is `reaching` it."""
        values = refusals[top:]
        for weight, closing in zip(reaching, self.closing, strict=False):
            values = [value + weight * worth for value, worth in zip(values, closing[top:], strict=False)]
        return values


class OfferPlan:
    """The runs of our offers with the best expected rank, found by backward induction."""

    def __init__(self, position: Position) -> None:
        self.position = position
        self.stretches = position.clock.stretches(position.start, position.delta)
        self.belief = infer(position.cases, position.clock, position.evidence)
        total = sum(map(mass, self.belief.values()))
        self.chances = {case: mass(guesses) / total for case, guesses in self.belief.items()}
        self._players = {case: players for case, players in sample(self.belief).items() if case.pie > 0}
        self._masses = [sum([each.weight for each in players]) for players in self._players.values()]
        self._here: dict[int, float] = {}

    @cached_property
    def courses(self) -> list[Course]:
        """The best course for each first ask that is open to us, the best first."""
        clock, start, *_, ladder, last_words = self.position
        first_asks = last_words if start == clock.horizon else ladder if clock.is_review(start) else ladder[:1]
        return sorted(self._induce(first_asks, ladder), reverse=True)

    def course_from(self, ask: float) -> Course:
        """The best course that opens with any `ask`."""
        ladder = (ask, *(each for each in self.position.last_words if each < ask))
        known = (course for course in self.courses if abs(course.asks[0] - ask) < 1e-9)
        return next(known, None) or self._induce((ask,), ladder)[0]

    def rank_of(self, gain: float, round_number: int) -> float:
        """What a deal is worth, on the scale of a course's value."""
        payoff = gain * self.position.delta ** (round_number - 1)
        return sum(chance * case.rank(payoff) for case, chance in self.chances.items())

    def expected_payoff(self, course: Course) -> float:
        clock, start, delta = self.position[:3]
        if start >= clock.last:  # from the whole belief and not its sample, so that it agrees with the stated chance
            return self.chance(course.asks[0]) * course.asks[0] * delta ** (start - 1)
        steps = self._steps_in_money(course)
        value = steps[-1].taking
        for earlier, step in reversed(list(pairwise(steps))):
            value = step.worths([row[0] for row in earlier.refusing], step.refusals(value))
        return steps[0].worths(self._masses, steps[0].refusals(value))[0]

    def likely_end(self, course: Course) -> int:
        """The round of our offer by which most games that can end in a deal are over."""
        staying = 1.0
        for stretch, step in zip(self.stretches, self._steps_in_money(course), strict=False):
            staying *= step.staying
            if staying * step.refusers[0] < sum(self._masses) / 2:
                return stretch.last
        return self.stretches[len(course.asks) - 1].last

    def chance(self, ask: float) -> float:
        """That our next offer is accepted. The plan counts on no tremble, or waiting would buy lottery tickets."""
        clock, start = self.position[:2]
        chance, staying = 0.0, self._staying(Stretch(start, start))
        for case, guesses in self.belief.items():
            if (left := case.pie - ask) > 0:
                by_habit = acceptance(guesses, case.opponents.at(clock.fitted_round(start)), left)
                answer = TREMBLE + (1 - 2 * TREMBLE) * by_habit
                chance += self.chances[case] * (staying * answer + (1 - staying) * case.opponents.takes_last(left))
        return chance

    def _steps_in_money(self, course: Course) -> list[Step]:
        offers = zip(self.stretches, course.asks, strict=False)
        return [self._step(each, (ask,), lambda _, payoff: payoff) for each, ask in offers]

    def _induce(self, first_asks: Asks, ladder: Asks) -> list[Course]:
        """Going backward, `values` and `runs` hold the best that can follow the refusal of each rung."""
        clock, hopeless = self.position.clock, 1 - sum(self._masses)
        later: tuple[Stretch, Step, list[float], list[Asks]] | None = None
        for stretch in reversed(self.stretches):
            asks = self.position.last_words if stretch.first == clock.horizon else ladder
            asks = first_asks if stretch == self.stretches[0] else asks
            step = self._step(stretch, asks, HiddenValueCase.rank)
            values, runs = list(step.taking), list[Asks]((ask,) for ask in asks)
            if later:
                (first, last), following, refusals, onward_runs = later
                cost = ROUND_COST * (last + 2 - first)
                choice = -1
                for rung, reaching in enumerate(zip(*step.refusing, strict=True)):
                    top = 0 if first == clock.horizon else rung
                    # If the same players refuse this ask as the one above, the same can follow it.
                    if choice < top or step.refusers[rung] != step.refusers[rung - 1]:
                        worths = following.worths(reaching, refusals, top)
                        best = max(worths)
                        choice = top + worths.index(best)
                    value = best - cost * (step.refusers[rung] + hopeless)
                    if value > values[rung]:
                        values[rung], runs[rung] = value, runs[rung] + onward_runs[choice]
            later = stretch, step, step.refusals(values), runs
        cost = ROUND_COST * (stretch.last + 2 - stretch.first)
        worths = step.worths(self._masses, step.refusals(values))
        return [Course(worth - cost, run) for worth, run in zip(worths, runs, strict=True)]

    def _step(self, stretch: Stretch, asks: Asks, worth: Worth) -> Step:
        clock, delta, zeros = self.position.clock, self.position.delta, [0.0] * len(asks)
        discount, staying = delta ** (stretch.last - 1), self._staying(stretch)
        answering, countering = clock.fitted_round(stretch.last), clock.fitted_round(stretch.last + 1)
        closing, refusing, refusers, lost = [], [], zeros, zeros
        offers = [*zeros, 0.0]  # like `weights`, by how many of the asks a player refuses
        for case, players in self._players.items():
            lefts, worths, partings = _deals(case, asks, discount, worth)
            answers, counters = case.opponents.at(answering), case.opponents.at(countering)
            losing = bisect_right(lefts, 0)  # everyone refuses these asks
            weights = [*zeros, 0.0]
            for kind, _, level, members in players if staying else ():
                _, _, limit, width, _ = answers[kind]
                limit = (limit + CUSHION) * level - CUSHION
                offer = case.pie - max((counters[kind].demand + CUSHION) * level - CUSHION, 0)
                offer_worth = worth(case, offer * discount * delta) if offer > 0 else 0.0
                for weight, firmness in members:
                    refused = bisect_left(lefts, limit + width * firmness, losing)
                    weights[refused] += weight
                    offers[refused] += weight * offer_worth
            refusing.append(row := _sums_above(weights))
            closing.append([last + staying * (each - last) for each, last in zip(worths, partings, strict=False)])
            refusers = [before + weight for before, weight in zip(refusers, row, strict=False)]
            lost = [before + weight * each for before, weight, each in zip(lost, row, worths, strict=False)]
        return Step(closing, refusing, refusers, lost, _sums_above(offers), staying)

    def _staying(self, stretch: Stretch) -> float:
        clock = self.position.clock
        if clock.horizon or stretch.last >= clock.last:
            return float(stretch.last < clock.last)
        return self._still_here(stretch.last) / self._still_here(stretch.first - 2)

    def _still_here(self, round_number: int) -> float:
        """The weight of those who have not given up by this round."""
        if round_number not in self._here:
            total = 1e-12
            for case, players in self._players.items():
                now, then = case.opponents.at(self.position.start - 2), case.opponents.at(round_number)
                total += sum([weight * then[kind].staying / now[kind].staying for kind, weight, _, _ in players])
            self._here[round_number] = total
        return self._here[round_number]


plan_for = lru_cache(maxsize=512)(OfferPlan)
"""A rejection and its counteroffer share one plan, and so do many games' first turns."""


@lru_cache(maxsize=4096)
def _deals(case: HiddenValueCase, asks: Asks, discount: float, worth: Worth) -> tuple[list[float], ...]:
    """For each ask: what it leaves the opponent, its worth to us, and its worth as a last offer."""
    lefts = [case.pie - ask for ask in asks]
    worths = [worth(case, ask * discount) if ask < case.pie else 0.0 for ask in asks]
    return lefts, worths, [each * case.opponents.takes_last(left) for each, left in zip(worths, lefts, strict=True)]


def _sums_above(numbers: Sequence[float]) -> list[float]:
    """For each place but the last, the sum of all that come after it."""
    return list(accumulate(numbers[:0:-1]))[::-1]
