"""Means, standard errors and intervals from running sums.

The scenario is the unit of chance. In a round robin it holds several of a policy's games, and void games make
their number vary, so a mean is a ratio of two sums, and its error comes from the delta method.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.95
FEWEST_SCENARIOS = 20
"""For a verdict, or an interval of no width. With fewer, most paired differences are 0, and it comes out too narrow."""
FEWEST_FOR_INTERVAL = 5
_DUST = 1e-12
"""The share of a sum of squares that is rounding error."""


class Estimate(NamedTuple):
    value: float
    stderr: float | None
    """None with fewer than two scenarios."""
    scenarios: int

    def margin(self, comparisons: int = 1) -> float | None:
        """Half of the 95% interval, widened (after Bonferroni) so that so many hold together."""
        if self.stderr is None:
            return None
        return self.stderr * t_quantile(1 - (1 - CONFIDENCE) / 2 / comparisons, self.scenarios - 1)

    def interval(self) -> tuple[float, float] | None:
        """The 95% interval, unless the scenarios are too few to show their spread."""
        margin = self.margin()
        if margin is None or not shows_spread(self.scenarios, margin):
            return None
        return self.value - margin, self.value + margin


@dataclass(slots=True)
class RunningMean:
    scenarios: int = 0
    total: float = 0.0
    games: int = 0
    total_total: float = 0.0
    total_games: float = 0.0
    games_games: int = 0

    def add(self, total: float, games: int) -> None:
        """One scenario's sum of scores, and their number."""
        self.scenarios += 1
        self.total += total
        self.games += games
        self.total_total += total * total
        self.total_games += total * games
        self.games_games += games * games

    def estimate(self) -> Estimate | None:
        if not self.games:
            return None
        return Estimate(self.total / self.games, _stderr(self.spread(), self.noise(), self.scenarios), self.scenarios)

    def spread(self) -> float:
        mean = self.total / self.games
        return (self.total_total - 2 * mean * self.total_games + mean * mean * self.games_games) / self.games**2

    def noise(self) -> float:
        return _DUST * self.total_total / self.games**2


@dataclass(slots=True)
class CovarianceSums:
    """How two means move together over the scenarios that they share."""

    total_total: float = 0.0
    total_games: float = 0.0
    games_total: float = 0.0
    games_games: int = 0

    def add(self, first_total: float, first_games: int, second_total: float, second_games: int) -> None:
        self.total_total += first_total * second_total
        self.total_games += first_total * second_games
        self.games_total += first_games * second_total
        self.games_games += first_games * second_games

    def difference(self, first: RunningMean, second: RunningMean) -> Estimate | None:
        if not first.games or not second.games:
            return None
        one, two = first.total / first.games, second.total / second.games
        shared = self.total_total - two * self.total_games - one * self.games_total + one * two * self.games_games
        spread = first.spread() + second.spread() - 2 * shared / (first.games * second.games)
        scenarios = min(first.scenarios, second.scenarios)
        return Estimate(one - two, _stderr(spread, first.noise() + second.noise(), scenarios), scenarios)


def shows_spread(scenarios: int, margin: float) -> bool:
    """Whether a margin deserves to be shown. A few scenarios can agree by chance."""
    return scenarios >= (FEWEST_FOR_INTERVAL if margin else FEWEST_SCENARIOS)


def share_interval(share: Estimate, *, only_0_or_1: bool) -> tuple[float, float] | None:
    """Wilson's 95% interval for the mean of scores from 0 to 1, which leans away from the nearer end.

    The scores count as the number of independent 0s and 1s that would give the same error.
    """
    if only_0_or_1:
        z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    elif share.stderr and share.interval() and 0 < share.value < 1:
        z = t_quantile((1 + CONFIDENCE) / 2, share.scenarios - 1)
    else:
        return share.interval()
    spread = share.value * (1 - share.value)
    count = max(spread / share.stderr**2, share.scenarios) if share.stderr else share.scenarios
    centre, margin = count * share.value + z * z / 2, z * math.sqrt(count * spread + z * z / 4)
    return (centre - margin) / (count + z * z), (centre + margin) / (count + z * z)


def share_change_interval(changes: RunningMean) -> tuple[float, float] | None:
    """The 95% interval for the mean of paired changes in a score that is 0 or 1.

    A rare change may not have shown yet, so one in each direction is added, after Bonett and Price.
    """
    padded = replace(changes)
    padded.add(1, 1)
    padded.add(-1, 1)
    estimate, mean = padded.estimate(), changes.total / changes.games
    if changes.scenarios < FEWEST_FOR_INTERVAL or not estimate or not (interval := estimate.interval()):
        return None
    return max(min(interval[0], mean), -1), min(max(interval[1], mean), 1)


def average(estimates: list[Estimate | None]) -> Estimate | None:
    """The plain mean of independent estimates, as the platform averages its families."""
    known = [estimate for estimate in estimates if estimate]
    if not known or len(known) < len(estimates):
        return None
    errors = [estimate.stderr for estimate in known if estimate.stderr is not None]
    stderr = math.hypot(*errors) / len(known) if len(errors) == len(known) else None
    scenarios = sum(estimate.scenarios - 1 for estimate in known) + 1
    return Estimate(sum(estimate.value for estimate in known) / len(known), stderr, scenarios)


@lru_cache(maxsize=1024)
def t_quantile(probability: float, freedom: int) -> float:
    """Student's t: exact for 1 and 2 degrees of freedom, and beyond by Abramowitz and Stegun's series 26.7.5."""
    if freedom == 1:
        return math.tan(math.pi * (probability - 0.5))
    if freedom == 2:
        return (2 * probability - 1) / math.sqrt(2 * probability * (1 - probability))
    z = NormalDist().inv_cdf(probability)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / float(freedom) ** power for power, term in enumerate(terms))


def _stderr(spread: float, noise: float, scenarios: int) -> float | None:
    if scenarios < 2:
        return None
    return math.sqrt(spread * scenarios / (scenarios - 1)) if spread > noise else 0.0
