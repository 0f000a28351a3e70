"""Every mean, interval and test, in plain Python: the server may not import numpy.

A sample is the unit of chance, such as a scenario. It can hold several games, and void games make their number vary.
So a running mean is a ratio of two sums, and its error comes from the delta method.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from statistics import NormalDist, fmean
from typing import NamedTuple

CONFIDENCE = 0.95
FEWEST_FOR_VERDICT = 20
"""Also for an interval of no width. With fewer, most paired differences are 0, and it comes out too narrow."""
FEWEST_FOR_INTERVAL = 5
PRIOR_GAMES, PRIOR_VARIANCE = 2, 1 / 12
"""The variance is that of uniform percentiles."""
FALSE_FINDINGS = 0.01
"""The chance that any finding stands out among comparisons in which nothing differs."""
POWER = 0.8
_DUST = 1e-12
"""The share of a sum of squares that is rounding error."""


class Mean(NamedTuple):
    """A mean of so many samples, with its 95% interval by Student's t."""

    mean: float
    stderr: float | None
    """None with one sample."""
    samples: int

    @classmethod
    def of(cls, values: Sequence[float]) -> "Mean":
        """Of one value or more."""
        mean, count = fmean(values), len(values)
        spread = (math.dist(values, [mean] * count) / count) ** 2
        return cls(mean, _stderr(spread, (_DUST * mean) ** 2, count), count)

    @classmethod
    def with_prior(cls, games: int, total: float, squares: float) -> "Mean":
        """Of percentiles, from their sum and that of their squares, for a ranking in which everyone has an interval.

        The variance includes `PRIOR_GAMES` of the field's own, so that a few equal results prove little.
        """
        variance = (squares - total**2 / games + PRIOR_GAMES * PRIOR_VARIANCE) / (games - 1 + PRIOR_GAMES)
        return cls(total / games, math.sqrt(variance / games), games + PRIOR_GAMES)

    @property
    def margin(self) -> float | None:
        """Half of the interval, unless the samples are too few to show their spread."""
        margin = self.raw_margin()
        return margin if margin is not None and shows_spread(self.samples, margin) else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return self._within(self.margin)

    @property
    def raw_interval(self) -> tuple[float, float] | None:
        return self._within(self.raw_margin())

    def raw_margin(self, comparisons: int = 1) -> float | None:
        """The margin from as few as two samples, widened (after Bonferroni) so that so many hold together."""
        if self.stderr is None:
            return None
        return self.stderr * t_quantile(1 - (1 - CONFIDENCE) / 2 / comparisons, self.samples - 1)

    def differs_from_zero(self, comparisons: int = 1) -> bool:
        """Whether chance cannot explain this mean, as one of so many that are tested."""
        return self.margin is not None and abs(self.mean) > (self.raw_margin(comparisons) or 0) + 1e-9

    def stands_out(self, comparisons: int) -> bool:
        """Whether it is a finding, as one of so many that were searched for any.

        The samples must be too many to agree in their sign by chance, since a few alike would pass any t test.
        """
        chance = FALSE_FINDINGS / comparisons / 2
        if self.stderr is None or 0.5**self.samples > chance:
            return False
        return abs(self.mean) > self.stderr * t_quantile(1 - chance, self.samples - 1) + 1e-9

    def growth_to_differ(self, comparisons: int = 1) -> float:
        """How many times the samples would show, with `POWER`, a true mean of this size to differ from zero."""
        reach = (self.raw_margin(comparisons) or 0) + NormalDist().inv_cdf(POWER) * (self.stderr or 0)
        return (reach / self.mean) ** 2 if self.mean else math.inf

    def minus(self, other: "Mean") -> "Mean":
        """The difference from an independent mean. It is as uncertain of its spread as the smaller of the two."""
        return weighted_sum([(1, self), (-1, other)])._replace(samples=min(self.samples, other.samples))

    def _within(self, margin: float | None) -> tuple[float, float] | None:
        return None if margin is None else (self.mean - margin, self.mean + margin)


