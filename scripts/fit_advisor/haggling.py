"""The tables of bargaining and negotiation: for each setting, the opponents' kinds and our rank curve."""

import random
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence

from glee_mcp.advisor import bargaining, negotiation
from glee_mcp.arena.house import FIELDS, Field, Opponent
from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import OpponentKind
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Action, Json, Match, Player
from glee_mcp.games.bargaining.state import DELTA, DELTAS
from scripts.fit_advisor.clustering import describe
from scripts.fit_advisor.probing import OpponentTrace, ProbeMoves, trace
from scripts.fit_advisor.ranks import house_quantiles
from scripts.fit_advisor.simple_strategies import Response, ResponseOpponent

SCALE = 1_000_000
RESPONSE_SHARE = 0.01
"""How many opponents play each best response, as a part of those drawn from the fields."""


class Population(ABC):
    """One family's measured opponents and rank curves, by setting.

    Payoffs are ranked as the house ranks them, since only the house is calibrated to live payoffs.
    """

    family: str

    def __init__(self, fields: Sequence[Field], rng: random.Random, effort: float) -> None:
        self.rng, self.effort = rng, effort
        self.seats: dict[str, list[tuple[Json, Player]]] = defaultdict(list)
        self.traces: dict[str, list[OpponentTrace]] = defaultdict(list)
        scale = FIELDS["house"].mixes[self.family].pooling.scale
        ranked: dict[str, list[tuple[Json, Player, float]]] = defaultdict(list)
        for config in FAMILIES[self.family].grid():
            if scale(config) == SCALE and not config["messages_allowed"]:
                for me in PLAYERS:
                    opponents, ranks = self.settings(config, me)
                    self.seats[opponents].append((config, me))
                    if (pie := self.pie(config)) > 0:
                        ranked[ranks].append((config, me, pie))
        self.ranks = {setting: house_quantiles(self.family, seats) for setting, seats in ranked.items()}
        self._measure(1.0, lambda config, them, seed: rng.choice(fields).opponent(self.family, them, config, seed))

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

    def add(self, response: Response) -> None:
        kind = OpponentKind("response", "A best response to an earlier fit.", 1.0, ResponseOpponent, response)
        self._measure(RESPONSE_SHARE, lambda _, them, seed: ResponseOpponent(kind, them, HashRandom(seed, them)))

    def tables(self) -> Json:
        tempers = {}
        for setting, traces in self.traces.items():
            labels = DELTAS if self.family == "bargaining" and setting.endswith("hidden") else ()
            tempers[setting] = describe(traces, self.size(setting)[0], random.Random(setting), labels)
        return {"ranks": self.ranks, "tempers": tempers}

    def _measure(self, part: float, draw: Callable[[Json, Player, int], Opponent]) -> None:
        for setting, seats in self.seats.items():
            for config, me in self.rng.choices(seats, k=round(self.size(setting)[1] * part * self.effort)):
                them = OTHER[me]
                opponent = draw(config, them, self.rng.getrandbits(48))
                found = trace(Match.start(self.family, config, 0), opponent, self.probes(config, them), self.rng)
                found.label = config.get(DELTA[them], 0.0)
                self.traces[setting].append(found)


class BargainingPopulation(Population):
    family = "bargaining"

    def pie(self, config: Json) -> float:
        return SCALE

    def settings(self, config: Json, me: Player) -> tuple[str, str]:
        return bargaining.settings(Match.start(self.family, config, 0).view(me), me)[1:]

    def size(self, setting: str) -> tuple[int, int]:
        return (44, 6000) if setting.endswith("hidden") else (28, 1200)

    def probes(self, config: Json, them: Player) -> ProbeMoves:
        return bargaining_probes(them)


class NegotiationPopulation(Population):
    family = "negotiation"

    def pie(self, config: Json) -> float:
        return float(config["player_2_value"] - config["player_1_value"])

    def settings(self, config: Json, me: Player) -> tuple[str, str]:
        strength = negotiation.strength_of(OTHER[me], config[f"{OTHER[me]}_value"] / SCALE)
        clock = negotiation.clock_of(config, me)
        return negotiation.settings(clock, config["complete_information"], self.pie(config) / SCALE, strength)

    def size(self, setting: str) -> tuple[int, int]:
        return (28, 5000) if setting.endswith("visible") else (10, 2000)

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
