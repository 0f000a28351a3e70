"""The advisor's sentences in bargaining and negotiation."""

from abc import abstractmethod
from typing import TypeVar

from glee_mcp.advisor.bargaining import BargainingAnalysis
from glee_mcp.advisor.haggling.analysis import HagglingAnalysis, rounded
from glee_mcp.advisor.haggling.clock import LAST_CALL
from glee_mcp.advisor.negotiation import NegotiationAnalysis
from glee_mcp.advisor.wording.explainer import (
    BY_RANK,
    LONG_SHOT,
    Explainer,
    a_chance,
    last_offer,
    paragraph,
    pays,
    sentence,
)
from glee_mcp.games import FAMILIES, OTHER, ROUND_CAP, Action
from glee_mcp.games.bargaining.state import DELTA
from glee_mcp.games.bargaining.words import inflation
from glee_mcp.games.wording import about, joined, money, percent

Haggling = TypeVar("Haggling", bound=HagglingAnalysis, covariant=True)

LIKELY = 0.5
"""With less hope of a deal than this, nothing is said of what the opponent would accept."""
WORTH_NAMING = 0.02
"""The least chance at which a hidden value is named."""
SPITEFUL = 1.5
"""From this multiple of the usual spite, the advice warns of it."""


class HagglingExplainer(Explainer[Haggling]):
    """Explains accepting, leaving, or an offer with the plan behind it."""

    @abstractmethod
    def terms(self, ask: float) -> str:
        """An offer of ours as a noun phrase, such as "a price of $90"."""

    def why(self) -> str:
        analysis, position = self.analysis, self.analysis.position
        if self.move == analysis.accept:
            return paragraph(f"Accept: it {pays(self._offered)} for certain.", self._why_accept())
        if self.move == analysis.leave:
            leave = f"End the game without a deal, at $0. Accepting {pays(self._offered)}, and {self._why_leave()}."
            return paragraph(leave, self.money_passed_up())
        chance, gain = analysis.plan.forecast(analysis.best_ask, analysis.belief)
        figures = ""
        if position.answering:
            going_on = about(gain * position.unit, self._offered)
            figures = f"Accepting {pays(self._offered)}, and playing on should bring about {going_on}."
        opening = sentence(f"{self._next_offer()}, which has {a_chance(chance)} of being accepted")
        return paragraph(opening, self._plan(chance), figures, self.money_passed_up())

    def stake(self) -> float:
        return max(abs(self.outlook(self.move).payoff), self.analysis.position.unit * self.analysis.discount / 20)

    def certain_payoff(self, move: Action) -> float | None:
        if move.get("decision") == self.analysis.accept["decision"]:
            return self._offered
        return 0.0 if self.analysis.last_answer or move.get("decision") in ("walkaway", "WalkAway") else None

    def why_not(self, move: Action) -> str:
        analysis = self.analysis
        if self.move == analysis.accept and analysis.last_chance:
            return "the game may be cut off first, which pays $0"
        if self.move == analysis.accept:
            return f"{BY_RANK}, and the sure gain ranks about as well without the risk or the wait"
        if self.move == analysis.leave:
            return "that is too little to be worth the many rounds that it would take"
        if self.certain_payoff(move) and analysis.below_floor:
            return "taking so little would reward the opponent for waiting you out"
        if self.certain_payoff(move) and analysis.faces_greed:
            return "giving in now would reward a greedy demand, and the delay costs the opponent too"
        if self.certain_payoff(move) is not None:
            return f"{BY_RANK}, and the chance of a better deal is worth more rank than the risk costs"
        return super().why_not(move)

    @abstractmethod
    def rough_terms(self, ask: float) -> str:
        """An estimated ask as the opponent would see it, to follow "accept"."""

    def opponents_firmness(self) -> str:
        """How the opponent has moved, and what it would accept."""
        position = self.analysis.position
        if len(position.offered) < 2:
            seen = "It is too early to tell how firm the opponent is."
        else:
            moved = (position.offered[-1][1] - position.offered[0][1]) * position.unit
            seen = f"The opponent has {f'conceded {money(moved)}' if moved >= 0.005 else 'not conceded'} so far."
        if self.analysis.last_answer or self.analysis.hope < LIKELY:
            return seen
        start, horizon = position.round + position.answering, position.clock.horizon
        if start < (horizon or LAST_CALL):
            return f"{seen} It would probably accept {self.rough_terms(self.analysis.highest_ask())} now."
        if not horizon:
            return f"{seen} From about round {LAST_CALL} many opponents take what they can get, but some never yield."
        if self.analysis.spite >= SPITEFUL:
            return f"{seen} One who plays like this may refuse a small last offer out of spite."
        return f"{seen} At the very end, most opponents accept any gain."

    @property
    def _offered(self) -> float:
        """What accepting pays, in money."""
        return self.outlook(self.analysis.accept).payoff

    def _next_offer(self) -> str:
        return self.phrase(self.move)

    def _why_leave(self) -> str:
        if self.analysis.last_answer:
            return "no round is left"
        if any(case.pie > 0 for case in self.analysis.position.cases):
            return "a price that pays you both is too unlikely to wait for"
        return "no price pays you both"

    def _why_accept(self) -> str:
        analysis = self.analysis
        if self.analysis.last_answer:
            return "This is the last round, and without a deal you get $0."
        if analysis.last_chance:
            return f"The game ends by round {ROUND_CAP}, perhaps sooner, and without a deal you get $0."
        if not analysis.position.ladder:
            return "No offer of yours is likely to get more."
        going_on = self.outlook(analysis.offer(analysis.best_ask)).payoff
        return self.money_passed_up() or f"Playing on should bring only about {about(going_on, self._offered)}."

    def _plan(self, chance: float) -> str:
        """What follows if the offer is refused, and what an offer is for that nobody is expected to accept."""
        analysis, position = self.analysis, self.analysis.position
        asks, horizon = analysis.plan.asks(analysis.best_ask), position.clock.horizon
        (start, first), (end, last) = asks[0], asks[-1]
        if not analysis.hope:
            return "No price seems to pay you both, so name one at which you would gain, and expect no deal."
        if start >= position.clock.last:
            return last_offer(chance)
        if len(asks) == 1 and start + 1 < position.clock.end:
            plan = f"settle for the opponent's next offer unless it is a poor one, since {self._why_not_wait()}"
        elif len(asks) == 1:
            floor = analysis.floor * position.unit * analysis.discount if start + 1 < ROUND_CAP else 0
            least = f"about {about(floor)} or more" if floor else "anything"
            plan = f"accept the opponent's next offer if it pays {least}, since the game is near its end"
        elif end == horizon:
            plan = f"hold out for round {end}, when the opponent must accept your last offer ({self.terms(last)}) "
            plan += "or get $0"
        elif last < first:
            plan = f"concede step by step, to {self.terms(last)} by round {end}"
        else:
            plan = f"stand firm, until round {end} if need be"
        if len(asks) > 1:
            cost = f"each round costs you {inflation(position.delta)}"
            plan += "; waiting costs you no money" if position.delta == 1 else f", although {cost}"
        if chance < LONG_SHOT:
            return f"This offer only plays for time: the plan is to {plan}."
        return f"If it is refused, {plan}."

    def _why_not_wait(self) -> str:
        position = self.analysis.position
        if position.delta < 1:
            return f"each round costs you {inflation(position.delta)}"
        return "further rounds are unlikely to gain you much"


