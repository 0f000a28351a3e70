"""The advisor's sentences in bargaining and negotiation."""

from abc import abstractmethod
from itertools import accumulate
from typing import TypeVar

from glee_mcp.advisor.bargaining import BargainingAnalysis
from glee_mcp.advisor.haggling.analysis import ROUNDING, HagglingAnalysis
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
from glee_mcp.games.bargaining.state import DELTA, gain_asked
from glee_mcp.games.bargaining.words import inflation
from glee_mcp.games.wording import about, joined, money, percent

Haggling = TypeVar("Haggling", bound=HagglingAnalysis, covariant=True)

FAINT_HOPE = 0.03
"""With less chance than this that a deal can pay both, none is expected."""


class HagglingExplainer(Explainer[Haggling]):
    """Explains accepting, leaving, or an offer with the plan behind it."""

    @abstractmethod
    def terms(self, ask: float) -> str:
        """An offer of ours as a noun phrase, such as "a price of $90"."""

    def why(self) -> str:
        analysis = self.analysis
        if self.move == analysis.accept:
            return paragraph(f"Accept: it {pays(self._offered)} for certain.", self._change(), self._why_accept())
        if self.move == analysis.leave:
            leave = f"End the game without a deal, at $0. Accepting {pays(self._offered)}, and {self._why_leave()}."
            return paragraph(leave, self.money_passed_up())
        chance, figures = analysis.plan.chance(analysis.ask), ""
        if analysis.answering:
            going_on = about(self.outlook(self.move).payoff, self._offered)
            figures = f"Accepting {pays(self._offered)}, and playing on should bring about {going_on}."
        opening = sentence(f"{self.advised()}, which has {a_chance(chance)} of being accepted")
        return paragraph(opening, self._change(), self._plan(chance), figures, self.money_passed_up())

    def stake(self) -> float:
        analysis = self.analysis
        return max(abs(self.outlook(self.move).payoff), analysis.unit * analysis.delta ** (analysis.round - 1) / 20)

    def certain_payoff(self, move: Action) -> float | None:
        if move.get("decision") == self.analysis.accept["decision"]:
            return self._offered
        return 0.0 if self.analysis.last_answer or move.get("decision") in ("walkaway", "WalkAway") else None

    def why_not(self, move: Action) -> str:
        analysis = self.analysis
        if self.move == analysis.accept and analysis.last_chance:
            return "the game may be cut off first, which pays $0"
        if self.move == analysis.leave:
            return "that is too little to be worth the many rounds that it would take"
        if analysis.last_ask and (analysis.ask_in(move) or 0) > analysis.last_ask + ROUNDING and not analysis.last_word:
            return "the advisor never takes an offer back"
        if self.move == analysis.accept:
            return f"{BY_RANK}, and the sure gain ranks about as well without the risk or the wait"
        if self.certain_payoff(move) is not None:
            return f"{BY_RANK}, and the chance of a better deal is worth more rank than the risk costs"
        return super().why_not(move)

    def opponents_firmness(self) -> str:
        """How the opponent has moved, and what it would accept."""
        analysis, offered = self.analysis, self.analysis.offered
        if len(offered) < 2:
            seen = "It is too early to tell how firm the opponent is."
        else:
            moved = (offered[-1].gain - offered[0].gain) * analysis.unit
            seen = f"The opponent has {f'conceded {money(moved)}' if moved >= 0.005 else 'not conceded'} so far."
            if (taken := (offered[-2].gain - offered[-1].gain) * analysis.unit) >= 0.005:
                seen = f"The opponent's latest offer takes back {money(taken)}."
        if analysis.last_answer or (ask := analysis.likely_ask()) is None:
            return seen
        return f"{seen} It would probably accept {self.terms(ask)} now."

    @property
    def _offered(self) -> float:
        """What accepting pays, in money."""
        return self.outlook(self.analysis.accept).payoff

    def _why_leave(self) -> str:
        if self.analysis.last_answer:
            return "no round is left"
        if self.analysis.hope:
            return "a price that pays you both is too unlikely to wait for"
        return "no price pays you both"

    def _why_accept(self) -> str:
        analysis = self.analysis
        if analysis.last_answer:
            return "This is the last round, and without a deal you get $0."
        if analysis.last_chance:
            return f"The game ends by round {ROUND_CAP}, perhaps sooner, and without a deal you get $0."
        if analysis.ask <= analysis.on_table:
            return "It is at least as much as you could ask for next."
        going_on = self.outlook(analysis.offer(analysis.ask)).payoff
        return self.money_passed_up() or f"Playing on should bring only about {about(going_on, self._offered)}."

    def _change(self) -> str:
        """Why the move is not the one that the last turn planned, or nothing."""
        analysis, offered = self.analysis, self.analysis.offered
        if analysis.hope < FAINT_HOPE or not analysis.has_changed_plan():
            return ""
        planned = analysis.planned
        was = f"propose {self.terms(planned[0])}" if planned else "accept now"
        moved = (offered[-1].gain - offered[-2].gain) * analysis.unit if len(offered) > 1 else None
        if moved is None:
            news = f"its first offer {pays(self._offered)}"
        elif abs(moved) < 0.005:
            news = "it has repeated its offer"
            if planned and (self.move == analysis.accept or analysis.ask < planned[0]):
                news += ", and so looks less likely to give way"
        elif moved < 0:
            news = f"it has taken back {money(-moved)}"
        else:
            news = f"its new offer concedes {'' if planned else 'only '}{money(moved)}"
        return f"The plan was to {was}, but you know more of the opponent: {news}."

    def _plan(self, chance: float) -> str:
        """What follows if the offer is refused, and what an offer is for that nobody is expected to accept."""
        analysis = self.analysis
        if analysis.start >= analysis.clock.last:
            rises = analysis.last_ask is not None and analysis.ask > analysis.last_ask + ROUNDING
            return paragraph(last_offer(chance), "That is why you can ask for more than before." * rises)
        if analysis.hope < FAINT_HOPE:
            return "No price seems to pay you both, so name one at which you would gain, and expect no deal."
        asks, stretches = analysis.course.asks, analysis.plan.stretches
        end = stretches[len(asks) - 1].last
        has_last_word = end == analysis.clock.horizon
        if end == analysis.start:
            plan = "accept the opponent's next offer unless it is a poor one"
        elif has_last_word and end == analysis.start + 2:
            plan = f"make the last offer, in round {end}, which the opponent must take or get $0"
        else:
            concedes = stretches[0].last == analysis.start and asks[1] < asks[0]
            plan = f"concede to {self.terms(asks[1])}" if concedes else "repeat it for now"
            plan += f", holding out for the last offer in round {end}" * has_last_word
        if analysis.delta < 1:
            plan += f"; each round costs you {inflation(analysis.delta)}"
        elif end > analysis.start:
            plan += "; waiting costs you no money"
        if chance < LONG_SHOT:
            return f"A refusal is expected, and the plan is to {plan}."
        return f"If it is refused, {plan}."


