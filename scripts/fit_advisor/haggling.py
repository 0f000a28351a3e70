"""The tables of bargaining and negotiation: for each setting, the opponents' kinds and our rank curve."""

import random
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence

from glee_mcp.advisor import bargaining, negotiation
from glee_mcp.advisor.haggling.clock import RoundClock
from glee_mcp.arena.house import Field
from glee_mcp.arena.house.pooling import pooling_of
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Action, Json, Match, Player
from glee_mcp.games.bargaining.state import DELTA, DELTAS
from scripts.fit_advisor.clustering import describe
from scripts.fit_advisor.probing import OpponentTrace, ProbeMoves, trace
from scripts.fit_advisor.ranks import house_quantiles

SCALE = 1_000_000


class Population(ABC):
    """One family's opponents and rank curves, by setting.

    Payoffs are ranked as the house ranks them, since only the house is calibrated to live payoffs.
    """

    family: str

    def tables(self, fields: Sequence[Field], rng: random.Random, effort: float) -> Json:
        scale = pooling_of(self.family).scale
        seats: dict[str, list[tuple[Json, Player]]] = defaultdict(list)
        ranked: dict[str, list[tuple[Json, Player, float]]] = defaultdict(list)
        for config in FAMILIES[self.family].grid():
            if scale(config) == SCALE and not config["messages_allowed"]:
                for me in PLAYERS:
                    opponents, ranks = self.settings(config, me)
                    seats[opponents].append((config, OTHER[me]))
                    if (pie := self.pie(config)) > 0:
                        ranked[ranks].append((config, me, pie))
        tempers = {}
        for setting, theirs in seats.items():
            kinds, count = self.size(setting)
            traces = [
                self._trace(rng.choice(fields), *seat, rng) for seat in rng.choices(theirs, k=round(count * effort))
            ]
            labels = DELTAS if self.family == "bargaining" and setting.endswith("hidden") else ()
            tempers[setting] = describe(traces, kinds, random.Random(setting), labels)
        return {
            "ranks": {name: house_quantiles(self.family, each) for name, each in ranked.items()},
            "tempers": tempers,
        }

    def _trace(self, field: Field, config: Json, them: Player, rng: random.Random) -> OpponentTrace:
        opponent = field.opponent(self.family, them, config, rng.getrandbits(48))
        found = trace(Match.start(self.family, config, 0), opponent, self.probes(config, them), rng)
        found.label, found.is_wall = config.get(DELTA[them], 0.0), opponent.name == "wall"
        return found

    @abstractmethod
    def pie(self, config: Json) -> float:
        """The money that there is to share."""

    @abstractmethod
    def settings(self, config: Json, me: Player) -> tuple[str, str]:
        """The names of the opponents and of the rank curve that the advisor uses in this seat."""

    @abstractmethod
    def size(self, setting: str) -> tuple[int, int]:
        """How many kinds a setting has, and how many opponents are measured for them."""

    @abstractmethod
    def probes(self, config: Json, them: Player) -> ProbeMoves: ...


class BargainingPopulation(Population):
    family = "bargaining"

    def pie(self, config: Json) -> float:
        return SCALE

    def settings(self, config: Json, me: Player) -> tuple[str, str]:
        clock = RoundClock.of(config.get("max_rounds"), me, bargaining.FITTED_HORIZONS)
        theirs = config[DELTA[OTHER[me]]] if config["complete_information"] else None
        return bargaining.settings(clock, config[DELTA[me]], theirs)

    def size(self, setting: str) -> tuple[int, int]:
        return (36, 6000) if setting.endswith("hidden") else (20, 1200)

    def probes(self, config: Json, them: Player) -> ProbeMoves:
        return bargaining_probes(them)


class NegotiationPopulation(Population):
    family = "negotiation"

    def pie(self, config: Json) -> float:
        return float(config["player_2_value"] - config["player_1_value"])

    def settings(self, config: Json, me: Player) -> tuple[str, str]:
        hidden = None if config["complete_information"] else config[f"{OTHER[me]}_value"] / SCALE
        clock = RoundClock.of(config.get("max_rounds"), me, negotiation.FITTED_HORIZONS)
        return negotiation.settings(clock, OTHER[me], self.pie(config) / SCALE, hidden)

    def size(self, setting: str) -> tuple[int, int]:
        return (24, 2500) if setting.endswith("visible") else (9, 1000)

    def probes(self, config: Json, them: Player) -> ProbeMoves:
        return negotiation_probes(config, them)


def bargaining_probes(them: Player) -> ProbeMoves:
    def gains(left: float) -> tuple[float, float]:
        alice = SCALE * (left if them == "player_1" else 1 - left)
        return alice, SCALE - alice

    def offer(left: float) -> Json:
        return dict(zip(("player_1_gain", "player_2_gain"), gains(left), strict=True))

    def move(view: Json, left: float) -> Action:
        alice, bob = gains(0.2 + left)
        return {"alice_gain": alice, "bob_gain": bob} if view["phase"] == "offer" else {"decision": "reject"}

    def demand(move: Action) -> float | None:
        return (move["alice_gain"] if them == "player_1" else move["bob_gain"]) / SCALE if "bob_gain" in move else None

    return ProbeMoves(offer, move, demand, 1.0, 0.3)


def negotiation_probes(config: Json, them: Player) -> ProbeMoves:
    visible, value, sign = config["complete_information"], config[f"{them}_value"], 1 if them == "player_1" else -1
    unit = config["player_2_value"] - config["player_1_value"] if visible else SCALE

    def offer(left: float) -> Json:
        return {"price": max(value + sign * left * unit, 0)}

    def move(view: Json, left: float) -> Action:
        price = offer(left if visible else left - 0.2)["price"]
        if view["phase"] == "offer":
            return {"product_price": price}
        return {"decision": "RejectOffer", "product_price": price}

    def demand(move: Action) -> float | None:
        return sign * (move["product_price"] - value) / unit if "product_price" in move else None

    return ProbeMoves(offer, move, demand, 1.3 if visible else 0.8, 0.4 if visible else 0.3)
