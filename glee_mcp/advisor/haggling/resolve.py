"""How long to hold out in an open game, and for how much. Both differ from game to game, so neither can be learnt."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from glee_mcp.advisor.haggling.clock import LAST_SAFE_ROUND

CLOSING_ROUNDS = range(LAST_SAFE_ROUND - 3, LAST_SAFE_ROUND + 1)
"""All lie after the opponents' last call, since giving in before it only rewards their waiting."""
LOWEST_FLOOR, HIGHEST_FLOOR = 0.2, 0.3


class Resolve(NamedTuple):
    """We never go below `floor`, a share of the pie, and from `closing_round` we take any offer that reaches it."""

    closing_round: int
    floor: float

    @classmethod
    def of(cls, facts: Iterable[float]) -> "Resolve":
        """Drawn by a hash of `facts`, which must stay the same through a game.

        A game's id is no such fact: both players see it, and `eval` gives each policy another for the same deal.
        """
        first, second = hashlib.blake2b(repr([float(fact) for fact in facts]).encode(), digest_size=2).digest()
        floor = LOWEST_FLOOR + (HIGHEST_FLOOR - LOWEST_FLOOR) * second / 256
        return cls(CLOSING_ROUNDS[first % len(CLOSING_ROUNDS)], floor)