class BargainingExplainer(HagglingExplainer[BargainingAnalysis]):
    def phrase(self, move: Action) -> str:
        analysis = self.analysis
        if (mine := gain_asked(move, analysis.me)) is None:
            return "walk away" if move["decision"] == "walkaway" else f"{move['decision']} the offer"
        other = "Bob" if analysis.me == "player_1" else "Alice"
        split = f"{money(mine)} for you and {money(analysis.view['money_to_divide'] - mine)} for {other}"
        return f"{'reject, and then ' * analysis.answering}propose {split}"

    def advised(self) -> str:
        rejects = self.move.get("decision") == "reject"
        return self.phrase(self.analysis.split(self.analysis.ask) if rejects else self.move)

    def caution(self, move: Action) -> str:
        warning = FAMILIES["bargaining"].caution(self.analysis.view, self.analysis.me, move)
        return warning and f"{warning} Nothing has been played yet."

    def terms(self, ask: float) -> str:
        return f"{money(gain_asked(self.analysis.split(ask), self.analysis.me) or 0)} for you"

    def beliefs(self) -> str:
        analysis, words = self.analysis, self.opponents_firmness()
        theirs = DELTA[OTHER[analysis.me]]
        if theirs in analysis.view or (analysis.drawn and theirs in analysis.drawn["chosen"]):
            return words
        rates = [f"{inflation(delta)} ({percent(chance)} likely)" for delta, chance in analysis.delta_chances().items()]
        return f"{words} Each round its money loses {joined(rates, 'or')}."


class NegotiationExplainer(HagglingExplainer[NegotiationAnalysis]):
    def phrase(self, move: Action) -> str:
        if "product_price" in move:
            return f"offer to {'sell' if self.analysis.sign > 0 else 'buy'} at {money(move['product_price'])}"
        return {"AcceptOffer": "accept the offer", "RejectOffer": "reject the offer"}.get(move["decision"], "walk away")

    def advised(self) -> str:
        return "reject, and " * (self.analysis.answering and "product_price" in self.move) + self.phrase(self.move)

    def terms(self, ask: float) -> str:
        return f"a price of {money(self.analysis.price(ask))}"

    def beliefs(self) -> str:
        analysis, firmness = self.analysis, self.opponents_firmness()
        if analysis.surplus is not None:
            if analysis.surplus <= 0:
                return "Both values are known, and no price pays you both."
            return f"The two values are {money(analysis.surplus)} apart, which is the gain to share. {firmness}"
        best = analysis.plan.position.evidence.best
        if best > max(0, *(case.pie for case in analysis.cases)):
            bound = f"{'least' if analysis.sign > 0 else 'most'} {money(analysis.price(best))}"
            return f"By its best offer, the product is worth at {bound} to the opponent. {firmness}"
        room = f"There is {a_chance(analysis.hope)} that some price pays you both."
        return paragraph(self._worth(), room if analysis.may_leave else "Some price pays you both.", firmness)

    def _worth(self) -> str:
        """Names the likeliest values if those are most of the belief, and else gives a range."""
        chances, exact = self.analysis.value_chances(), {round(each, 2) for each in self.analysis.exact_values}
        named = sorted((each for each in chances if each in exact and chances[each] > 0.02), key=chances.__getitem__)[
            -4:
        ]
        if sum(chances[each] for each in named) > 0.8:
            values = joined([f"{money(each)} ({percent(chances[each])} likely)" for each in sorted(named)], "or")
            return f"To the opponent the product may be worth {values}, as the game draws from few values."
        values_in_order, below = list(chances), list(accumulate(chances.values()))
        low, high = (next(at for at, mass in enumerate(below) if mass >= part) for part in (0.1, 0.9))
        least, most = values_in_order[max(low - 1, 0)], values_in_order[min(high + 1, len(below) - 1)]
        start, end = about(least), about(most)
        if (best := self.analysis.plan.position.evidence.best) and least < (bound := self.analysis.price(best)) < most:
            start, end = (money(bound), end) if self.analysis.sign > 0 else (start, money(bound))
        return f"To the opponent the product is probably worth from {start} to {end}."
