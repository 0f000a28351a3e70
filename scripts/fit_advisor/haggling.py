"""The tables of bargaining and negotiation: for each setting, the opponents' kinds and our rank curve."""

import random
from collections import defaultdict
from collections.abc import Sequence

from glee_mcp.advisor import bargaining, negotiation
from glee_mcp.arena.house import Field
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Action, Json, Match, Player
from glee_mcp.games.bargaining import DELTA, DELTAS
from scripts.fit_advisor.clustering import describe
from scripts.fit_advisor.probing import OpponentTrace, ProbeMoves, trace
from scripts.fit_advisor.ranks import quantiles, self_play

SCALE = 1_000_000
POOL_GAMES = 800
"""Games in each configuration, for its rank curves."""
TRACES = 90
"""Opponents measured for each kind of a setting."""
KINDS, HIDDEN_VALUE_KINDS, POOLED_KINDS = 8, 6, 12
"""How many kinds a setting has: with a visible delta; for each hidden value; where there is just one table."""


def fit_bargaining(fields: Sequence[Field], rng: random.Random, effort: float) -> Json:
    seats: dict[str, list[tuple[Json, Player]]] = defaultdict(list)
    pools: dict[str, list[float]] = defaultdict(list)
    for config in FAMILIES["bargaining"].grid():
        if config["money_to_divide"] == SCALE and not config["messages_allowed"]:
            matches = list(self_play(fields, "bargaining", config, POOL_GAMES * effort, rng))
            for me in PLAYERS:
                _, opponents, ranks = bargaining.settings(matches[0].view(me), me)
                seats[opponents].append((config, me))
                pools[ranks] += [match.payoff(me) / SCALE for match in matches]
    tables = {}
    for setting, choices in seats.items():
        hidden = setting.endswith("hidden")
        count, traces = POOLED_KINDS if hidden else KINDS, []
        for config, me in rng.choices(choices, k=round(count * TRACES * effort * (2 if hidden else 0.6))):
            traces.append(_measure(fields, "bargaining", config, me, bargaining_probes(OTHER[me]), rng))
            traces[-1].label = config[DELTA[OTHER[me]]]
        tables[setting] = describe(traces, count, rng, DELTAS if hidden else ())
    return {"ranks": {setting: quantiles(pool) for setting, pool in pools.items()}, "tempers": tables}


def fit_negotiation(fields: Sequence[Field], rng: random.Random, effort: float) -> Json:
    seats: dict[str, list[tuple[Json, Player]]] = defaultdict(list)
    pools: dict[str, list[float]] = defaultdict(list)
    for config in FAMILIES["negotiation"].grid():
        if config["player_1_value"] > SCALE / 2 and not config["messages_allowed"]:
            surplus = config["player_2_value"] - config["player_1_value"]
            matches = list(self_play(fields, "negotiation", config, 2 * POOL_GAMES * effort * (surplus > 0), rng))
            for me in PLAYERS:
                strength = negotiation.strength_of(OTHER[me], config[f"{OTHER[me]}_value"] / SCALE)
                clock, visible = negotiation.clock_of(config, me), config["complete_information"]
                opponents, ranks = negotiation.settings(clock, visible, surplus / SCALE, strength)
                seats[opponents].append((config, me))
                pools[ranks] += [match.payoff(me) / surplus for match in matches]
    tables = {}
    for setting, choices in seats.items():
        count = POOLED_KINDS if setting.endswith("visible") else HIDDEN_VALUE_KINDS
        traces = [
            _measure(fields, "negotiation", config, me, negotiation_probes(config, OTHER[me]), rng)
            for config, me in rng.choices(choices, k=round(2 * count * TRACES * effort))
        ]
        tables[setting] = describe(traces, count, rng)
    return {"ranks": {setting: quantiles(pool) for setting, pool in pools.items()}, "tempers": tables}


def _measure(
    fields: Sequence[Field], family: str, config: Json, me: Player, probes: ProbeMoves, rng: random.Random
) -> OpponentTrace:
    opponent = rng.choice(fields).opponent(family, OTHER[me], config, rng.getrandbits(48))
    return trace(Match.start(family, config, 0), opponent, probes, rng)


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
