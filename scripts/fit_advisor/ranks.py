"""Payoff-to-rank curves, from the randomised fields' games against themselves."""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from glee_mcp.arena.house import Field
from glee_mcp.games import Json, Match

QUANTILES = 60


def self_play(fields: Sequence[Field], family: str, config: Json, games: float, rng: random.Random) -> Iterator[Match]:
    for _ in range(round(games)):
        yield rng.choice(fields).self_play(family, config, rng.getrandbits(48))


def mid_ranks(payoffs: Iterable[float], knots: Iterable[float]) -> list[float]:
    pool = sorted(round(payoff, 5) for payoff in payoffs)
    return [round((bisect_left(pool, knot) + bisect_right(pool, knot)) / (2 * len(pool)), 3) for knot in knots]


def quantiles(payoffs: Iterable[float]) -> list[float]:
    pool = sorted(payoffs)
    return [round(pool[(2 * index + 1) * len(pool) // (2 * QUANTILES)], 3) for index in range(QUANTILES)]
