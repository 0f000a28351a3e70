"""Coded opponents, their kinds, and the mix of kinds that a field has in one family."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_type_hints

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.games import Action, AnyFamily, Player, State, random_move


@dataclass(frozen=True, slots=True)
class OpponentKind:
    """A type of opponent, such as the stubborn bargainer. `character` describes it in one sentence."""

    name: str
    character: str
    share: float
    """The chance of meeting it in its seat."""
    build: Callable[["OpponentKind", Player, HashRandom], "Opponent"]
    traits: Any = None
    """A named tuple of the numbers around which each opponent of this kind draws its own."""


class Opponent(ABC):
    """A coded player of one game. It is never shown the configuration, and remembers nothing between moves."""

    traits: Any
    """Its kind's traits. A subclass annotates this with its own named tuple."""

    def __init__(self, kind: OpponentKind, player: Player, rng: HashRandom) -> None:
        self.name, self.character, self.traits = kind.name, kind.character, kind.traits
        self.player, self.rng = player, rng
        self.draw_parameters(rng)

    @classmethod
    def kind(cls, name: str, share: float, character: str, *traits: object, **named_traits: object) -> OpponentKind:
        """A kind that this class plays. The traits fill the named tuple with which the class annotates `traits`."""
        filled = get_type_hints(cls)["traits"](*traits, **named_traits) if traits or named_traits else None
        return OpponentKind(name, character, share, cls, filled)

    @abstractmethod
    def draw_parameters(self, rng: HashRandom) -> None:
        """Draw this opponent's own numbers, once. The order of the draws is part of the field's version."""

    @abstractmethod
    def move(self, view: Any) -> Action:
        """A legal move, which depends only on the seed and on `view`, this player's own view on its turn.

        A subclass annotates it with its family's state.
        """

    def readings(self, state: Any) -> str:
        """After a game: how it took the other player's messages, in words, if it read them."""
        return ""


@dataclass(frozen=True, slots=True)
class OpponentMix:
    """The kinds of opponent in each seat of one family."""

    first: Sequence[OpponentKind]
    """The kinds that sit as player_1. Their shares sum to 1."""
    second: Sequence[OpponentKind]
    spreads: Mapping[str, float] = field(default_factory=dict)
    """By the name of a trait, the standard deviation with which `Field.varied` moves it."""
    easy: tuple[OpponentKind, OpponentKind] | None = None
    """The opponent `easy` of practice games, as player_1 and as player_2."""


class _RandomPlayer(Opponent):
    traits: AnyFamily

    def draw_parameters(self, rng: HashRandom) -> None:
        self.seed = rng.uniform(0, 1)

    def move(self, view: State) -> Action:
        menu = self.traits.menu(view)
        assert menu  # it is asked only on its turn
        return random_move(menu, view, random.Random(f"{self.seed}/{view['round']}/{view['phase']}"))


def random_mix(family: AnyFamily) -> OpponentMix:
    """What a field has for a family that it was given no opponents for, so that a new family can be played at once."""
    kinds = [OpponentKind("erratic", "Moves at random.", 1, _RandomPlayer, family)]
    return OpponentMix(kinds, kinds)