class BargainingExplainer(HagglingExplainer[BargainingAnalysis]):
    def phrase(self, move: Action) -> str:
        if (ask := self.analysis.ask_in(move)) is not None:
            return f"propose {self._split(ask * self.analysis.position.unit)}"
        return "walk away" if move["decision"] == "walkaway" else f"{move['decision']} the offer"

    def caution(self, move: Action) -> str:
        warning = FAMILIES["bargaining"].caution(self.analysis.view, self.analysis.me, move)
        return warning and f"{warning} Nothing has been played yet."

    def terms(self, ask: float) -> str:
        return f"{money(self._gain(ask))} for you"

    def rough_terms(self, ask: float) -> str:
        return f"about {about(max(1 - ask, 0) * self.analysis.position.unit)} for itself"

    def beliefs(self) -> str:
        analysis = self.analysis
        words = self.opponents_firmness()
        if DELTA[OTHER[analysis.me]] in analysis.view:
            return words
        rates = [f"{inflation(delta)} ({percent(chance)} likely)" for delta, chance in analysis.delta_chances().items()]
        return f"{words} Each round its money loses {joined(rates, 'or')}."

    def _next_offer(self) -> str:
        if self.analysis.position.answering:
            return f"reject, and then propose {self._split(self._gain(self.analysis.best_ask))}"
        return self.phrase(self.move)

    def _gain(self, ask: float) -> float:
        unit = self.analysis.position.unit
        return rounded(ask * unit, unit)

    def _split(self, mine: float) -> str:
        other = "Bob" if self.analysis.me == "player_1" else "Alice"
        return f"{money(mine)} for you and {money(self.analysis.view['money_to_divide'] - mine)} for {other}"


class NegotiationExplainer(HagglingExplainer[NegotiationAnalysis]):
    def phrase(self, move: Action) -> str:
        if "product_price" in move:
            return f"offer to {'sell' if self.analysis.sign > 0 else 'buy'} at {money(move['product_price'])}"
        return {"AcceptOffer": "accept the offer", "RejectOffer": "reject the offer"}.get(move["decision"], "walk away")

    def terms(self, ask: float) -> str:
        return f"a price of {money(self.analysis.offer(ask)['product_price'])}"

    def rough_terms(self, ask: float) -> str:
        analysis, offered = self.analysis, self.analysis.position.offered
        price, last = (analysis.offer(each)["product_price"] for each in (ask, offered[-1][1] if offered else 0))
        return f"a price of about {about(price, last)}"

    def beliefs(self) -> str:
        analysis, firmness = self.analysis, self.opponents_firmness()
        if analysis.surplus is not None:
            if analysis.surplus <= 0:
                return "Both values are known, and no price pays you both."
            return f"The two values are {money(analysis.surplus)} apart, which is the gain to share. {firmness}"
        if (price := analysis.outlying_price()) is not None:
            bound = "least" if analysis.sign > 0 else "most"
            return f"By its best offer, the product is worth at {bound} {money(price)} to the opponent. {firmness}"
        likely = [(value, chance) for value, chance in analysis.value_chances()[:4] if chance >= WORTH_NAMING]
        values = joined([f"{money(value)} ({percent(chance)} likely)" for value, chance in sorted(likely)], "or")
        return (
            f"To the opponent the product may be worth about {values}. "
            f"There is {a_chance(analysis.hope)} that some price pays you both. {firmness}"
        )

    def _next_offer(self) -> str:
        return f"reject, and {self.phrase(self.move)}" if self.analysis.position.answering else self.phrase(self.move)
