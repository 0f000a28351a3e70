"""What the warmth of a pitch tells, beside the same seller's other pitches.

Some sellers never warn, and are only warmer about good units than about bad ones. How closely a seller's warmth follows
quality is learnt from the units bought, and from the others too: such a seller's pitches fall into two heaps.
Coded sellers have few wordings, so this earns nothing against them. Against such a seller it earns over 2,000 points.
"""

import math
from collections.abc import Sequence
from statistics import fmean

from glee_mcp.advisor.persuasion.seller_messages import MessageReading

LINKS = {0.6: 0.3, 0.85: 0.35, 0.96: 0.27, -0.8: 0.08}
"""The correlations of warmth with quality that a seller may have if it has any, each with its prior chance."""
LINKED = 0.4
"""The chance that there is one, for a seller who never repeats itself. One with a few stock lines seldom has."""
NOISE = 0.25
"""Differences in warmth of about this size are the reader's own errors."""
SLIPS = 0.04
"""The part of the pitches whose warmth tells nothing, even from a seller whose warmth does."""


def chance_by_warmth(pitches: Sequence[tuple[MessageReading, str | None]], good: float) -> float:
    """The chance that the last pitch is of a good unit, if `good` of all are. Each comes with its quality, if seen."""
    warmths = [reading.warmth for reading, _ in pitches]
    mean, count = fmean(warmths), len(pitches)
    variance = fmean([(warmth - mean) ** 2 for warmth in warmths])
    if not 0.01 < good < 0.99 or variance < 1e-6:
        return good
    # This sample has its own share of good units, which the known ones and the prior tell together.
    share = (good + sum(good if seen is None else seen == "high" for _, seen in pitches)) / (count + 1)
    fresh = (len({reading.wording for reading, _ in pitches}) - 1) / (count - 1)
    linked = LINKED * fresh**4 * (1 - 1 / count) * variance / (variance + NOISE**2)
    scores = [(warmth - mean) / math.sqrt(variance) for warmth in warmths]
    weighed = [(math.log(1 - linked), good)]
    for link, prior in LINKS.items() if linked else ():
        log, chance = math.log(linked * prior), good
        for score, (_, seen) in zip(scores, pitches, strict=True):
            high = good * _density_ratio(score, link * math.sqrt((1 - share) / share), link, variance, count)
            low = (1 - good) * _density_ratio(score, -link * math.sqrt(share / (1 - share)), link, variance, count)
            log += math.log(high + low if seen is None else high / good if seen == "high" else low / (1 - good))
            chance = high / (high + low)
        weighed.append((log, chance))
    peak = max(log for log, _ in weighed)
    return fmean([chance for _, chance in weighed], [math.exp(log - peak) for log, _ in weighed])


def _density_ratio(score: float, centre: float, link: float, variance: float, count: int) -> float:
    """How much likelier a standard score is in the heap at `centre` than if warmth told nothing."""
    # Few pitches, or small differences, leave it unsure where the heap lies.
    width = 1 - link**2 * (1 - 1 / (count + 1)) * variance / (variance + NOISE**2 / 4)
    return SLIPS + (1 - SLIPS) * math.exp(min(score**2 - (score - centre) ** 2 / width, 20) / 2) / math.sqrt(width)
