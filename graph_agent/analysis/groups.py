"""`--by`: every measure for each combination of some keys' values, and the paired effects of settings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product, zip_longest
from typing import NamedTuple

from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, PLAYERS, Json, settings_of
from glee_mcp.text import one_line
from graph_agent.analysis.sums import Figures, MeasureSums, change, figures_of
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw, Score

GivenKeys = Iterable[str] | str | None
"""Keys, or texts such as "delta_1,role"."""
Value = bool | int | float | str | None

ROW_KEYS = ("role", "opponent", "family")
MAX_VALUES = 100
"""Of a key that is no game setting, as in an imported configuration."""
BAND = 25
"""A private value that is drawn from 0 to 100 is grouped in bands of this width."""


def split_keys(by: GivenKeys) -> tuple[str, ...]:
    texts = by if isinstance(by, Iterable) and not isinstance(by, str) else () if by is None else [by]
    keys = (key for text in texts for key in re.split(r"[,\s]+", str(text).lower().replace("-", "_")))
    return tuple(dict.fromkeys(filter(None, keys)))


def check_keys(by: GivenKeys, families: Sequence[str], others: Iterable[str] = ()) -> None:
    """Refuse a key that is neither a setting of one of the families, nor the seat's, nor among `others`."""
    known = dict.fromkeys([*(key for family in families for key in FAMILIES[family].settings), *others, *ROW_KEYS])
    for key in split_keys(by):
        if key not in known:
            raise UsageError(
                f"--by has no key '{one_line(key, 40)}' in {' or '.join(families)}. Choose from: {', '.join(known)}."
            )


class _Game(NamedTuple):
    row: Score
    config: Json
    labels: dict[str, Value]
    figures: Figures


class _Group(NamedTuple):
    policy: int
    family: str
    values: tuple[Value, ...]


class _Effect(NamedTuple):
    """The change from the first value of the setting `key` to `value`."""

    policy: int
    family: str
    key: str
    value: Value
    role: Value = None
    within: tuple[Value, ...] = ()
    """The values of the effects' keys, with its own left empty; or nothing, for the average over them all."""


