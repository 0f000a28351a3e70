"""What the seller is like, and what its words mean: a buyer's belief, from every message, bought or not.

A seller pitches every good unit and some of the bad ones, and warns of the rest. Which wordings are pitches is part of
what is unknown, so each way to sort them is weighed together with each type of seller. That is how a run of praise
exposes a liar for free, and how a code or a polite warning is learnt. Among the pitches, warmth may tell more.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, product
from operator import add, itemgetter
from typing import NamedTuple

from glee_mcp.advisor.curves import fitted
from glee_mcp.advisor.persuasion.seller_messages import MessageReading, MessageStance, read_message
from glee_mcp.advisor.persuasion.warmth import chance_by_warmth
from glee_mcp.games.persuasion.state import PersuasionState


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
HIDDEN_CHANCES = (0.2, 1 / 3, 0.5, 0.65, 0.8)
"""What `p` could be where the buyer is not told."""
OWN_RECORDS = 5
"""How many wordings keep a record of their own. Rarer ones are pooled by their first reading."""
NEGLIGIBLE = 12
"""A hypothesis whose log-likelihood is this far below the best is skipped."""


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
    stance: MessageStance
    """The first reading of the present message."""


def infer_seller(view: PersuasionState, setting: str) -> SellerBelief:
    history, total = view["history"], view["total_rounds"]
    readings = [read_message(str(row["seller_message"] or "")) for row in (*history, view)]
    chances = (view["p"],) if "p" in view else HIDDEN_CHANCES
    groups, priors = _groups(readings)
    shares = fitted("persuasion")["habits"][f"{view['seller_message_type']}|{setting}"]
    outcomes = [row["quality"] if row["bought"] else None for row in history] + [None]
    sellers = [(p, habit, math.log(share)) for p in chances for habit, share in zip(SELLER_TYPES, shares, strict=True)]

    # For each group of wordings and each seller, the log of the chance of its rounds as warnings, and as pitches.
    logs = [([math.log(1 - prior)] * len(sellers), [math.log(prior)] * len(sellers)) for prior in priors]
    rounds = Counter(zip(groups, outcomes, (_era(row["round"] / total) for row in (*history, view)), strict=True))
    for (group, seen, era), count in rounds.items():
        for sums, each in zip(logs[group], _log_chances(chances, seen, era), strict=True):
            sums[:] = [before + count * more for before, more in zip(sums, each, strict=True)]

    sizes, spread = [groups.count(group) for group in range(len(priors))], max(len(set(groups[:-1])) / 2, 1)
    likelihoods = [[share for _, _, share in sellers]]
    for both in logs:
        likelihoods = [list(map(add, so_far, each)) for so_far in likelihoods for each in both]
    weighed = []
    for sorting, by_seller in zip(product((0, 1), repeat=len(priors)), likelihoods, strict=True):
        pitched = sum(compress(sizes, sorting))
        # A seller has few wordings for each meaning, so a sorting that explains which one it chose gains by that.
        base = -math.lgamma(spread + pitched) - math.lgamma(spread + len(groups) - pitched)
        weighed.append((base + max(by_seller), base, sorting, by_seller))

    peak, _, best, _ = max(weighed, key=itemgetter(0))
    mass = pitch = good_if_pitch = good_if_warning = lies = mean_p = 0.0
    rates = [habit.lie_rate(view["round"] / total) for _, habit, _ in sellers]
    for _, base, sorting, scores in (each for each in weighed if each[0] > peak - NEGLIGIBLE):
        for (p, habit, _), rate, score in zip(sellers, rates, scores, strict=True):
            if base + score > peak - NEGLIGIBLE:
                weight = math.exp(base + score - peak)
                if sorting[groups[-1]]:
                    pitch += weight
                    good_if_pitch += weight * p * habit.pitches / (p * habit.pitches + (1 - p) * rate)
                else:
                    high = p * (1 - habit.pitches)
                    good_if_warning += weight * high / (high + (1 - p) * (1 - rate))
                mass += weight
                lies += weight * rate
                mean_p += weight * p
    warnings = [not best[group] for group in groups[:-1]]
    if pitch and best[groups[-1]]:
        pitches = [
            (reading, seen) for reading, seen, group in zip(readings, outcomes, groups, strict=True) if best[group]
        ]
        good_if_pitch = pitch * chance_by_warmth(pitches, good_if_pitch / pitch)
    good = (good_if_pitch + good_if_warning) / mass
    return SellerBelief(good, pitch / mass, lies / mass, mean_p / mass, warnings, readings[-1].stance)


@lru_cache(maxsize=512)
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
    keys = [(reading.stance, reading.wording) for reading in readings]
    counts = Counter(keys)
    if len(counts) > OWN_RECORDS:
        own = {key for key, count in counts.most_common(OWN_RECORDS - 2) if count > 1}
        keys = [key if key in own else (key[0], "\0") for key in keys]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return [numbers[key] for key in keys], [PITCH_PRIOR[stance] for stance, _ in numbers]
