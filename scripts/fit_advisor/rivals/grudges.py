"""How a rival reacts to being stalled or offered a crumb, in bargaining and negotiation alike."""

from collections.abc import Sequence
from typing import NamedTuple

from glee_mcp.arena.house.hash_random import HashRandom

CRUMBS = (0.02, 0.03, 0.05, 0.05, 0.05, 0.05, 0.1, 0.15)
"""The shares under which a spiteful player prefers no deal. Authors pick round numbers."""


class Grudge(NamedTuple):
    """A rival's spite and its punishment for stalling. Amounts are shares of what there is to divide."""

    crumb: float
    always: bool
    """Whether it refuses less than `crumb` from anyone, rather than only from a player who stalls."""
    insult: float
    """An offer that leaves it less than this only plays for time."""
    hardening: float
    """How much more it demands from a player who stalls."""

    @classmethod
    def draw(cls, rng: HashRandom) -> "Grudge":
        return cls(CRUMBS[rng.index(len(CRUMBS))], rng.uniform() < 0.5, rng.uniform(0.15, 0.4), rng.uniform(0, 0.15))

    def is_stalled(self, offers: Sequence[float]) -> bool:
        """Whether the last two of the `offers` that it refused were insults."""
        return len(offers) >= 2 and max(offers[-2:]) < self.insult

    def surcharge(self, offers: Sequence[float]) -> float:
        return self.hardening * self.is_stalled(offers)

    def least_at_end(self, offers: Sequence[float]) -> float:
        return self.crumb if self.always or self.is_stalled(offers) else 0.0
