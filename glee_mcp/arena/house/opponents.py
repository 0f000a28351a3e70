"""What a field says about one family: who can sit in each seat."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.pooling import PoolingRule
from glee_mcp.games import Action, Json, Player


@dataclass(frozen=True, slots=True)
class OpponentKind:
    """A type of opponent."""

    name: str
    character: str
    share: float
    """The chance of meeting it in its seat."""
    build: Callable[["OpponentKind", Player, HashRandom], "Opponent"]
    traits: Any = None
    """A named tuple of the numbers around which each opponent of this type draws its own."""


class Opponent(ABC):
    """One player of one game. It draws its temper once, is never shown the configuration, and remembers nothing."""

    def __init__(self, kind: OpponentKind, player: Player, rng: HashRandom) -> None:
        self.name = kind.name
        self.character = kind.character
        self.player = player
        self.rng = rng

    @abstractmethod
    def move(self, view: Json) -> Action:
        """A legal move, which depends only on the seed and on `view`, this player's own view on its turn."""


@dataclass(frozen=True, slots=True)
class OpponentMix:
    first: Sequence[OpponentKind]
    """The types that sit as player_1. Their shares sum to 1."""
    second: Sequence[OpponentKind]
    pooling: PoolingRule
    spreads: Mapping[str, float] = field(default_factory=dict)
    """By the name of a trait, the standard deviation with which `Field.varied` moves it."""