def shows_spread(samples: int, margin: float) -> bool:
    """Whether a margin deserves to be shown. A few samples can agree by chance."""
    return samples >= (FEWEST_FOR_INTERVAL if margin else FEWEST_FOR_VERDICT)


def weighted_sum(terms: Sequence[tuple[float, Mean]]) -> Mean:
    """Of independent means, each after its weight. Their degrees of freedom add up."""
    errors = [weight * each.stderr for weight, each in terms if each.stderr is not None]
    return Mean(
        sum(weight * each.mean for weight, each in terms),
        math.hypot(*errors) if len(errors) == len(terms) else None,
        sum(each.samples - 1 for _, each in terms) + 1,
    )


def average(means: Sequence[Mean | None]) -> Mean | None:
    """The plain mean of independent means, as the platform averages its families. None if one is missing."""
    if not means or None in means:
        return None
    total, stderr, samples = weighted_sum([(1, each) for each in means if each])
    return Mean(total / len(means), stderr and stderr / len(means), samples)


def percentile_interval(parts: Iterable[tuple[float, Mean]]) -> tuple[float, float, float]:
    """A weighted mean of means `with_prior`, and the ends of its interval, all from 0 to 1."""
    whole = weighted_sum(list(parts))
    low, high = whole.raw_interval or (0.0, 1.0)
    return whole.mean, max(low, 0.0), min(high, 1.0)


@dataclass(slots=True)
class RunningMean:
    samples: int = 0
    total: float = 0.0
    games: int = 0
    total_total: float = 0.0
    total_games: float = 0.0
    games_games: int = 0

    def add(self, total: float, games: int) -> None:
        """One sample's sum of scores, and their number."""
        self.samples += 1
        self.total += total
        self.games += games
        self.total_total += total * total
        self.total_games += total * games
        self.games_games += games * games

    def estimate(self) -> Mean | None:
        if not self.games:
            return None
        return Mean(self.total / self.games, _stderr(self.spread(), self.noise(), self.samples), self.samples)

    def spread(self) -> float:
        mean = self.total / self.games
        return (self.total_total - 2 * mean * self.total_games + mean * mean * self.games_games) / self.games**2

    def noise(self) -> float:
        return _DUST * self.total_total / self.games**2


@dataclass(slots=True)
class PairedMeans:
    """Two running means over the same samples, and how they move together."""

    first: RunningMean = field(default_factory=RunningMean)
    second: RunningMean = field(default_factory=RunningMean)
    total_total: float = 0.0
    total_games: float = 0.0
    games_total: float = 0.0
    games_games: int = 0

    def add(self, first: tuple[float, int], second: tuple[float, int]) -> None:
        """One sample: for each side, the sum of its scores and their number."""
        for mean, (total, games) in ((self.first, first), (self.second, second)):
            if games:
                mean.add(total, games)
        (first_total, first_games), (second_total, second_games) = first, second
        self.total_total += first_total * second_total
        self.total_games += first_total * second_games
        self.games_total += first_games * second_total
        self.games_games += first_games * second_games

    def difference(self) -> Mean | None:
        return self.difference_of(self.first, self.second)

    def difference_of(self, first: RunningMean, second: RunningMean) -> Mean | None:
        """Of two means that share these samples, and may each have others too."""
        if not first.games or not second.games:
            return None
        one, two = first.total / first.games, second.total / second.games
        shared = self.total_total - two * self.total_games - one * self.games_total + one * two * self.games_games
        spread = first.spread() + second.spread() - 2 * shared / (first.games * second.games)
        samples = min(first.samples, second.samples)
        return Mean(one - two, _stderr(spread, first.noise() + second.noise(), samples), samples)


