"""The house's negotiators, fitted to live play.

With both values visible they think in claims, which are shares of the surplus. With the other's value hidden they
think in margins over their own value, in units of the game's scale.
"""

from typing import NamedTuple

from glee_mcp.arena.house.calibrated.phrases import MESSAGE_STYLES
from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentMix
from glee_mcp.games import OTHER, Action, own_values
from glee_mcp.games.negotiation.state import VALUES, NegotiationState, on_table, scale_of

CONCESSION_EXPONENT = 1.2
"""The live median: concessions are nearly linear in time, and a little larger late."""
PROUD_CHANCE, PROUD_CLAIM = 0.05, 0.15
"""The chance that an opponent refuses a tiny gain even in the last round, and the claim that it then insists on."""
USUAL_SURPLUS = 0.5
"""What a hidden surplus is taken to be, in units of the scale, where a claim must become a margin."""
LOWEST_BID = 0.15
"""The least that a buyer bids, as a part of its value."""
STEP = 0.002
"""Prices are multiples of this part of the scale, and no ask leaves a smaller profit."""


class NegotiatorTraits(NamedTuple):
    opening: float
    """Its first claim."""
    end: float
    least: float
    """The least claim that it accepts at first."""
    least_end: float
    last_claim: float
    """Its claim in the last round."""
    margin: float
    """Its first margin."""
    margin_end: float


class ScheduledNegotiator(Opponent):
    """Concedes along a curve of its own, whatever the other side does."""

    traits: NegotiatorTraits

    def draw_parameters(self, rng: HashRandom) -> None:
        self.sign = 1 if self.player == "player_1" else -1
        self.shift = rng.normal(0.04)
        self.firmness = rng.normal(0.13)
        self.greed = rng.uniform(0.7, 1.3) * (1.1 if self.sign > 0 else 0.8)
        self.least_at_end = PROUD_CLAIM if rng.uniform() < PROUD_CHANCE else 0.0
        self.quit_round = int(10 + 86 * rng.uniform() ** 3)
        """The round at which it ends an open game, by taking what is offered or by walking away."""
        self.conceded_by = min(rng.uniform(12, 40), self.quit_round - 1)
        """The round of an open game by which it has made all its concessions."""
        self.least_at_quit = max(rng.uniform(-0.1, 0.3), self.least_at_end)
        """The least claim that it takes in `quit_round`."""
        self.style = MESSAGE_STYLES[rng.index(len(MESSAGE_STYLES))]

    def hidden_ask(self, value: float, progress: float, last: bool) -> float:
        """The margin that it asks for when it cannot see the other's value."""
        traits = self.traits
        if last and (gaps := self.gaps(value)):
            if traits.last_claim < 1:
                return gaps[0] * min(traits.last_claim + self.shift, 0.98)
            progress = 0.5
        return (traits.margin + (traits.margin_end - traits.margin) * progress) * self.greed

    def gaps(self, value: float) -> list[float]:
        """The margins at which the other side's possible values lie, nearest first."""
        return [gap for other in VALUES[:: self.sign] if (gap := self.sign * (other - value)) > STEP]

    def move(self, view: NegotiationState) -> Action:
        own, theirs = own_values.value(view, self.player), own_values.seen_value(view, OTHER[self.player])
        scale = scale_of(own)
        value = own / scale
        surplus = None if theirs is None else self.sign * (theirs - own) / scale
        now, horizon = view["round"], view.get("max_rounds")
        if view["phase"] == "offer":
            return self._priced({}, view, now, self._ask(value, surplus, now, horizon), scale)
        margin = round(self.sign * (on_table(view)["price"] - own) / scale, 9)
        if now >= (horizon or self.quit_round):
            least = (self.least_at_end if horizon else self.least_at_quit) * (
                USUAL_SURPLUS if surplus is None else surplus
            )
            if margin > 0 and margin >= round(least, 6):
                return {"decision": "AcceptOffer"}
            return {"decision": "RejectOffer" if horizon else "WalkAway"}
        ask = self._ask(value, surplus, now + 1, horizon)
        if margin > 0 and margin >= round(self._threshold(ask, surplus, now, horizon), 6):
            return {"decision": "AcceptOffer"}
        return self._priced({"decision": "RejectOffer"}, view, now + 1, ask, scale)

    def _progress(self, round_number: int, horizon: int | None) -> float:
        span = max(horizon - 2, 1) if horizon else self.conceded_by - 1
        return float(min((round_number - 1) / span, 1) ** CONCESSION_EXPONENT)

    def _ask(self, value: float, surplus: float | None, round_number: int, horizon: int | None) -> float:
        traits, progress = self.traits, self._progress(round_number, horizon)
        if surplus is None or surplus <= 0:
            return self.hidden_ask(value, progress, round_number == horizon)
        if round_number == horizon:
            return surplus * (traits.last_claim + (self.shift if traits.last_claim < 0.9 else 0))
        return surplus * (traits.opening + (traits.end - traits.opening) * progress + self.shift)

    def _threshold(self, ask: float, surplus: float | None, now: int, horizon: int | None) -> float:
        if surplus is None:
            return ask * 0.9
        traits = self.traits
        if now + 1 == horizon and 0.9 < traits.last_claim < 1:
            return 0.85 * ask
        least = traits.least + (traits.least_end - traits.least) * self._progress(now, horizon) + self.firmness
        return min(surplus * max(least, self.least_at_end), ask)

    def _priced(self, move: Action, view: NegotiationState, round_number: int, margin: float, scale: float) -> Action:
        own = own_values.value(view, self.player)
        steps = max(int(margin / STEP + 1e-6), 1)
        move["product_price"] = round(max(own + self.sign * steps * STEP * scale, LOWEST_BID * own), 2)
        if view.get("messages_allowed") and self.style.opening:
            move["message"] = self.style.line(round_number, round_number == view.get("max_rounds"))
        return move


