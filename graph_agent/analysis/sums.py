"""The running means of the rating and of every measure, and the figures that a summary makes of them."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import chain
from typing import TypeVar

from glee_mcp.games import MEASURES, SHARES, AnyFamily, Json, Measures, Player, game_rating
from glee_mcp.statistics import Mean, RunningMean, share_change_interval, share_interval
from graph_agent.analysis.types import MeasureDifference, Points, Rating
from graph_agent.evaluation.scores import UNFINISHED, Score

FIGURES = ("rating", *MEASURES)
_PLACES = {name: place for place, name in enumerate(FIGURES)}
Key = TypeVar("Key")
Figures = Sequence[float | None]
"""A game's `FIGURES`, with the rating as a percentile; or two games' differences. None where one is undefined."""
LOWEST_RATING = game_rating(0)
POINTS = game_rating(1) - LOWEST_RATING
"""Rating points between the lowest percentile and the highest."""


def figures_of(row: Score) -> Figures:
    return row.percentile, *(Measures() if row.outcome in UNFINISHED else row.measures)


def change(new: Figures, old: Figures) -> Figures:
    return [None if one is None or two is None else one - two for one, two in zip(new, old, strict=True)]


def mean_of(games: Sequence[Figures]) -> Figures:
    if len(games) == 1:
        return games[0]
    columns = ([value for value in column if value is not None] for column in zip(*games, strict=True))
    return [sum(values) / len(values) if values else None for values in columns]


class Means(defaultdict[Key, RunningMean]):
    """A running mean under each key."""

    def __init__(self) -> None:
        super().__init__(RunningMean)

    def add(self, games: Sequence[Iterable[tuple[Key, float | None]]]) -> None:
        """Count the games of one deal as one sample. Each has a value, or None, for some of the keys."""
        if len(games) == 1:  # the usual case, in half the time
            for key, value in games[0]:
                if value is not None:
                    self[key].add(value, 1)
            return
        sample = defaultdict(list)
        for key, value in chain.from_iterable(games):
            if value is not None:
                sample[key].append(value)
        for key, values in sample.items():
            self[key].add(sum(values), len(values))


class MeasureSums:
    """Of some games, or of the differences within pairs of games."""

    def __init__(self) -> None:
        self.deals = self.games = 0
        self.means = Means[str]()
        self.fractional: set[str] = set()
        """The shares that have been neither 0 nor 1."""
        self._theory = dict.fromkeys(MEASURES, 0.0)
        """The sum of theory's answers, for as long as it has one in each game that has the measure."""

    def add(self, games: Sequence[Figures]) -> None:
        """Count the games of one deal."""
        self.deals += 1
        self.games += len(games)
        self.means.add([zip(FIGURES, figures, strict=True) for figures in games])
        self.fractional.update([name for each in games for name in SHARES if each[_PLACES[name]] not in (None, 0, 1)])

    def add_theory(self, figures: Figures, family: AnyFamily, config: Json, player: Player) -> None:
        """Count what theory expects of a game whose `figures` are added."""
        if names := [name for name in self._theory if figures[_PLACES[name]] is not None]:
            expected = family.theory.measures(config, player)
            for name in names:
                if (value := getattr(expected, name)) is None:
                    del self._theory[name]
                else:
                    self._theory[name] += value

    def columns(self, fractional: Container[str] | None = None) -> Json:
        """Each figure with its standard error, its interval, and the number of games in which it is undefined.

        Sums of differences are given the `fractional` figures of the games themselves. Others have theory's too.
        """
        columns: Json = {"deals": self.deals}
        for name in FIGURES:
            mean = self.means[name]
            zero = LOWEST_RATING if name == "rating" and fractional is None else 0
            value, stderr, low, high = self._estimate(name, fractional)
            columns |= {name: _rounded(name, value, zero), f"{name}_stderr": _rounded(name, stderr)}
            columns |= {f"{name}_low": _rounded(name, low, zero), f"{name}_high": _rounded(name, high, zero)}
            columns |= {f"{name}_deals": mean.samples, f"{name}_undefined": self.games - mean.games}
            if fractional is None and name in MEASURES:
                has_theory = name in self._theory and mean.games
                columns[f"{name}_theory"] = _rounded(name, self._theory[name] / mean.games) if has_theory else None
        return columns

    def difference(self, name: str, fractional: Container[str]) -> MeasureDifference:
        value, stderr, low, high = (_rounded(name, each) for each in self._estimate(name, fractional))
        interval = None if low is None or high is None else [low, high]
        return {"difference": value, "stderr": stderr, "interval": interval, "deals": self.means[name].samples}

    def _estimate(self, name: str, fractional: Container[str] | None) -> Sequence[float | None]:
        """The mean, its standard error, and the ends of its interval."""
        mean = self.means[name]
        if not (estimate := mean.estimate()) or math.isinf(mean.total_total):  # a price can be any number
            return [None] * 4
        if name in SHARES and fractional is None:
            interval = share_interval(estimate, only_0_or_1=name not in self.fractional)
        elif name in SHARES and name not in (fractional or ()):
            interval = share_change_interval(mean)
        else:
            interval = estimate.interval
        return estimate.mean, estimate.stderr, *(interval or (None, None))


def _rounded(name: str, value: float | None, zero: float = 0) -> float | None:
    if value is None:
        return None
    return (round(zero + POINTS * value, 1) if name == "rating" else round(value, 4)) + 0.0


def rating_of(mean: RunningMean) -> Rating:
    return {**in_points(mean.estimate()), "games": mean.games, "deals": mean.samples}


def in_points(estimate: Mean | None, zero: float = LOWEST_RATING, comparisons: int = 1) -> Points:
    """A mean percentile as a rating; or with a `zero` of 0, a difference of two."""
    if estimate is None:
        return {"rating": None, "stderr": None, "interval": None}
    value, margin = zero + POINTS * estimate.mean, estimate.raw_margin(comparisons)
    return {
        "rating": round(value, 1),
        "stderr": None if estimate.stderr is None else round(POINTS * estimate.stderr, 1),
        "interval": None if margin is None else [round(value + side * POINTS * margin, 1) for side in (-1, 1)],
    }