class RunningMoments:
    """Running sums of vectors and of their products."""

    def __init__(self, width: int) -> None:
        self._count, self._sums, self._products = 0, [0.0] * width, [[0.0] * width for _ in range(width)]

    def add(self, vector: Sequence[float]) -> None:
        self._count += 1
        for at, value in enumerate(vector):
            self._sums[at] += value
            self._products[at] = [total + value * each for total, each in zip(self._products[at], vector, strict=True)]

    def mean(self, at: int) -> float:
        return self._sums[at] / self._count

    def variance_of_mean(self, weights: Mapping[int, float]) -> float:
        """Of a weighted sum of the vector's entries, which are about 1 in size. `weights` is keyed by their places."""
        mean = sum(weight * self.mean(at) for at, weight in weights.items())
        square = sum(weights[one] * weights[two] * self._products[one][two] for one in weights for two in weights)
        spread = square / self._count - mean**2
        return spread / (self._count - 1) if spread > _DUST else 0.0


def share_interval(share: Mean, *, only_0_or_1: bool) -> tuple[float, float] | None:
    """Wilson's 95% interval for the mean of scores from 0 to 1, which leans away from the nearer end.

    The scores count as the number of independent 0s and 1s that would give the same error. Among scores in between, a
    few far ones can decide the mean and not have shown yet, so half a 0 and half a 1 are added.
    """
    mean, samples, variance = share.mean, share.samples, (share.stderr or 0) ** 2
    if only_0_or_1:
        z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    elif share.margin and 0 < mean < 1:
        z = t_quantile((1 + CONFIDENCE) / 2, samples - 1)
        squares = samples * ((samples - 1) * variance + mean**2) + 0.5
        mean, samples = (samples * mean + 0.5) / (samples + 1), samples + 1
        variance = (squares / samples - mean**2) / (samples - 1)
    else:
        return share.interval
    spread = mean * (1 - mean)
    count = max(spread / variance, samples) if variance else samples
    centre, margin = count * mean + z * z / 2, z * math.sqrt(count * spread + z * z / 4)
    return min((centre - margin) / (count + z * z), share.mean), max((centre + margin) / (count + z * z), share.mean)


def share_change_interval(changes: RunningMean) -> tuple[float, float] | None:
    """The 95% interval for the mean of paired changes in a score that is 0 or 1.

    A rare change may not have shown yet, so one in each direction is added, after Bonett and Price.
    """
    padded = replace(changes)
    padded.add(1, 1)
    padded.add(-1, 1)
    estimate, mean = padded.estimate(), changes.total / changes.games
    if changes.samples < FEWEST_FOR_INTERVAL or not estimate or not (interval := estimate.interval):
        return None
    return max(min(interval[0], mean), -1), min(max(interval[1], mean), 1)


@lru_cache(maxsize=1024)
def t_quantile(probability: float, freedom: int) -> float:
    """Student's t for a probability above one half, by Newton's method, which climbs to it from the normal one."""
    peak = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi * freedom)
    t, step = NormalDist().inv_cdf(probability), math.inf
    while step > 1e-8 * t:
        density = peak * math.exp(-(freedom + 1) / 2 * math.log1p(t * t / freedom))
        # The tail is an incomplete beta function. Of its two series, the one in x <= 1/2 converges fast.
        x, top = t * t / (freedom + t * t), (freedom + 1) / 2
        if x <= 0.5:
            tail = 0.5 - t * density * _hypergeometric(top, 1.5, x)
        else:
            tail = t * density / freedom * _hypergeometric(top, freedom / 2 + 1, 1 - x)
        step = (tail - (1 - probability)) / density
        t += step
    return t


def _hypergeometric(top: float, bottom: float, x: float) -> float:
    """2F1(top, 1; bottom; x)."""
    total, term, at = 0.0, 1.0, 0
    while total + term > total:
        total += term
        term *= x * (top + at) / (bottom + at)
        at += 1
    return total


def _stderr(spread: float, noise: float, samples: int) -> float | None:
    if samples < 2:
        return None
    return math.sqrt(spread * samples / (samples - 1)) if spread > noise else 0.0
