"""A broad family of simple strategies for bargaining and negotiation, among which a best response is searched for."""

import random
from collections.abc import Mapping
from typing import NamedTuple, cast

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent
from glee_mcp.games import OTHER, ROUND_CAP, Action, Json, Player
from glee_mcp.games.bargaining.state import DELTA
from glee_mcp.games.negotiation.state import VALUES, NegotiationState, profit, scale_of

WORTHLESS = 0.3
"""Once its money has sunk to this part of its worth, a strategy takes any gain, which keeps lost games short."""
SHARES = (0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99, 0.99)
CHOICES: dict[str, tuple[float, ...]] = {
    "opening": SHARES,
    "floor": SHARES,
    "pace": (1, 2, 4, 6, 10, 20, 40, 80),
    "reciprocity": (0, 0, 0, 0.5, 1, -0.5),
    "slack": (0, 0, 0.02, 0.05, 0.1, 0.2, 0.3),
    "gives_in": (3, 5, 8, 11, 22, 35, 60, 90, 93, 96, 98, 100, 100, 100),
    "late_demand": SHARES,
    "last_demand": (0.6, 0.75, 0.9, 0.99, 0.99, 0.99),
    "crumb": (0, 0, 0.05, 0.15),
    "optimism": (0, 0, 1, 2),
    "optimistic_until": (2, 4, 8, 16, 26, 36, 60, 90, 96, 100),
}
"""The values that each parameter of a `SimpleStrategy` can take. One that is listed twice is drawn twice as often."""

Situation = tuple[object, ...]


class SimpleStrategy(NamedTuple):
    """Slides from `opening` to `floor` in `pace` rounds, and waits. Demands are shares of what there is to divide."""

    opening: float
    floor: float
    pace: float
    reciprocity: float
    """The part of the other's concessions that it returns. Below 0 it hardens as the other concedes."""
    slack: float
    """How much less than its next demand it accepts."""
    gives_in: float
    """The round from which it demands `late_demand`, and accepts anything above `crumb`."""
    late_demand: float
    last_demand: float
    """Its demand when it has the last word."""
    crumb: float
    optimism: float
    """How many grid values it aims beyond the hidden value that the other's offers prove, to `optimistic_until`."""
    optimistic_until: float

    @classmethod
    def draw(cls, rng: random.Random) -> "SimpleStrategy":
        return cls(**{name: rng.choice(values) for name, values in CHOICES.items()})

    def mutated(self, rng: random.Random) -> "SimpleStrategy":
        return self._replace(**{name: rng.choice(CHOICES[name]) for name in rng.sample(self._fields, 3)})

    def move(self, view: Json, me: Player) -> Action:
        return self._bargain(view, me) if "money_to_divide" in view else self._negotiate(view, me)

    def _demand(self, view: Json, now: int, offered: list[float]) -> float:
        if now == view.get("max_rounds", ROUND_CAP):
            return self.last_demand
        if now >= self.gives_in:
            return self.late_demand
        planned = self.opening + (self.floor - self.opening) * min((now - 1) / self.pace, 1)
        conceded = max(offered[-1], 0) - max(offered[0], 0) if offered else 0.0
        return min(max(planned - self.reciprocity * conceded, 0.1), 0.99)

    def _accepts(self, view: Json, offered: list[float], delta: float) -> bool:
        now = view["round"]
        if now >= min(self.gives_in, view.get("max_rounds", ROUND_CAP)) or delta**now < WORTHLESS:
            return offered[-1] > self.crumb
        return offered[-1] > 0 and offered[-1] >= delta * self._demand(view, now + 1, offered) - self.slack

    def _bargain(self, view: Json, me: Player) -> Action:
        pot = view["money_to_divide"]
        offered = [row["offer"][f"{me}_gain"] / pot for row in view["history"] if row["proposer"] != me]
        if view["phase"] == "decision":
            offered.append(view["last_offer"][f"{me}_gain"] / pot)
            return {"decision": "accept" if self._accepts(view, offered, view[DELTA[me]]) else "reject"}
        mine = round(self._demand(view, view["round"], offered) * pot, 2)
        alice = mine if me == "player_1" else pot - mine
        return {"alice_gain": alice, "bob_gain": pot - alice}

    def _negotiate(self, view: Json, me: Player) -> Action:
        answering = view["phase"] == "decision"
        offers = [row["offer"] for row in view["history"]] + [view["last_offer"]] * answering
        gains = [
            profit(cast(NegotiationState, view), me, offer["price"]) for offer in offers if offer["from_player"] != me
        ]
        now = view["round"] + answering
        surplus = self._surplus(view, me, now, max(gains, default=0.0))
        offered = [gain / surplus for gain in gains]
        if answering and self._accepts(view, offered, 1.0):
            return {"decision": "AcceptOffer"}
        if now > view.get("max_rounds", ROUND_CAP):
            return {"decision": "WalkAway"}
        margin = self._demand(view, now, offered) * surplus
        price = round(view[f"{me}_value"] + (margin if me == "player_1" else -margin), 2)
        return {"decision": "RejectOffer", "product_price": price} if answering else {"product_price": price}

    def _surplus(self, view: Json, me: Player, now: int, best_gain: float) -> float:
        """The surplus, or its guess at a hidden one."""
        if (theirs := view.get(f"{OTHER[me]}_value")) is not None:
            return profit(cast(NegotiationState, view), me, theirs)
        scale = scale_of(view[f"{me}_value"])
        gaps = sorted(
            gap
            for value in VALUES
            if (gap := profit(cast(NegotiationState, view), me, value * scale)) > max(best_gain, scale / 100)
        )
        beyond = int(self.optimism) * (now < self.optimistic_until)
        return gaps[min(beyond, len(gaps) - 1)] if gaps else max(best_gain, 0) + scale / 10


Response = Mapping[Situation, SimpleStrategy]
"""A player who has a strategy for each situation."""


def situation_of(view: Json, me: Player) -> Situation:
    """What a player can tell about a game before it starts, apart from the scale and the size of a visible surplus."""
    seat = me, view.get("max_rounds"), view["complete_information"]
    if "money_to_divide" in view:
        return *seat, view[DELTA[me]], view.get(DELTA[OTHER[me]])
    own = view[f"{me}_value"]
    return seat if view["complete_information"] else (*seat, round(own / scale_of(own), 3))


class ResponseOpponent(Opponent):
    """Plays the `Response` in its traits, as a member of the fit's population."""

    traits: Response

    def draw_parameters(self, rng: HashRandom) -> None:
        self.fallback = SimpleStrategy.draw(random.Random(rng.kind_draw))
        """For a situation in which no deal can pay, where nothing was searched for."""

    def move(self, view: Json) -> Action:
        return self.traits.get(situation_of(view, self.player), self.fallback).move(view, self.player)
