"""The house's negotiators, fitted by benchmarks/field_calibration.py.

With both values visible they think in claims, which are shares of the surplus. With the other's value hidden they
think in margins over their own value, in units of the game's scale.
"""

from typing import NamedTuple

from glee_mcp.arena.house.calibrated.phrases import MESSAGE_STYLES
from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentKind, OpponentMix
from glee_mcp.arena.house.pooling import NegotiationPooling, scale_of
from glee_mcp.games import OTHER, Action, Json, Player
from glee_mcp.games.negotiation import VALUES

CONCESSION_EXPONENT = 1.2
"""The live median: concessions are nearly linear in time, and a little larger late."""
PROUD, PRIDE = 0.05, 0.15
"""The chance that an opponent refuses crumbs even in the last round, and the claim that it then insists on."""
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
    last_word: float
    """Its claim in the last round."""
    margin: float
    """Its first margin."""
    margin_end: float


class ScheduledNegotiator(Opponent):
    """Concedes along a curve of its own, whatever the other side does."""

    def __init__(self, kind: OpponentKind, player: Player, rng: HashRandom) -> None:
        super().__init__(kind, player, rng)
        self.traits: NegotiatorTraits = kind.traits
        self.sign = 1 if player == "player_1" else -1
        self.shift = rng.normal(0.04)
        self.firmness = rng.normal(0.13)
        self.greed = rng.uniform(0.7, 1.3) * (1.1 if self.sign > 0 else 0.8)
        self.pride = PRIDE if rng.uniform() < PROUD else 0.0
        self.limit = int(10 + 86 * rng.uniform() ** 3)
        """The round at which it ends an open game, by taking what is offered or by walking away."""
        self.pace = min(rng.uniform(12, 40), self.limit - 1)
        """The round of an open game by which it has made all its concessions."""
        self.parting = max(rng.uniform(-0.1, 0.3), self.pride)
        """The least claim that it takes at its limit."""
        self.voice = MESSAGE_STYLES[rng.index(len(MESSAGE_STYLES))]

    def hidden_ask(self, value: float, progress: float, last: bool) -> float:
        """The margin that it asks for when it cannot see the other's value."""
        traits = self.traits
        if last and (gaps := self.gaps(value)):
            if traits.last_word < 1:
                return gaps[0] * min(traits.last_word + self.shift, 0.98)
            progress = 0.5
        return (traits.margin + (traits.margin_end - traits.margin) * progress) * self.greed

    def gaps(self, value: float) -> list[float]:
        """The margins at which the other side's possible values lie, nearest first."""
        return [gap for other in VALUES[:: self.sign] if (gap := self.sign * (other - value)) > STEP]

    def move(self, view: Json) -> Action:
        own, theirs = view[f"{self.player}_value"], view.get(f"{OTHER[self.player]}_value")
        scale = scale_of(own)
        value = own / scale
        surplus = None if theirs is None else self.sign * (theirs - own) / scale
        now, horizon = view["round"], view.get("max_rounds")
        if view["phase"] == "offer":
            return self._priced({}, view, now, self._ask(value, surplus, now, horizon), scale)
        margin = round(self.sign * (view["last_offer"]["price"] - own) / scale, 9)
        if now >= (horizon or self.limit):
            least = (self.pride if horizon else self.parting) * (USUAL_SURPLUS if surplus is None else surplus)
            if margin > 0 and margin >= round(least, 6):
                return {"decision": "AcceptOffer"}
            return {"decision": "RejectOffer" if horizon else "WalkAway"}
        ask = self._ask(value, surplus, now + 1, horizon)
        if margin > 0 and margin >= round(self._threshold(ask, surplus, now, horizon), 6):
            return {"decision": "AcceptOffer"}
        return self._priced({"decision": "RejectOffer"}, view, now + 1, ask, scale)

    def _progress(self, round_number: int, horizon: int | None) -> float:
        span = max(horizon - 2, 1) if horizon else self.pace - 1
        return float(min((round_number - 1) / span, 1) ** CONCESSION_EXPONENT)

    def _ask(self, value: float, surplus: float | None, round_number: int, horizon: int | None) -> float:
        traits, progress = self.traits, self._progress(round_number, horizon)
        if surplus is None or surplus <= 0:
            return self.hidden_ask(value, progress, round_number == horizon)
        if round_number == horizon:
            return surplus * (traits.last_word + (self.shift if traits.last_word < 0.9 else 0))
        return surplus * (traits.opening + (traits.end - traits.opening) * progress + self.shift)

    def _threshold(self, ask: float, surplus: float | None, now: int, horizon: int | None) -> float:
        if surplus is None:
            return ask * 0.9
        traits = self.traits
        if now + 1 == horizon and 0.9 < traits.last_word < 1:
            return 0.85 * ask
        least = traits.least + (traits.least_end - traits.least) * self._progress(now, horizon) + self.firmness
        return min(surplus * max(least, self.pride), ask)

    def _priced(self, move: Action, view: Json, round_number: int, margin: float, scale: float) -> Action:
        own = view[f"{self.player}_value"]
        steps = max(int(margin / STEP + 1e-6), 1)
        move["product_price"] = round(max(own + self.sign * steps * STEP * scale, LOWEST_BID * own), 2)
        if view.get("messages_allowed") and self.voice.opening:
            move["message"] = self.voice.line(round_number, round_number == view.get("max_rounds"))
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


KINDS = (
    OpponentKind(
        "hard",
        "Claims nearly everything, concedes little, and uses the last word.",
        0.14,
        ScheduledNegotiator,
        NegotiatorTraits(0.96, 0.85, 0.8, 0.6, 0.98, 0.42, 0.24),
    ),
    OpponentKind(
        "grid-pricer",
        "Works out what your value could be, and prices just inside it.",
        0.14,
        GridPricingNegotiator,
        NegotiatorTraits(0.95, 0.8, 0.72, 0.45, 0.99, 0.3, 0.025),
    ),
    OpponentKind(
        "steady",
        "Opens high and concedes a little every round.",
        0.3,
        ScheduledNegotiator,
        NegotiatorTraits(0.9, 0.58, 0.55, 0.22, 0.72, 0.42, 0.12),
    ),
    OpponentKind(
        "modest",
        "Asks for a fair profit, and likes to close.",
        0.22,
        ScheduledNegotiator,
        NegotiatorTraits(0.7, 0.5, 0.36, 0.14, 0.58, 0.2, 0.05),
    ),
    OpponentKind(
        "high-baller",
        "Starts past what you could accept, and leaves you nothing if it speaks last.",
        0.12,
        ScheduledNegotiator,
        NegotiatorTraits(1.05, 0.65, 0.62, 0.3, 1.0, 0.68, 0.2),
    ),
    OpponentKind(
        "extreme",
        "Opens with an absurd price, then comes down fast.",
        0.08,
        ScheduledNegotiator,
        NegotiatorTraits(1.3, 0.55, 0.75, 0.2, 0.85, 1.2, 0.15),
    ),
)

SPREADS = {"opening": 0.04, "end": 0.06, "least": 0.07, "least_end": 0.07, "margin": 0.07, "margin_end": 0.015}
MIX = OpponentMix(KINDS, KINDS, NegotiationPooling(), SPREADS)
