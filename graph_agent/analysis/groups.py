"""`--by`: every measure for each combination of some keys' values, and the paired effects of settings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, FORFEITS, PLAYERS, Json, game_rating, settings_of
from glee_mcp.statistics import RunningMean, share_change_interval, share_interval
from glee_mcp.text import one_line
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PROVIDER_REFUSAL, PlayedDraw, Score

GivenKeys = Iterable[str] | str | None
"""Keys, or texts such as "delta_1,role"."""
Value = bool | int | float | str | None
Scores = tuple[float | None, ...]
"""A game's `GROUP_MEASURES`, or the differences between two games'. None where one is undefined."""

GROUP_MEASURES = ("rating", "deal_rate", "efficiency", "fairness", "own_gain")
SHARES = ("deal_rate", "efficiency", "fairness")
"""The measures that run from 0 to 1."""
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


@dataclass(slots=True)
class MeasureSums:
    """The running means of all `GROUP_MEASURES` over some games, or over the differences within pairs of games."""

    means: list[RunningMean]
    only_0_or_1: list[bool]
    deals: int = 0
    games: int = 0

    @classmethod
    def empty(cls) -> "MeasureSums":
        return cls([RunningMean() for _ in GROUP_MEASURES], [True] * len(GROUP_MEASURES))

    def add(self, games: Sequence[Scores]) -> None:
        """Count the games of one deal."""
        self.deals += 1
        self.games += len(games)
        for place, column in enumerate(zip(*games, strict=True)):
            if values := [value for value in column if value is not None]:
                self.means[place].add(sum(values), len(values))
                self.only_0_or_1[place] &= set(values) <= {0, 1}

    def columns(self, between: Sequence["MeasureSums"] = ()) -> Json:
        """Each measure with its standard error, its interval, and the number of games in which it is undefined.

        For sums of differences, `between` has the groups that the games are in.
        """
        columns: Json = {"deals": self.deals}
        for place, (name, mean) in enumerate(zip(GROUP_MEASURES, self.means, strict=True)):
            estimate, only_0_or_1 = mean.estimate(), all(sums.only_0_or_1[place] for sums in between or [self])
            if estimate and name in SHARES and not between:
                interval = share_interval(estimate, only_0_or_1=only_0_or_1)
            elif estimate and name in SHARES and only_0_or_1:
                interval = share_change_interval(mean)
            else:
                interval = estimate.interval if estimate else None
            figures = (estimate.mean, estimate.stderr) if estimate else (None, None)
            for suffix, figure in zip(
                ("", "_stderr", "_low", "_high"), figures + (interval or (None, None)), strict=True
            ):
                columns[name + suffix] = None if figure is None else round(figure, 1 if name == "rating" else 4) + 0.0
            columns[f"{name}_undefined"] = self.games - mean.games
        return columns


class _Game(NamedTuple):
    row: Score
    config: Json
    values: tuple[Value, ...]
    """One for each key."""
    scores: Scores


class _Group(NamedTuple):
    policy: int
    family: str
    values: tuple[Value, ...]


class _Effect(NamedTuple):
    """The change from the first value of the key at `place` to `value`."""

    policy: int
    family: str
    place: int
    value: Value
    within: tuple[Value, ...] = ()
    """The values of all keys, with the effect's own left empty; or nothing, for the average over them all."""


