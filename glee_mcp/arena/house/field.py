"""A field: the opponents of every family, and the ranking of a payoff among their games against each other."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentKind, OpponentMix, random_mix
from glee_mcp.arena.house.pooling import pooling_of
from glee_mcp.arena.house.pools import PayoffPool, RankingTable
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Json, Match, Player, Scenario, play

LAZY_POOL_GAMES = 200
"""The games in a pool that no table holds. A percentile from it has a standard error of at most 0.035."""
LAZY_POOLS_KEPT = 1000
"""How many such pools a field remembers, at up to 20 KB each. One that is played again comes out the same."""
SHARE_SPREAD = 0.5
"""The standard deviation of the logarithm of the factor by which `Field.varied` changes a kind's share."""


class Field:
    """A population of coded opponents, called `name` and `version`, with each family's kinds in `mixes`.

    If `frozen`, it ranks by its stored tables. In every method, `family` is a family's name, `player` a seat
    ("player_1" or "player_2"), and `config` a configuration such as `FAMILIES[family].grid()` holds.
    """

    def __init__(self, name: str, version: str, mixes: Mapping[str, OpponentMix], *, frozen: bool = True) -> None:
        self.name = name
        self.version = version
        self.mixes = dict(mixes)
        self._frozen = frozen
        self._tables: dict[str, Mapping[str, Sequence[PayoffPool]]] = {}
        self._lazy_pools: dict[tuple[str, str], Sequence[PayoffPool]] = {}

    def mix(self, family: str) -> OpponentMix:
        """The opponents of `family`, who move at random if the field was given none."""
        if family not in self.mixes:
            self.mixes[family] = random_mix(FAMILIES[family])
        return self.mixes[family]

    def kinds(self, family: str, player: Player) -> Sequence[OpponentKind]:
        """The kinds of opponent that can sit as `player` in `family`."""
        mix = self.mix(family)
        return mix.first if player == "player_1" else mix.second

    def opponent_in(self, scenario: Scenario) -> Opponent:
        """The opponent across from the player for whom a scenario was drawn."""
        family, seed = scenario.family, scenario.opponent_seed
        assert seed is not None
        return self.opponent(family, OTHER[scenario.player], scenario.config, seed, scenario.opponent_kind)

    def opponent(self, family: str, player: Player, config: Json, seed: int, kind: str | None = None) -> Opponent:
        """The opponent who sits as `player` in one game of `family`.

        Args:
            config: Not shown to the opponent, since it holds what the opponent's view may hide.
            seed: Draws the opponent's kind and parameters.
            kind: The name of one of `kinds`, to take instead of a drawn one. An unknown name raises `KeyError`.
        """
        kinds = self.kinds(family, player)
        rng = HashRandom(seed, player)
        if kind is None:
            left = rng.kind_draw
            for chosen in kinds:
                left -= chosen.share
                if left < 0:
                    break
        else:
            chosen = {each.name: each for each in kinds}[kind]
        return chosen.build(chosen, player, rng)

    def percentile(self, family: str, config: Json, player: Player, payoff: float) -> float:
        """The mid-rank of `payoff`, from 0 to 1, among the field's own payoffs as `player` in `family` and `config`."""
        pooling = pooling_of(family)
        config = pooling.seen_by(config, player)
        key = pooling.key(config)
        if not (pools := self._known_pools(family, key)):
            pools = self._keep(family, key, self.play_pools(family, config, LAZY_POOL_GAMES))
        return pools[player != "player_1"].percentile(payoff, pooling.scale(config))

    def is_prepared(self, family: str, config: Json) -> bool:
        """Whether `percentile` can rank both seats of `family` in `config` without playing any game."""
        pooling = pooling_of(family)
        return all(self._known_pools(family, pooling.key(pooling.seen_by(config, player))) for player in PLAYERS)

    def prepare(self, family: str, config: Json) -> Iterator[None]:
        """Play the pools that `percentile` lacks for `family` and `config`, with a pause after each game."""
        pooling = pooling_of(family)
        for seen in (pooling.seen_by(config, player) for player in PLAYERS):
            if not self._known_pools(family, pooling.key(seen)):
                payoffs = []
                for sample in islice(self._samples(family, seen), LAZY_POOL_GAMES):
                    payoffs.append(sample)
                    yield
                self._keep(family, pooling.key(seen), _pools_of(payoffs))

    def varied(self, seed: int) -> "Field":
        """A copy with shares and traits perturbed by `seed`. It plays each pool on first use, and keeps it."""
        mixes = {family: _varied(mix, random.Random(f"{family}{seed}")) for family, mix in self.mixes.items()}
        return Field(self.name, f"{self.version}~{seed}", mixes, frozen=False)

    def self_play(self, family: str, config: Json, seed: int) -> Match:
        """A finished game of `family` in `config`, between two of the field's opponents, all drawn from `seed`."""
        players = {player: self.opponent(family, player, config, seed).move for player in PLAYERS}
        return play(Match.start(family, config, seed), players)

    def play_pools(self, family: str, config: Json, games: int) -> Sequence[PayoffPool]:
        """Both seats' pools for `family` and `config`, from `games` fresh games of self-play."""
        return _pools_of(list(islice(self._samples(family, config), games)))

    def _samples(self, family: str, config: Json) -> Iterator[list[float]]:
        pooling = pooling_of(family)
        rng = random.Random(pooling.key(config))
        while True:
            yield pooling.sample(config, rng, partial(self.self_play, family))

    def _known_pools(self, family: str, key: str) -> Sequence[PayoffPool] | None:
        if family not in self._tables:
            path = RankingTable.path(self.name, family)
            self._tables[family] = RankingTable.read(path).pools if self._frozen and path.exists() else {}
        return self._tables[family].get(key) or self._lazy_pools.get((family, key))

    def _keep(self, family: str, key: str, pools: Sequence[PayoffPool]) -> Sequence[PayoffPool]:
        self._lazy_pools[family, key] = pools
        if len(self._lazy_pools) > LAZY_POOLS_KEPT:
            del self._lazy_pools[next(iter(self._lazy_pools))]
        return pools


def _pools_of(payoffs: Sequence[Sequence[float]]) -> Sequence[PayoffPool]:
    return [PayoffPool.of(seat) for seat in zip(*payoffs, strict=True)]


def _varied(mix: OpponentMix, rng: random.Random) -> OpponentMix:
    def moved(kind: OpponentKind) -> OpponentKind:
        traits = kind.traits
        for name, spread in mix.spreads.items():
            if value := getattr(traits, name, None):
                traits = traits._replace(**{name: max(value + rng.gauss(0, spread), value / 2)})
        return replace(kind, share=kind.share * math.exp(rng.gauss(0, SHARE_SPREAD)), traits=traits)

    def seat(kinds: Sequence[OpponentKind]) -> Sequence[OpponentKind]:
        kinds = [moved(kind) for kind in kinds]
        total = sum(kind.share for kind in kinds)
        return tuple(replace(kind, share=kind.share / total) for kind in kinds)

    first = seat(mix.first)
    return replace(mix, first=first, second=first if mix.second is mix.first else seat(mix.second))
