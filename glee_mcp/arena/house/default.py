"""What a field has for a family that it was given no opponents for, so that a new family can be played at once."""

import json
import random

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentKind, OpponentMix
from glee_mcp.arena.house.pooling import PoolingRule
from glee_mcp.games import Action, AnyFamily, Json, random_move
from glee_mcp.games.state import State


class _RandomPlayer(Opponent):
    traits: AnyFamily

    def draw_parameters(self, rng: HashRandom) -> None:
        self.seed = rng.uniform(0, 1)

    def move(self, view: State) -> Action:
        menu = self.traits.menu(view)
        assert menu  # it is asked only on its turn
        return random_move(menu, view, random.Random(f"{self.seed}/{view['round']}/{view['phase']}"))


class _PoolForEach(PoolingRule):
    def __init__(self, family: AnyFamily) -> None:
        self._family = family

    def key(self, config: Json) -> str:
        return json.dumps(config, sort_keys=True)

    def scale(self, config: Json) -> float:
        return self._family.scale(config)

    def config_to_play(self, config: Json, rng: random.Random) -> Json:
        return config


def random_mix(family: AnyFamily) -> OpponentMix:
    kinds = [OpponentKind("erratic", "Moves at random.", 1, _RandomPlayer, family)]
    return OpponentMix(kinds, kinds, _PoolForEach(family))
