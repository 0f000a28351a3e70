"""Adjusted ratings from a stream of results.

A regression predicts each policy's score from a deal's features. The adjusted score is the mean error of that
prediction on the deals that were played, plus its mean on many fresh deals. No deal helps to predict itself, so the sum
has the same expectation as the plain mean, however poor the prediction is.
"""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import count, islice

from glee_mcp.arena.house import FIELDS, Field
from glee_mcp.games import FAMILIES, Player
from glee_mcp.statistics import FEWEST_FOR_INTERVAL, Mean, RunningMoments
from graph_agent.analysis.adjustment.references import reference_percentiles
from graph_agent.analysis.adjustment.regression import Features, LinearModel, RidgeFit, Vector
from graph_agent.analysis.summary import add_adjusted
from graph_agent.analysis.types import EvalSummary
from graph_agent.evaluation.draws import Draw, draw_game
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw
from graph_agent.plumbing.progress import Progress

FITTED_DEALS = 200
"""The regression is fitted to a family's first deals, and predicts the later ones as they come."""
FRESH_DEALS, MOST_FRESH, FEWEST_FRESH = 16_000, 16, 2
"""The fresh deals that a family gets, as long as they come to between these numbers for each deal that is played."""
SEAT_SCALE, LABEL_SCALE = 0.07, 0.03
"""Small, since the references already tell most of what the labels do. Their percentiles together have the scale 1."""


def obstacle(games: int, round_robin: bool, has_rival: bool, imported: bool = False) -> str | None:
    """Why such a run's ratings cannot be adjusted, or None if they can."""
    if imported:
        return "imported games have no deals that could be played again"
    if round_robin or has_rival:
        option = "--round-robin" if round_robin else "--opponent"
        return f"only the field's opponents play a deal again for free, and {option} seats a policy"
    return f"it takes --games {FEWEST_FOR_INTERVAL} or more" if games < FEWEST_FOR_INTERVAL else None


def adjust_summary(
    summary: EvalSummary, plan: Plan, results: Iterable[PlayedDraw], progress: Progress, *parts: EvalSummary
) -> None:
    """Give a summary its `adjusted` figures, and any `parts` that have only its first policies.

    `results` are those that it sums up, in the plan's order.
    """
    adjusters = {family: FamilyAdjuster(plan, family) for family in plan.families}
    deals = sum(figures["deals"] for figures in summary["policies"][0]["families"].values())
    progress.begin("Free deals for adjusting", deals * (1 + _fresh_for_each(plan)))
    for result in results:
        adjusters[result.draw.family].add(result)
        progress.advance()
        progress.show_status()
    for adjuster in adjusters.values():
        adjuster.finish(progress)
    for each in (summary, *parts):
        add_adjusted(each, lambda family, policy: adjusters[family].estimate(policy))
    if few := [family for family, adjuster in adjusters.items() if not all(map(adjuster.estimate, plan.tested))]:
        progress.say(f"Too few rated games to adjust every rating in {' and '.join(few)}.")


def deal_features(draw: Draw, field: Field) -> Features:
    """What is known of a deal for free: the references' percentiles on it, its situation and its opponent's type."""
    scenario, percentiles = draw.scenario, reference_percentiles(draw, field)
    root, family = math.sqrt(len(percentiles)), FAMILIES[scenario.family]
    labels = family.labels(scenario.config) | family.own_labels(scenario.config, scenario.player)
    return {
        **{key: (percentile - 0.5) / root for key, percentile in percentiles.items()},
        **dict.fromkeys([*labels.items(), ("opponent", field.opponent_in(scenario).name)], LABEL_SCALE),
        scenario.player: SEAT_SCALE,
    }


class FamilyAdjuster:
    """One family's adjusted scores. `add` its results in the plan's order, `finish`, and then ask for `estimate`s.

    Void games make a score a ratio, so each policy has two targets: the sum of its percentiles, and their number.
    """

    def __init__(self, plan: Plan, family: str) -> None:
        self._plan, self._family, self._field = plan, family, FIELDS[plan.field]
        self._width, self._fresh_for_each = 2 * len(plan.tested), _fresh_for_each(plan)
        self._first: list[tuple[Player, Features, Vector]] = []
        self._fitted: tuple[RidgeFit, LinearModel] | None = None
        self._seats: Counter[Player] = Counter()
        self._rated: Counter[int] = Counter()
        """By policy, the deals in which it has a rated game."""
        self._errors, self._fresh = RunningMoments(self._width), RunningMoments(self._width)

    def add(self, result: PlayedDraw) -> None:
        targets = [0.0] * self._width
        for row in result.scores:
            if row.percentile is not None:
                targets[2 * row.policy] += row.percentile
                targets[2 * row.policy + 1] += 1
        self._rated.update(policy for policy, games in enumerate(targets[1::2]) if games)
        self._seats[result.draw.scenario.player] += 1
        features = deal_features(result.draw, self._field)
        if len(self._first) < FITTED_DEALS:
            self._first.append((result.draw.scenario.player, features, targets))
        else:
            self._add_error(targets, self._fit()[1].predict(features))

    def finish(self, progress: Progress) -> None:
        """Play the fresh deals: seat by seat, and each with the mean of the fits that predicted that seat's deals."""
        plan, numbers = self._plan, count(-1, -1)  # no run is dealt a negative number
        for seat, deals in self._seats.items():
            left_out = [at for at, (player, _, _) in enumerate(self._first) if player == seat]
            model = self._fit()[0].model(left_out, deals - len(left_out))
            for number in islice(numbers, deals * self._fresh_for_each):
                draw = draw_game(plan.seed, self._family, number, plan.settings, [seat], plan.opponent_kind)
                self._fresh.add(self._trusted(model.predict(deal_features(draw, self._field))))
                progress.advance()
                progress.show_status()

    def estimate(self, policy: int) -> Mean | None:
        """A policy's adjusted mean percentile. None with too few rated games."""
        if (deals := self._rated[policy]) < FEWEST_FOR_INTERVAL:
            return None
        total, games = (self._errors.mean(at) + self._fresh.mean(at) for at in (2 * policy, 2 * policy + 1))
        if games <= 0:
            return None
        gradient = {2 * policy: 1 / games, 2 * policy + 1: -total / games**2}
        variance = self._errors.variance_of_mean(gradient) + self._fresh.variance_of_mean(gradient)
        return Mean(total / games, math.sqrt(variance), deals)

    def _fit(self) -> tuple[RidgeFit, LinearModel]:
        if self._fitted is None:
            _, features, targets = zip(*self._first, strict=True)
            fit = RidgeFit(features, targets)
            for own, predicted in zip(targets, fit.left_out, strict=True):
                self._add_error(own, predicted)
            self._fitted = fit, fit.model()
        return self._fitted

    def _add_error(self, targets: Vector, predicted: Vector) -> None:
        self._errors.add([target - guess for target, guess in zip(targets, self._trusted(predicted), strict=True)])

    def _trusted(self, predicted: Vector) -> list[float]:
        """The fresh deals are a sample too. This part of a prediction gives the least variance."""
        return [value * self._fresh_for_each / (self._fresh_for_each + 1) for value in predicted]


def _fresh_for_each(plan: Plan) -> int:
    return min(max(FRESH_DEALS // plan.games, FEWEST_FRESH), MOST_FRESH)
