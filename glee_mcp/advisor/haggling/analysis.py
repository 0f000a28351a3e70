"""One turn of alternating offers: take the offer, leave, or go on with the best plan."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

from glee_mcp.advisor.analysis import MoveOutlook, TurnAnalysis
from glee_mcp.advisor.haggling.belief import Evidence, Offer
from glee_mcp.advisor.haggling.clock import RoundClock
from glee_mcp.advisor.haggling.plan import Course, OfferPlan, Position, plan_for
from glee_mcp.advisor.haggling.tables import HiddenValueCase
from glee_mcp.games import Action
from glee_mcp.games.state import State

UNLIKELY = 0.25
"""With less chance than this that its offer is accepted, a plan that goes on for rounds is waiting."""
SLACK = 0.003
"""A plan is not given up for less rank than this. Without it, plans change three times as often."""
ROUNDING = 0.001
"""How far, in units, a rounded amount can be from its ask."""


class HagglingAnalysis(TurnAnalysis):
    """Chooses among accepting, leaving and the best plan. A subclass sets these, and turns asks into moves."""

    accept: Action
    leave: Action
    clock: RoundClock
    unit: float
    """The money that one unit of gain stands for."""
    delta = 1.0
    cases: tuple[HiddenValueCase, ...]

    def __init__(self, view: State, offered: Sequence[Offer], refused: Sequence[Offer]) -> None:
        """`offered` holds the opponent's offers, and `refused` ours."""
        self.round, self.answering = view["round"], view["phase"] == "decision"
        self.offered, self.refused = offered, refused
        self.start = self.round + self.answering
        """The round of our next offer."""
        self.on_table = offered[-1].gain if self.answering else -math.inf
        self.last_ask = refused[-1].gain if refused and refused[-1].gain > 0 else None
        self.last_word = self.start == self.clock.horizon
        self.last_answer = self.answering and self.round >= self.clock.last
        self.last_chance = self.answering and self.round >= self.clock.end
        self.may_leave = any(case.pie <= 0 for case in self.cases)  # or else leaving would be an avoidable zero
        self.move = self._choose()

    @abstractmethod
    def asks(self, best_offer: float) -> Sequence[float]:
        """The asks worth considering, the highest first. There is at least one."""

    @abstractmethod
    def offer(self, ask: float) -> Action:
        """The move that goes on with the game, toward an offer in which we gain `ask`."""

    @abstractmethod
    def ask_in(self, move: Action) -> float | None:
        """Our gain in the offer that `move` makes, if it makes one."""

    def message(self, ask: float, terms: str) -> str:
        """What goes with an offer of these `terms`. It promises nothing, and tells only what the offer does."""
        if self.last_word:
            return f"This is the last round: {terms}, or no deal for either of us."
        if self.last_ask is None or ask > self.last_ask:
            return f"I propose {terms}."
        return f"My offer stands: {terms}." if ask == self.last_ask else f"I am moving toward you: {terms}."

    def plan_at(self, start: int) -> OfferPlan:
        """The plan for our offer in round `start`, on what was known then."""
        offered, refused = ([each for each in offers if each.round < start] for offers in (self.offered, self.refused))
        evidence = Evidence.of(offered, refused)
        asks = self.asks(evidence.best)
        # To weigh asks that the opponent has already outbid would only take time.
        ladder = last_words = tuple([ask for ask in asks if not offered or ask > offered[-1].gain] or asks[:1])
        if refused and (last_ask := refused[-1].gain) > 0:
            ladder = (last_ask, *(ask for ask in last_words if ask < last_ask - ROUNDING))
        return plan_for(Position(self.clock, start, self.delta, self.cases, evidence, ladder, last_words))

    @cached_property
    def plan(self) -> OfferPlan:
        return self.plan_at(self.start)

    @cached_property
    def course(self) -> Course:
        """The best course, or one that is as good as makes no difference and keeps to the last plan."""
        best, *others = self.plan.courses
        if not (others and self.refused and self.clock.is_review(self.refused[-1].round)):
            return best
        kept = (each for each in others if each.value > best.value - SLACK and [each.asks[0]] == self.planned)
        return next(kept, best)

    @cached_property
    def planned(self) -> list[float] | None:
        """What the plan behind our last offer had for now: an ask, or none for accepting. None if there was no plan."""
        before = self.plan_at(self.refused[-1].round)
        for value, asks in before.courses:
            if abs(asks[0] - self.refused[-1].gain) < ROUNDING and value > before.courses[0].value - SLACK:
                later = [ask for (_, last), ask in zip(before.stretches, asks, strict=False) if last >= self.start]
                return [self.refused[-1].gain if ask == asks[0] else ask for ask in later[:1]]
        return None

    @property
    def ask(self) -> float:
        """Our next ask, if the game goes on."""
        return self.course.asks[0]

    @property
    def hope(self) -> float:
        """The chance that some deal pays both players."""
        return sum(chance for case, chance in self.plan.chances.items() if case.pie > 0)

    def _choose(self) -> Action:
        gain = self.on_table
        if self.last_answer:
            return self.accept if gain >= 0 else self.leave
        if self.last_chance and gain > 0:
            return self.accept
        if self.last_ask and not self.clock.is_review(self.start) and gain < self.last_ask:
            return self.offer(self.last_ask)
        if gain > 0 and (self.ask <= gain or self.plan.rank_of(gain, self.round) >= self.course.value):
            return self.accept
        if self.answering and gain <= 0 and self.may_leave and self.course.value <= 0:
            return self.leave
        return self.offer(self.ask)

    def outlook(self, move: Action) -> MoveOutlook:
        decision = move.get("decision")
        if decision == self.accept["decision"]:
            return MoveOutlook(self.on_table * self.delta ** (self.round - 1) * self.unit)
        if decision == self.leave["decision"] or self.last_answer:
            return MoveOutlook(0.0)
        ask = self.ask_in(move)
        course = self.course if ask is None else self.plan.course_from(ask)
        payoff = self.plan.expected_payoff(course) * self.unit
        return MoveOutlook(payoff, None if ask is None else self.plan.chance(ask))

    def alternatives(self) -> Sequence[Action]:
        moves = [self.accept] if self.on_table >= 0 else []
        if self.last_answer:
            moves.append(self.leave)
        else:
            # The neighbours of the best ask are nearly as good and say nothing new, so look a little further off.
            asks, gap = [course.asks[0] for course in self.plan.courses], 0.06 * self.plan.position.last_words[0]
            sides = [next((ask for ask in asks if side * (ask - self.ask) > gap), self.ask) for side in (1, -1)]
            moves += [self.offer(ask) for ask in asks if ask in (self.ask, *sides) and ask > self.on_table]
        return [move for index, move in enumerate(moves) if move != self.move and move not in moves[:index]]

    def rounds_of_waiting(self) -> int:
        if self.move in (self.accept, self.leave) or self.plan.chance(self.ask) >= UNLIKELY:
            return 0
        return self.plan.likely_end(self.course) - self.round

    def likely_ask(self) -> float | None:
        """The most that the opponent probably grants us now, if that is anything."""
        likely = (ask for ask in self.plan.position.last_words if self.plan.chance(ask) > 0.5)
        most = max(next(likely, 0.0), self.offered[-1].gain if self.offered else 0.0)
        return most if most > 0 else None

    def has_changed_plan(self) -> bool:
        """Whether this answer is not the one that the plan behind our last offer had."""
        if not (self.answering and self.refused) or self.last_chance or self.move == self.leave or self.planned is None:
            return False
        if self.move == self.accept:
            return bool(self.planned)
        return not self.planned or not (self.last_word or self.planned == [self.ask])


def rounded(amount: float, unit: float) -> float:
    """To four digits of `unit`, so that amounts read well at every scale."""
    return round(amount, 3 - math.floor(math.log10(unit) - 1e-9))
