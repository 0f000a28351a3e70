"""One turn of alternating offers: take the offer, leave, or go on with the best plan."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from glee_mcp.advisor.analysis import MoveOutlook, TurnAnalysis
from glee_mcp.advisor.haggling.belief import COUPLING, HiddenValueCase, Offers, infer
from glee_mcp.advisor.haggling.clock import RoundClock
from glee_mcp.advisor.haggling.plan import OfferPlan
from glee_mcp.advisor.haggling.resolve import HIGHEST_FLOOR, Resolve
from glee_mcp.games import Action

FAINT_HOPE, PROBING_ROUNDS = 0.03, 12
"""No game is left before this round, unless the chance that a deal can pay both is below this."""
STALE_ROUND, STALE_OFFERS, STALE_STEP = 30, 5, 0.01
"""From this round an open game is left if a deal is unlikely, no offer has paid us, and the last few hardly moved."""
UNLIKELY = 0.25
"""With less chance than this that its offer is accepted, a plan that goes on for rounds is waiting."""
WORTH_HOLDING = 0.5
"""If money sinks to this part of its worth by the closing round, waiting is not free, and no floor is held."""


@dataclass(frozen=True, slots=True)
class HagglingPosition:
    """A turn of alternating offers, in units that suit any family."""

    clock: RoundClock
    round: int
    answering: bool
    """Whether the last of `offered` is on the table."""
    unit: float
    """The money that one unit of gain stands for."""
    delta: float
    offered: Offers
    refused: Offers
    cases: Sequence[HiddenValueCase]
    ladder: Sequence[float]
    may_leave: bool
    """False where a deal is known to be possible: leaving would be an avoidable zero."""


class HagglingAnalysis(TurnAnalysis):
    """Chooses among accepting, leaving and the best plan. A subclass turns asks into its family's moves."""

    accept: Action
    leave: Action

    def __init__(self, position: HagglingPosition) -> None:
        self.discount = position.delta ** (position.round - 1)
        self.belief = infer(position.cases, position.clock, position.offered, position.refused)
        self.floor = 0.0
        """The least gain that we take or ask for, in an open game where waiting is free."""
        self.position = position = self._with_resolve(position)
        self.on_table = position.offered[-1][1] if position.answering else -math.inf
        self.move = self._choose()

    @abstractmethod
    def offer(self, ask: float) -> Action:
        """The move that goes on with the game, toward an offer in which we gain `ask`."""

    @abstractmethod
    def ask_in(self, move: Action) -> float | None:
        """Our gain in the offer that `move` makes, if it makes one."""

    def _with_resolve(self, position: HagglingPosition) -> HagglingPosition:
        """Draws the floor and the closing round of an open game, from its amounts and the opponent's first offer."""
        if position.clock.horizon or not position.offered:
            return position
        pies = (case.pie for case in position.cases[:2])
        resolve = Resolve.of([position.unit, position.delta, *pies, *position.offered[0]])
        likeliest = max((case for case, _ in self.belief if case.pie > 0), key=self._chance, default=None)
        ladder = position.ladder
        if likeliest and position.delta**resolve.closing_round > WORTH_HOLDING:
            self.floor = resolve.floor * likeliest.pie
            ladder = [ask for ask in ladder if ask >= self.floor] or ladder[:1]
        if likeliest and position.round >= resolve.closing_round:
            # Leaving it no less than we would insist on is what lets two players of this sort close.
            ladder = [ask for ask in ladder if ask <= (1 - HIGHEST_FLOOR) * likeliest.pie] or ladder[-1:]
        return replace(position, clock=position.clock._replace(closing_round=resolve.closing_round), ladder=ladder)

    def _chance(self, case: HiddenValueCase) -> float:
        return sum(guess.weight for each, guesses in self.belief if each is case for guess in guesses)

    @cached_property
    def plan(self) -> OfferPlan:
        position = self.position
        start = position.round + position.answering
        last_ask = position.refused[-1][1] if position.refused else None
        return OfferPlan(self.belief, position.clock, start, position.delta, position.ladder, last_ask)

    @cached_property
    def best_ask(self) -> float:
        return max(zip(self.plan.values, self.position.ladder, strict=True))[1]

    @property
    def last_answer(self) -> bool:
        """Whether the game ends with this answer, whatever it is."""
        return self.position.answering and self.position.round >= self.position.clock.last

    @property
    def last_chance(self) -> bool:
        return self.position.answering and self.position.round >= self.position.clock.end

    @property
    def below_floor(self) -> bool:
        """Whether the offer on the table is too small to reward, with a round left to better it."""
        return 0 < self.on_table < self.floor and not self.last_answer

    @property
    def faces_greed(self) -> bool:
        """Whether the offer on the table counts for less because taking it would reward greed."""
        position = self.position
        return self.on_table > 0 and any(case.greed(self.on_table, position.round) for case, _ in self.belief)

    @property
    def hope(self) -> float:
        """The chance that some deal pays both players."""
        return sum(guess.weight for case, guesses in self.belief if case.pie > 0 for guess in guesses)

    @property
    def spite(self) -> float:
        """How many times likelier than most the opponent is to refuse a small last offer."""
        return sum(self._chance(case) * case.spite(guesses) for case, guesses in self.belief)

    def _choose(self) -> Action:
        position, gain = self.position, self.on_table
        if not position.answering:
            return self.offer(self.best_ask)
        if position.round == position.clock.horizon or not position.ladder:
            return self.accept if gain >= 0 else self.leave
        if self.last_answer:
            return self.accept if gain > 0 else self.leave
        if self.below_floor:
            return self.offer(self.best_ask)
        if gain > 0:
            worth = sum(self._chance(case) * case.worth(gain, position.round) for case, _ in self.belief)
            if self.last_chance or self.best_ask <= gain or worth >= max(self.plan.values):
                return self.accept
        elif position.may_leave and (self._is_stale() or (max(self.plan.values) <= 0 and self._has_seen_enough())):
            return self.leave
        return self.offer(self.best_ask)

    def _is_stale(self) -> bool:
        """This is no cost of rounds in the plan, which would answer one by conceding, and so could be waited for."""
        position, gains = self.position, [gain for _, gain in self.position.offered]
        if position.clock.horizon or position.round < STALE_ROUND or max(gains) > 0:
            return False
        return self.hope < 0.5 and gains[-1] - min(gains[-STALE_OFFERS:]) < STALE_STEP

    def _has_seen_enough(self) -> bool:
        """The plan does not count what the next offers will reveal, so early on it would leave too readily."""
        return self.hope < FAINT_HOPE or self.position.round >= PROBING_ROUNDS

    def outlook(self, move: Action) -> MoveOutlook:
        position, decision = self.position, move.get("decision")
        if decision == self.accept["decision"]:
            return MoveOutlook(self.on_table * self.discount * position.unit)
        if decision == self.leave["decision"] or self.last_answer:
            return MoveOutlook(0.0)
        ask = self.ask_in(move)
        chance, gain = self.plan.forecast(self.best_ask if ask is None else ask, self.belief)
        return MoveOutlook(gain * position.unit, None if ask is None else min(max(chance, 0.0), 1.0))

    def alternatives(self) -> Sequence[Action]:
        position = self.position
        moves = [self.accept] if self.on_table >= 0 else []
        if self.last_answer:
            moves.append(self.leave)
        elif position.ladder:
            # The neighbours of the best ask are nearly as good and say nothing new, so look a little further off.
            ranked = sorted(zip(self.plan.values, position.ladder, strict=True), reverse=True)
            gap = 0.06 * position.ladder[0]
            sides = (
                next((pair for pair in ranked if side * (pair[1] - self.best_ask) > gap), None) for side in (1, -1)
            )
            moves += [self.offer(ask) for _, ask in sorted([ranked[0], *filter(None, sides)], reverse=True)]
        return [move for index, move in enumerate(moves) if move != self.move and move not in moves[:index]]

    def rounds_of_waiting(self) -> int:
        if self.move in (self.accept, self.leave) or self.plan.forecast(self.best_ask, self.belief)[0] >= UNLIKELY:
            return 0
        return self.plan.asks(self.best_ask)[-1][0] - self.position.round

    def highest_ask(self) -> float:
        """The most that the opponent probably grants us now. It is never less than it last offered."""
        position = self.position
        guesses = [(case, guess) for case, guesses in self.belief for guess in guesses]
        now = position.clock.fitted_round(min(position.round + position.answering, position.clock.end))
        ask, conceded = 0.0, max(position.offered[-1][1], 0) if position.offered else 0.0
        for case, guess in guesses:
            profile = case.opponents.at(now)[guess.kind]
            # The median of a logistic limit, given that it lies above what was refused.
            above = profile.width * guess.stretch * math.log(1 + 2 * math.exp(guess.firmness))
            limit = max(profile.limit * guess.level**COUPLING + above, 0)
            ask += guess.weight * max(case.pie - limit, conceded)
        return ask


def rounded(amount: float, unit: float) -> float:
    """To four digits of `unit`, so that amounts read well at every scale."""
    return round(amount, 3 - math.floor(math.log10(unit) - 1e-9))
