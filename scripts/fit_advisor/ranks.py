"""Payoff-to-rank curves, from the house's ranking or from fields' games against themselves."""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from glee_mcp.arena.house import FIELDS, Field
from glee_mcp.games import Json, Match, Player

QUANTILES = 100
STEPS = 1000
"""A share of the pie is found to one part in this many."""


def self_play(fields: Sequence[Field], family: str, config: Json, games: float, rng: random.Random) -> Iterator[Match]:
    for _ in range(round(games)):
        yield rng.choice(fields).self_play(family, config, rng.getrandbits(48))


def mid_ranks(payoffs: Iterable[float], knots: Iterable[float]) -> list[float]:
    pool = sorted(round(payoff, 5) for payoff in payoffs)
    return [round((bisect_left(pool, knot) + bisect_right(pool, knot)) / (2 * len(pool)), 3) for knot in knots]


def house_quantiles(family: str, seats: Sequence[tuple[Json, Player, float]]) -> list[float]:
    """The shares of the pie at even steps of the house's ranking, over seats given as configuration, player and pie."""

    def rank(step: int) -> float:
        share = (step + 0.5) / STEPS
        return fmean(FIELDS["house"].percentile(family, config, me, share * pie) for config, me, pie in seats)

    return [bisect_left(range(STEPS), (index + 0.5) / QUANTILES, key=rank) / STEPS for index in range(QUANTILES)]
