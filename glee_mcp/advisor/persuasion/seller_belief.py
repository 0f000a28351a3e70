"""What the seller is like, and what its words mean: a buyer's belief, from every message, bought or not.

A seller pitches every good unit and some of the bad ones, and warns of the rest. Which wordings are pitches is part of
what is unknown, so each way to sort them is weighed together with each type of seller. That is how a run of praise
exposes a liar for free, and how a code or a polite warning is learnt.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from glee_mcp.advisor.curves import fitted
from glee_mcp.advisor.persuasion.seller_messages import MessageReading, MessageStance, read_message
from glee_mcp.games import Json


class SellerType(NamedTuple):
    """One way in which a seller may lie."""

    lies: float
    """How often it pitches a bad unit."""
    turns: float = 1.0
    """The part of the game after which it pitches everything."""
    pitches: float = 0.997
    """How often it pitches a good unit."""

    def lie_rate(self, progress: float) -> float:
        return self.lies if progress <= self.turns else SELLER_TYPES[STEADY_TYPES - 1].lies


SELLER_TYPES = (
    *(SellerType(lies) for lies in (0.01, 0.125, 0.3, 0.5, 0.75, 0.995)),
    *(SellerType(0.01, turns) for turns in (0.5, 0.65, 0.8, 0.9)),
    SellerType(0.5, pitches=0.5),
)
STEADY_TYPES = 6
"""How many of `SELLER_TYPES` never change. After them come those that turn late, and one that talks at random."""
PITCH_PRIOR: dict[MessageStance, float] = {"yes": 0.94, "unclear": 0.5, "no": 0.015}
"""The chance that a wording is a pitch, by its first reading."""
IN_CODE = 0.04
"""The chance that a seller's words do not mean what they say at all."""
BY_CONTRAST = 0.3
"""How far an unclear wording's prior moves away from a seller's clear ones: faint praise is a warning."""
HIDDEN_CHANCES = (0.2, 1 / 3, 0.5, 0.65, 0.8)
"""What `p` could be where the buyer is not told."""
OWN_RECORDS = 5
"""How many wordings keep a record of their own. Rarer ones are pooled by their first reading."""


class SellerBelief(NamedTuple):
    """What the buyer believes about the seller, the present message and the present unit."""

    good: float
    """The chance that the present unit is good."""
    pitch: float
    """The chance that the present message is a pitch."""
    lies: float
    """How often the seller is expected to pitch a bad unit now."""
    p: float
    warnings: Sequence[bool]
    """For each past round, whether its message was most likely a warning."""


def infer_seller(view: Json, setting: str) -> SellerBelief:
    history, total = view["history"], view["total_rounds"]
    readings = [read_message(str(row["seller_message"] or "")) for row in (*history, view)]
    groups, priors = _groups(readings)
    chances = (view["p"],) if "p" in view else HIDDEN_CHANCES
    shares = fitted("persuasion")["habits"][f"{view['seller_message_type']}|{setting}"]
    outcomes = [row["quality"] if row["bought"] else None for row in history] + [None]
    sellers = [(p, habit, math.log(share)) for p in chances for habit, share in zip(SELLER_TYPES, shares, strict=True)]

    # For each group of wordings and each seller, the log-likelihood of its rounds as warnings, and as pitches.
    logs = [([0.0] * len(sellers), [0.0] * len(sellers)) for _ in priors]
    rounds = Counter(zip(groups, outcomes, (_era(row["round"] / total) for row in (*history, view)), strict=True))
    for (group, seen, era), count in rounds.items():
        for sums, each in zip(logs[group], _log_chances(chances, seen, era), strict=True):
            sums[:] = [before + count * more for before, more in zip(sums, each, strict=True)]

    sizes, spread = Counter(groups), max(len(set(readings[:-1])) / 2, 1)
    weighed = []
    for sorting in product((0, 1), repeat=len(priors)):
        pitched = sum(sizes[group] for group, pitch in enumerate(sorting) if pitch)
        # A seller has few wordings for each meaning, so a sorting that explains which one it chose gains by that.
        base = -math.lgamma(spread + pitched) - math.lgamma(spread + len(groups) - pitched)
        as_read = math.prod(prior if pitch else 1 - prior for prior, pitch in zip(priors, sorting, strict=True))
        base += math.log((1 - IN_CODE) * as_read + IN_CODE / 2 ** len(priors))
        columns = zip(*(logs[group][pitch] for group, pitch in enumerate(sorting)), strict=True)
        weighed.append((sorting, [base + seller[2] + sum(each) for seller, each in zip(sellers, columns, strict=True)]))

    best, peak = max(((sorting, max(scores)) for sorting, scores in weighed), key=lambda pair: pair[1])
    mass = good = pitch = lies = mean_p = 0.0
    for sorting, scores in weighed:
        for (p, habit, _), score in zip(sellers, scores, strict=True):
            if score > peak - 12:
                weight, rate, said = math.exp(score - peak), habit.lie_rate(view["round"] / total), sorting[groups[-1]]
                high, low = (habit.pitches, rate) if said else (1 - habit.pitches, 1 - rate)
                mass += weight
                good += weight * p * high / (p * high + (1 - p) * low)
                pitch += weight * said
                lies += weight * rate
                mean_p += weight * p
    warnings = [not best[group] for group in groups[:-1]]
    return SellerBelief(good / mass, pitch / mass, lies / mass, mean_p / mass, warnings)


def _era(progress: float) -> float:
    """The end of the stretch of the game, around `progress`, in which no type changes."""
    return next((habit.turns for habit in SELLER_TYPES[STEADY_TYPES:] if progress <= habit.turns), 1.0)


@lru_cache(maxsize=512)
def _log_chances(chances: Sequence[float], seen: str | None, progress: float) -> tuple[list[float], list[float]]:
    """For each seller, the log of the chance of a round's quality, if seen, with a warning, and with a pitch."""
    warned, pitched = [], []
    for p, habit in product(chances, SELLER_TYPES):
        high, low, rate = p * (seen != "low"), (1 - p) * (seen != "high"), habit.lie_rate(progress)
        warned.append(math.log(high * (1 - habit.pitches) + low * (1 - rate) + 1e-12))
        pitched.append(math.log(high * habit.pitches + low * rate + 1e-12))
    return warned, pitched


def _groups(readings: Sequence[MessageReading]) -> tuple[list[int], list[float]]:
    """The group of each message, and each group's prior chance of being a pitch."""
    counts = Counter(readings)
    own = set(counts)
    if len(counts) > OWN_RECORDS:
        own = {reading for reading, count in counts.most_common(OWN_RECORDS - 2) if count > 1}
    keys = [reading if reading in own else reading._replace(wording="\0") for reading in readings]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    stances = {reading.stance for reading in counts}
    contrast = BY_CONTRAST * (("no" in stances) - ("yes" in stances))
    priors = [PITCH_PRIOR[key.stance] + (contrast if key.stance == "unclear" else 0) for key in numbers]
    return [numbers[key] for key in keys], priors