class GroupTally:
    """The running sums behind `--by`. With no keys given, they are the settings that have several values."""

    def __init__(self, plan: Plan, by: GivenKeys = None) -> None:
        self._plan, self._set = plan, plan.settings.values
        known = {key for family in plan.families for key in FAMILIES[family].settings}
        varied = [key for key, values in self._set.items() if values[1:] and key in known]
        self.keys = [key for key in split_keys(by) or varied if key != "family"]
        self._is_wanted = bool(split_keys(by) or varied)
        self._paired = [(place, key) for place, key in enumerate(self.keys) if key in varied]
        self._groups: dict[_Group, MeasureSums] = defaultdict(MeasureSums.empty)
        self._effects: dict[_Effect, MeasureSums] = defaultdict(MeasureSums.empty)
        self._config_keys: dict[str, object] = {}
        self._other_values: dict[str, set[Value]] = defaultdict(set)

    def add(self, result: PlayedDraw) -> None:
        if not self._is_wanted:
            return
        family, games = result.draw.family, list(self._games(result))
        groups: dict[_Group, list[Scores]] = defaultdict(list)
        for game in games:
            groups[_Group(game.row.policy, family, game.values)].append(game.scores)
        for group, scores in groups.items():
            self._groups[group].add(scores)
        effects: dict[_Effect, list[Scores]] = defaultdict(list)
        for place, key in self._paired:
            for base, game in self._pairs(games, key) if key in FAMILIES[family].settings else ():
                both = zip(game.scores, base.scores, strict=True)
                change = tuple(None if new is None or old is None else new - old for new, old in both)
                effect = _Effect(game.row.policy, family, place, game.values[place])
                effects[effect].append(change)
                if self.keys[1:] and (within := _without(game.values, place)) == _without(base.values, place):
                    effects[effect._replace(within=within)].append(change)
        for effect, changes in effects.items():
            self._effects[effect].add(changes)

    def group_records(self) -> list[Json]:
        """One flat record for each policy, family and combination. A family that has none of the keys has none."""
        check_keys(self.keys, self._plan.families, sorted(self._config_keys))
        families = {group.family for group in self._groups if not self.keys or set(group.values) != {None}}
        return [
            {**self._labels(*group), "games": sums.games, **sums.columns()}
            for group, sums in sorted(self._groups.items(), key=lambda item: self._order(*item[0]))
            if group.family in families
        ]

    def effect_records(self) -> list[Json]:
        """One flat record for each paired effect, the main ones first."""
        groups = defaultdict(list)
        for group, sums in self._groups.items():
            groups[group.policy, group.family].append(sums)

        def order(effect: _Effect) -> tuple[object, ...]:
            value = self._rank(self.keys[effect.place], effect.value)
            return bool(effect.within), effect.place, value, self._order(effect.policy, effect.family, effect.within)

        return [
            {
                **self._labels(effect.policy, effect.family, effect.within or (None,) * len(self.keys)),
                "key": self.keys[effect.place],
                "value": effect.value,
                "baseline": self._set[self.keys[effect.place]][0],
                "main": not effect.within,
                "pairs": self._effects[effect].games,
                **self._effects[effect].columns(groups[effect.policy, effect.family]),
            }
            for effect in sorted(self._effects, key=order)
        ]

    def _games(self, result: PlayedDraw) -> Iterator[_Game]:
        family = result.draw.family
        configs = [each.config for each in result.draw.conditions]
        configs = [config | settings_of(family, config) for config in configs]
        banded = [self._banded(family, config) for config in configs]
        self._config_keys |= configs[0]
        for row in result.scores:
            if row.policy in self._plan.tested:
                labels = banded[row.condition] | {"role": FAMILIES[family].role(row.player), "opponent": row.opponent}
                values = tuple(labels.get(key) for key in self.keys)
                yield _Game(row, configs[row.condition], values, _scores(row))

    def _banded(self, family: str, config: Json) -> dict[str, Value]:
        """The keys' values in a configuration, with a drawn private value as its band."""
        values = {key: config[key] for key in self.keys if key in config}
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
            others = (game.config.get(other) for other in self._set if other != key)
            return game.row.policy, game.row.player, self._plan.round_robin and game.row.opponent, *others

        first, *later = self._set[key]
        bases = {all_else(game): game for game in games if game.config[key] == first}
        for game in games:
            if game.config[key] in later and (base := bases.get(all_else(game))):
                yield base, game

    def _labels(self, policy: int, family: str, values: tuple[Value, ...]) -> Json:
        return {"policy": self._plan.names[policy], "family": family, **dict(zip(self.keys, values, strict=True))}

    def _order(self, policy: int, family: str, values: tuple[Value, ...]) -> tuple[object, ...]:
        return policy, self._plan.families.index(family), *map(self._rank, self.keys, values)

    def _rank(self, key: str, value: Value) -> tuple[int, float, str]:
        """Values that were set come as they were given; then numbers, then words."""
        if value in self._set.get(key, ()):
            return 0, self._set[key].index(value), ""
        return (1, value, "") if isinstance(value, int | float) else (2, value is None, str(value))


def _scores(row: Score) -> Scores:
    if row.percentile is None and row.outcome in (PROVIDER_REFUSAL, *FORFEITS):  # a myopic game is only unrated
        return (None,) * len(GROUP_MEASURES)
    rating = None if row.percentile is None else game_rating(row.percentile)
    return rating, row.deal_rate, row.efficiency, row.fairness, row.own_gain


def _without(values: tuple[Value, ...], place: int) -> tuple[Value, ...]:
    return (*values[:place], None, *values[place + 1 :])
