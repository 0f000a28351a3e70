"""`--until-clear`: which draws are worth paying for, and when their games have settled the verdict.

A draw is played with a chance that grows with how much play matters in it, and counts by the inverse of that chance.
The stopping rule is Wang and Tsiatis's group-sequential test, with Pampallona and Tsiatis's bound for giving up.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist, pstdev

from glee_mcp.arena.house import FIELDS, game_rating
from glee_mcp.games import FAMILIES
from glee_mcp.statistics import FEWEST_FOR_VERDICT, Mean, RunningMean, average, t_quantile
from graph_agent.analysis.adjustment.references import reference_percentiles
from graph_agent.analysis.summary import summarise
from graph_agent.analysis.tally import Tally
from graph_agent.analysis.types import EvalSummary
from graph_agent.evaluation.draws import Draw
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw
from graph_agent.models.usage import Usage

LEAST_SPREAD = 1000
"""Rating points that every draw is taken to be able to differ by. With 400, rare forfeits drew 6% false wins."""
BOUND, MOST_INFORMATION = 2.27, 1.32
"""With these, 2.5% of runs name each of two equal policies, and the power is that of a fixed run of `--games`."""
CANDIDATES = 4
"""Draws to choose among, for each of `--games`. The last one ends the run in any case."""


def chance_to_play(draw: Draw, plan: Plan) -> float:
    ratings = [game_rating(each) for each in reference_percentiles(draw, FIELDS[plan.field]).values()]
    spread = max(pstdev(ratings) if ratings else 0, LEAST_SPREAD)
    return min(1, spread / LEAST_SPREAD / math.sqrt(FAMILIES[draw.family].usual_moves(draw.scenario.config)))


def with_chosen_draws(plan: Plan) -> Plan:
    """The plan that plays only its most telling draws."""
    rng, chosen = random.Random(f"{plan.seed}/until clear"), []
    for position in range(len(plan.families) * CANDIDATES * max(plan.games, FEWEST_FOR_VERDICT)):
        if rng.random() < (chance := chance_to_play(plan.draw(position), plan)):
            chosen.append((position, round(1 / chance, 4)))
    return replace(plan, chosen=tuple(chosen))


class SequentialTest:
    """The first policy's rating less the second's, from the chosen draws in their order."""

    def __init__(self, families: int, games: int) -> None:
        self._means, self._squares = [RunningMean() for _ in range(families)], [0.0] * families
        self._games, self._seen, self._bound = games, 0, math.inf
        self.played, self.settled = 0, False
        self.estimate: Mean | None = None

    def add(self, candidate: int, weight: float, difference: float | None, *, is_last: bool = False) -> None:
        """Count the draw at place `candidate` among all, played or not. Its `difference` is None if a game was void."""
        families = len(self._means)
        for skipped in range(self._seen, candidate):
            self._means[skipped % families].add(0, 1)
        self._seen = candidate + 1
        if difference is not None:
            self._means[candidate % families].add(weight * difference, 1)
            self._squares[candidate % families] += weight * difference**2
            self.played += 1
        self.estimate = estimate = average([mean.estimate() for mean in self._means])
        self.settled = is_last
        if self.played < FEWEST_FOR_VERDICT or estimate is None or estimate.stderr is None:
            return
        part = 1.0 if is_last else min(self._information(estimate.stderr), 1.0)
        z = abs(estimate.mean) / estimate.stderr if estimate.stderr else 0.0
        chance = NormalDist().cdf(min(BOUND / part**0.25, 6))
        self._bound = t_quantile(chance, self.played - families)
        self.settled = z > self._bound or part == 1 or z * math.sqrt(part) < BOUND * (2 * part - 1)

    @property
    def margin(self) -> float | None:
        """Half of a 95% interval that holds wherever the run stops."""
        if self.estimate is None or self.estimate.stderr is None or self._bound == math.inf:
            return None
        return self._bound * self.estimate.stderr

    def _information(self, stderr: float) -> float:
        """How far the run is, from 0 to 1."""
        families = len(self._means)
        variance = sum(
            max(square / mean.games - (mean.total / mean.games) ** 2, 0)
            for square, mean in zip(self._squares, self._means, strict=True)
        )
        if not (stderr and variance):  # the two have played alike so far
            return self.played / (families * self._games)
        return variance / (self._games * families**2) / stderr**2 / MOST_INFORMATION


class VerdictTally(Tally):
    """Counts a run's draws until its verdict is settled, and none after that."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.test = SequentialTest(len(plan.families), plan.games)

    @property
    def is_settled(self) -> bool:
        return self.test.settled

    def add(self, result: PlayedDraw) -> None:
        if self.test.settled or result.position != self.next_position:
            return
        super().add(result)
        first, second = (score.percentile for score in result.scores if score.policy in self.plan.tested)
        difference = None if first is None or second is None else game_rating(first) - game_rating(second)
        self.test.add(*self.plan.chosen[result.position], difference, is_last=self.next_position == self.plan.draws)

    def summary(self, usage: Sequence[Usage], stopped: str | None) -> EvalSummary:
        """With the verdict and the faults, and no other figure: chosen games and the stop would bias them all."""
        counted, summary = summarise(self, usage, stopped), summarise(Tally(self.plan), usage, stopped)
        for policy, full in zip(summary["policies"], counted["policies"], strict=True):
            policy.update({"games": full["games"], "faults": full["faults"], "replies": full["replies"]})
            for name, figures in full["families"].items():
                policy["families"][name].update({"games": figures["games"], "forfeits": figures["forfeits"]})
        summary["until_clear"] = {"settled": self.test.settled, "games": self.plan.games_in(self.next_position)}
        [pair], estimate, margin = summary["comparisons"], self.test.estimate, self.test.margin
        pair.update({"paired": True, "deals": self.test.played, "families": {}})
        if estimate and estimate.stderr is not None and margin is not None:
            better = (pair["first"], pair["second"])[estimate.mean < 0] if abs(estimate.mean) > margin else None
            unclear = "no clear difference" if self.test.settled else "not settled yet"
            pair.update(
                {
                    "difference": round(estimate.mean, 1),
                    "stderr": round(estimate.stderr, 1),
                    "interval": [round(estimate.mean + side * margin, 1) for side in (-1, 1)],
                    "better": better,
                    "verdict": f"{better} is better" if better else unclear,
                    "judged": self.test.settled,
                }
            )
        return summary


def summary_from(tally: Tally, usage: Sequence[Usage], stopped: str | None) -> EvalSummary:
    """Of either kind of tally."""
    return tally.summary(usage, stopped) if isinstance(tally, VerdictTally) else summarise(tally, usage, stopped)