class GroupTally:
    """The running sums behind `--by`. With no keys given, they are the settings that have several values."""

    def __init__(self, plan: Plan, by: GivenKeys = None) -> None:
        self._plan, self._set = plan, plan.settings.values
        known = {key for family in plan.families for key in FAMILIES[family].settings}
        self._varied = [key for key, values in self._set.items() if values[1:] and key in known]
        self.keys = [key for key in split_keys(by) or self._varied if key != "family"]
        self._effect_keys = [key for key in self.keys if key != "role"] or self._varied
        self._is_wanted = bool(split_keys(by) or self._varied)
        self._groups: dict[_Group, MeasureSums] = defaultdict(MeasureSums)
        self._effects: dict[_Effect, MeasureSums] = defaultdict(MeasureSums)
        self._config_keys: dict[str, object] = {}
        self._other_values: dict[str, set[Value]] = defaultdict(set)

    def add(self, result: PlayedDraw) -> None:
        if not self._is_wanted:
            return
        family, games = FAMILIES[result.draw.family], list(self._games(result))
        groups: dict[_Group, list[Figures]] = defaultdict(list)
        for game in games:
            group = _Group(game.row.policy, family.name, tuple(map(game.labels.get, self.keys)))
            groups[group].append(game.figures)
            self._groups[group].add_theory(game.figures, family, game.config, game.row.player)
        for group, figures in groups.items():
            self._groups[group].add(figures)
        effects: dict[_Effect, list[Figures]] = defaultdict(list)
        for key in self._varied:
            for base, game in self._pairs(games, key) if key in family.settings else ():
                within = self._within(game, key)
                has_detail = set(within) != {None} and within == self._within(base, key)
                for role, part in product((None, game.labels["role"]), ((), within) if has_detail else ((),)):
                    effect = _Effect(game.row.policy, family.name, key, game.labels[key], role, part)
                    effects[effect].append(change(game.figures, base.figures))
        for effect, changes in effects.items():
            self._effects[effect].add(changes)

    def group_records(self) -> list[Json]:
        """One flat record for each policy, family and combination. A family that has none of the keys has none."""
        check_keys(self.keys, self._plan.families, sorted(self._config_keys))
        families = {group.family for group in self._groups if not self.keys or set(group.values) != {None}}
        return [
            {**self._labels(*group, self.keys), "games": sums.games, **sums.columns()}
            for group, sums in sorted(self._groups.items(), key=lambda item: self._order(self.keys, *item[0]))
            if group.family in families
        ]

    def effect_records(self) -> list[Json]:
        """One flat record for each paired effect, the main ones first. After each come those of its roles."""
        fractional: dict[tuple[int, str], set[str]] = defaultdict(set)
        for group, sums in self._groups.items():
            fractional[group.policy, group.family] |= sums.fractional

        def order(effect: _Effect) -> tuple[object, ...]:
            policy, family, key, value, role, within = effect
            where = self._order(self._effect_keys, policy, family, within)
            roles = None, *FAMILIES[family].roles
            return bool(within), self._varied.index(key), self._rank(key, value), where, roles.index(role)

        return [
            {
                **self._labels(effect.policy, effect.family, effect.within, self._effect_keys),
                "role": effect.role,
                "key": effect.key,
                "value": effect.value,
                "baseline": self._set[effect.key][0],
                "main": not effect.within,
                "pairs": self._effects[effect].games,
                **self._effects[effect].columns(fractional[effect.policy, effect.family]),
            }
            for effect in sorted(self._effects, key=order)
        ]

    def _games(self, result: PlayedDraw) -> Iterator[_Game]:
        family = result.draw.family
        configs = [each.config for each in result.draw.conditions]
        banded = [self._banded(family, config | settings_of(family, config)) for config in configs]
        self._config_keys |= configs[0]
        for row in result.scores:
            if row.policy in self._plan.tested:
                labels = banded[row.condition] | {"role": FAMILIES[family].role(row.player), "opponent": row.opponent}
                yield _Game(row, configs[row.condition], labels, figures_of(row))

    def _within(self, game: _Game, key: str) -> tuple[Value, ...]:
        return tuple(None if other == key else game.labels.get(other) for other in self._effect_keys)

    def _banded(self, family: str, config: Json) -> dict[str, Value]:
        """The keys' and the settings' values in a configuration, with a drawn private value as its band."""
        values = {key: config[key] for key in (*self.keys, *self._set) if key in config}
        for player in PLAYERS:
            key = f"{player}_value"
            is_continuous = key in values and "value" in FAMILIES[family].own_labels(config, player)
            if is_continuous and values[key] not in self._set.get(key, ()):
                low = min(int(values[key] // BAND), 3) * BAND
                values[key] = f"{low} to {low + BAND}"
        for key in values.keys() - settings_of(family, config).keys():
            values[key] = values[key] if isinstance(values[key], Value) else str(values[key])
            self._other_values[key].add(values[key])
            if len(self._other_values[key]) > MAX_VALUES:
                raise UsageError(f"--by {one_line(key, 40)} has over {MAX_VALUES} values. Choose a key with fewer.")
        return values

    def _pairs(self, games: list[_Game], key: str) -> Iterator[tuple[_Game, _Game]]:
        """A deal's games under the first value of a setting, each with its twin under every other value."""

        def all_else(game: _Game) -> tuple[object, ...]:
            others = (game.labels.get(other) for other in self._set if other != key)
            return game.row.policy, game.row.player, self._plan.round_robin and game.row.opponent, *others

        first, *later = self._set[key]
        bases = {all_else(game): game for game in games if game.labels[key] == first}
        for game in games:
            if game.labels[key] in later and (base := bases.get(all_else(game))):
                yield base, game

    def _labels(self, policy: int, family: str, values: tuple[Value, ...], keys: Sequence[str]) -> Json:
        return {"policy": self._plan.names[policy], "family": family, **dict(zip_longest(keys, values))}

    def _order(self, keys: Sequence[str], policy: int, family: str, values: tuple[Value, ...]) -> tuple[object, ...]:
        return policy, self._plan.families.index(family), *map(self._rank, keys, values)

    def _rank(self, key: str, value: Value) -> tuple[int, float, str]:
        """Values that were set come as they were given; then numbers, then words."""
        if value in self._set.get(key, ()):
            return 0, self._set[key].index(value), ""
        return (1, value, "") if isinstance(value, int | float) else (2, value is None, str(value))