class GridPricingNegotiator(ScheduledNegotiator):
    """Knows that a hidden value is one of four, and prices just inside each in turn, the best first."""

    def hidden_ask(self, value: float, progress: float, last: bool) -> float:
        gaps = self.gaps(value)
        if not gaps:
            return super().hidden_ask(value, progress, last)
        inside = self.traits.margin_end * self.greed
        if last:
            return max(enumerate(gaps), key=lambda rung: (len(gaps) - rung[0]) * (rung[1] - inside))[1] - inside
        return gaps[-1 - min(int(progress * len(gaps)), len(gaps) - 1)] - inside


_HARD = NegotiatorTraits(0.96, 0.85, 0.8, 0.6, 0.98, 0.42, 0.24)
_GRID = NegotiatorTraits(0.95, 0.8, 0.72, 0.45, 0.99, 0.3, 0.025)
_STEADY = NegotiatorTraits(0.9, 0.58, 0.55, 0.22, 0.72, 0.42, 0.12)
_MODEST = NegotiatorTraits(0.7, 0.5, 0.36, 0.14, 0.58, 0.2, 0.05)
_HIGH = NegotiatorTraits(1.05, 0.65, 0.62, 0.3, 1.0, 0.68, 0.2)
_EXTREME = NegotiatorTraits(1.3, 0.55, 0.75, 0.2, 0.85, 1.2, 0.15)

KINDS = (
    ScheduledNegotiator.kind(
        "hard", 0.14, "Claims nearly everything, concedes little, and uses the last word.", *_HARD
    ),
    GridPricingNegotiator.kind(
        "grid-pricer", 0.14, "Works out what your value could be, and prices just inside it.", *_GRID
    ),
    ScheduledNegotiator.kind("steady", 0.3, "Opens high and concedes a little every round.", *_STEADY),
    ScheduledNegotiator.kind("modest", 0.22, "Asks for a fair profit, and likes to close.", *_MODEST),
    ScheduledNegotiator.kind(
        "high-baller", 0.12, "Starts past what you could accept, and leaves you nothing if it speaks last.", *_HIGH
    ),
    ScheduledNegotiator.kind("extreme", 0.08, "Opens with an absurd price, then comes down fast.", *_EXTREME),
)

SPREADS = {"opening": 0.04, "end": 0.06, "least": 0.07, "least_end": 0.07, "margin": 0.07, "margin_end": 0.015}
EASY = ScheduledNegotiator.kind(
    "easy", 0, "Asks for a small profit, and gives way quickly.", 0.4, 0.15, 0.1, 0.02, 0.25, 0.08, 0.01
)

MIX = OpponentMix(KINDS, KINDS, SPREADS, easy=(EASY, EASY))
