"""Sort measured opponents into a few kinds, by k-means, and describe each by its means and spreads."""

import math
import random
from collections.abc import Iterable, Sequence
from statistics import fmean

from glee_mcp.advisor.haggling.belief import CUSHION
from glee_mcp.advisor.haggling.tables import LAST_OFFERS
from glee_mcp.games import Json
from scripts.fit_advisor.probing import OpponentTrace

DEMAND_WEIGHT = 1.5
"""Demands count for more than limits in the sorting, since only they can be seen in play."""
LEAST_SPREAD, LEAST_DRIFT, LEAST_WIDTH = 0.015, 0.02, 0.03
"""Floors under the spreads, as ratios: unseen opponents are never as alike as those of one cluster."""
DRIFT_SCALE = 0.6
"""The scale of Student's t with 3 degrees of freedom, by which the belief reads a drift, per standard deviation."""
SHRINKING = 0.5
"""How far a kind's chance of staying in the game is moved toward that of all."""
_LOGISTIC = math.sqrt(3) / math.pi
"""The scale of a logistic distribution with a standard deviation of 1."""


def describe(traces: Sequence[OpponentTrace], count: int, rng: random.Random, labels: Sequence[float] = ()) -> Json:
    """The table of one setting. With `labels`, each kind also gets the share of each hidden delta among its own."""
    offers = sorted({at for each in traces for at in each.demands}) or [1]
    answers = sorted({at for each in traces for at in each.limits}) or [1]
    kinds, count = [], min(count, len(traces) // 5 + 2)  # a small fit has too few traces for them all
    walls = [each for each in traces if each.is_wall]  # one kind, whatever each demands
    clusters = [walls, *_clusters([each for each in traces if not each.is_wall], count - 1, rng)]
    for members in (each for each in clusters if len(each) > 2):
        kind: Json = {"share": round(len(members) / len(traces), 3), **_describe_kind(members, offers, answers)}
        staying = zip(_staying(members, answers), _staying(traces, answers), strict=True)
        kind["staying"] = _rounded(max(own + SHRINKING * (usual - own), 0.01) for own, usual in staying)
        if labels:
            kind["deltas"] = _rounded(fmean(each.label == label for each in members) for label in labels)
        kinds.append(kind)
    return {
        "offer_rounds": offers,
        "answer_rounds": answers,
        "takes_last": _rounded(_takes_last(traces)),
        "kinds": sorted(kinds, key=lambda kind: -kind["share"]),
    }


def _takes_last(traces: Sequence[OpponentTrace]) -> list[float]:
    """Counted among those who had refused as much before, since the others are gone by then in real play."""
    lasts = [(each.takes_last, [math.inf, *each.limits.values()][-1]) for each in traces if each.takes_last]
    chances = [0.0]
    for index, left in enumerate(LAST_OFFERS):
        answers = [takes[index] for takes, limit in lasts if limit > left]
        chances.append(min(max(fmean(answers or [0]), chances[-1]), 0.99))
    return chances[1:]


def _staying(traces: Sequence[OpponentTrace], answers: Sequence[int]) -> list[float]:
    return [fmean((each.left_in or math.inf) > at for each in traces) for at in answers]


def _describe_kind(members: Sequence[OpponentTrace], offers: Sequence[int], answers: Sequence[int]) -> Json:
    demands: dict[int, float] = {}
    for at in offers:
        logs = [math.log(each.demands[at] + CUSHION) for each in members if at in each.demands]
        demands[at] = math.exp(fmean(logs)) if logs else [1.0, *demands.values()][-1]

    def level(each: OpponentTrace, at: int) -> float:
        """As `OpponentGuess.level`, from the last demand measured by round `at`."""
        seen = max((before for before in each.demands if before <= at), default=min(each.demands, default=None))
        return 1.0 if seen is None else (each.demands[seen] + CUSHION) / demands[seen]

    drifts: list[float] = []
    for at in offers:
        changes = [math.log(level(each, at) / level(each, 0)) for each in members if at in each.demands]
        drifts.append(DRIFT_SCALE * math.hypot(_rms(changes), LEAST_DRIFT) if len(changes) > 2 else [0.2, *drifts][-1])
    limits: list[float] = []
    widths: list[float] = []
    for at in answers:
        found = [(each.limits[at] + CUSHION, level(each, at + 1)) for each in members if at in each.limits]
        if len(found) < 3 and limits:
            limits.append(limits[-1])
            widths.append(widths[-1])
            continue
        limit = sum(least for least, _ in found) / sum(scale for _, scale in found) if found else CUSHION
        deviation = _rms([least - limit * scale for least, scale in found])
        limits.append(limit - CUSHION)
        widths.append(_LOGISTIC * math.hypot(deviation, LEAST_WIDTH * limit))
    return {
        "spread": round(math.hypot(_rms([math.log(level(each, 0)) for each in members]), LEAST_SPREAD), 3),
        "demands": _rounded(max(demand - CUSHION, 0) for demand in demands.values()),
        "drifts": _rounded(drifts),
        "limits": _rounded(limits),
        "widths": _rounded(widths),
    }


def _clusters(traces: Sequence[OpponentTrace], count: int, rng: random.Random) -> list[list[OpponentTrace]]:
    """A trace that ended early is compared on the rounds that it has."""
    points = [_coordinates(each) for each in traces]
    longest = max(map(len, points))
    whole = [point for point in points if len(point) == longest]
    centres, gaps = [rng.choice(whole)], [math.inf] * len(whole)
    while len(centres) < count:
        gaps = [min(gap, math.dist(point, centres[-1]) ** 2 + 1e-9) for gap, point in zip(gaps, whole, strict=True)]
        centres += rng.choices(whole, gaps)
    clusters: list[list[int]] = []
    for _ in range(12):
        clusters = [[] for _ in centres]
        for index, point in enumerate(points):
            distances = [math.dist(point, centre[: len(point)]) for centre in centres]
            clusters[distances.index(min(distances))].append(index)
        centres = [
            [
                fmean([points[each][at] for each in members if at < len(points[each])] or [old])
                for at, old in enumerate(centre)
            ]
            for members, centre in zip(clusters, centres, strict=True)
        ]
    return [[traces[index] for index in members] for members in clusters]


def _coordinates(trace: OpponentTrace) -> list[float]:
    """Its demands and limits in the order of the rounds. Later rounds count for less."""
    heights = {at: DEMAND_WEIGHT * math.sqrt(demand) for at, demand in trace.demands.items()}
    heights |= {at: math.sqrt(limit + CUSHION) for at, limit in trace.limits.items()}
    return [heights[at] / at**0.15 for at in sorted(heights)]


def _rms(errors: Sequence[float]) -> float:
    return math.sqrt(fmean(error**2 for error in errors)) if errors else 0.0


def _rounded(numbers: Iterable[float]) -> list[float]:
    return [round(number, 3) for number in numbers]
