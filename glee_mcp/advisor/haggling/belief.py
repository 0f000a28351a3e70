"""What the opponent is like: a weight on each hidden value and temper, from its offers and its refusals."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from glee_mcp.advisor.curves import fitted, interpolate
from glee_mcp.advisor.haggling.clock import RoundClock

CRUMBS = (0, 0.002, 0.008, 0.02, 0.05, 0.1, 0.2, 0.35, 0.6)
"""What an offer leaves the opponent, where the chance that it takes a last offer is stored."""
TIE = 0.0004
"""Shares of the pie that are closer than this rank alike. The quantiles are stored to three decimals."""
CUSHION = 0.05
"""Added to a demand before demands are compared as ratios, so that tiny ones do not differ hugely."""
COUPLING = 0.8
"""The power with which a limit follows a demand that is higher than the temper's. Live logs give 0.6, bots 1."""
MONEY_WEIGHT = 0.1
"""The weight of plain money beside the fitted rank: more stays better where the fitted fields had no one to pass."""
SURPRISE = 0.02
"""The least likelihood of a refusal, or of an offer at a loss: no one move rules a temper out."""
FIRMEST = 2.5
"""The most widths by which refusals put a limit above its temper's, before the widths themselves are doubted."""
NEGLIGIBLE = 0.008
"""A guess with less of the belief than this is not planned for."""

_BY_ANSWER = ("limits", "widths", "staying")

Moves = Sequence[tuple[int, float]]
"""Offers, each as its round and our gain."""


class RoundProfile(NamedTuple):
    """A temper in one round."""

    demand: float
    drift: float
    """The standard deviation of the log of its demand, given its first."""
    limit: float
    """The least that it accepts, at the median."""
    width: float
    """The scale of the logistic distribution of that limit."""
    staying: float
    """The chance that it has not ended the game of its own accord by now."""


class FittedOpponents:
    """The kinds of opponent in one setting, as the fit found them."""

    def __init__(self, family: str, setting: str) -> None:
        self.table = fitted(family)["tempers"][setting]
        self.kinds = self.table["kinds"]
        self._profiles: dict[float, list[RoundProfile]] = {}

    def at(self, round_number: float) -> list[RoundProfile]:
        if round_number not in self._profiles:
            offers, answers = self.table["offer_rounds"], self.table["answer_rounds"]
            columns = [(offers, "demands"), (offers, "drifts")] + [(answers, name) for name in _BY_ANSWER]
            self._profiles[round_number] = [
                RoundProfile(*(interpolate(knots, kind[name], round_number) for knots, name in columns))
                for kind in self.kinds
            ]
        return self._profiles[round_number]

    def takes_last(self, left: float) -> float:
        """The chance that it takes an offer that leaves it `left`, when the other choice is no deal."""
        return interpolate(CRUMBS, self.table["takes_last"], left) if left > 0 else 0.0


fitted_opponents = cache(FittedOpponents)


class RankCurve:
    """How much higher than no deal a share of the pie ranks, from the quantiles of what the fitted fields got."""

    def __init__(self, family: str, setting: str) -> None:
        quantiles = fitted(family)["ranks"][setting]
        ranks, below = {0.0: quantiles.count(0) / 2, 1.0: len(quantiles)}, 0
        for share, count in Counter(quantiles).items():
            if count == 1:
                ranks[share] = below + 0.5
            else:  # a crowd, which it pays to step just past
                ranks |= {share - TIE: below, share + TIE: below + count}
            below += count
        self.shares = sorted(share for share in ranks if 0 <= share <= 1)
        self.worths = [
            (1 - MONEY_WEIGHT) * (ranks[share] - ranks[0]) / len(quantiles) + MONEY_WEIGHT * share
            for share in self.shares
        ]


rank_curve = cache(RankCurve)


class HiddenValueCase(NamedTuple):
    """One thing that the opponent's hidden value could be. A payoff is ranked within its own world."""

    prior: float
    pie: float
    """What there is to share; 0 or less if no deal can pay both."""
    opponents: FittedOpponents
    ranks: RankCurve

    def worth(self, gain: float) -> float:
        if gain <= 0:
            return 0.0
        return interpolate(self.ranks.shares, self.ranks.worths, gain / self.pie if gain < self.pie else 1.0)


@dataclass(slots=True)
class OpponentGuess:
    """One temper in one world."""

    kind: int
    weight: float
    level: float
    """Its last demand, over the temper's usual one."""
    firmness: float
    """How far above the temper's limit, in widths, its refusals show its own to be."""
    drifted: float = 0.0
    """The temper's drift by its last demand, which is seen and so no longer in doubt."""
    stretch: float = 1.0
    """Widens the temper's spread where the refusals are far beyond it: such an opponent is not about to give in."""


Belief = list[tuple[HiddenValueCase, list[OpponentGuess]]]


def refusal(score: float) -> float:
    """The chance of refusing an offer that is `score` widths above the median limit."""
    return 1 / (1 + math.exp(score)) if score < 30 else 1e-13


def infer(cases: Sequence[HiddenValueCase], clock: RoundClock, offered: Moves, refused: Moves) -> Belief:
    """Weigh every temper in every world. The weights of all guesses sum to 1."""
    if len(refused) > 3:
        refused = [min(refused[-4::-1], key=lambda move: move[1]), *refused[-3:]]
    belief = [(case, _guesses(case, clock, offered, refused)) for case in cases]
    least = NEGLIGIBLE * sum(guess.weight for _, guesses in belief for guess in guesses)
    belief = [(case, kept) for case, guesses in belief if (kept := [g for g in guesses if g.weight >= least])]
    total = sum(guess.weight for _, guesses in belief for guess in guesses)
    for _, guesses in belief:
        for guess in guesses:
            guess.weight /= total
    return belief


def _guesses(case: HiddenValueCase, clock: RoundClock, offered: Moves, refused: Moves) -> list[OpponentGuess]:
    kinds, demands = case.opponents.kinds, dict(offered)

    def profiles(round_number: int) -> list[RoundProfile]:
        return case.opponents.at(clock.fitted_round(round_number))

    def levels(round_number: int) -> list[float]:
        if not offered:
            return [1.0] * len(kinds)
        round_number = round_number if round_number in demands else offered[-1][0]
        demand = max(case.pie - demands[round_number], 0) + CUSHION
        return [demand / (profile.demand + CUSHION) for profile in profiles(round_number)]

    prior = case.prior
    if offered and max(demands.values()) > case.pie + 1e-9:
        prior *= SURPRISE**2
    guesses = [OpponentGuess(index, prior * kind["share"], 1.0, -30.0) for index, kind in enumerate(kinds)]
    if offered:
        (first, _), (last, _) = offered[0], offered[-1]
        for guess, kind, opening, level, profile in zip(
            guesses, kinds, levels(first), levels(last), profiles(last), strict=True
        ):
            guess.level, guess.drifted = level, profile.drift
            guess.weight *= _density(opening, kind["spread"]) / (max(case.pie - demands[first], 0) + CUSHION)
            if last > first:
                guess.weight *= _density(level / opening, profile.drift) / (level * (profile.demand + CUSHION))
    for round_number, ask in refused:
        if ask < case.pie:
            for guess, profile, level in zip(guesses, profiles(round_number), levels(round_number + 1), strict=True):
                score = (case.pie - ask - profile.limit * level**COUPLING) / profile.width
                if score > guess.firmness:
                    guess.firmness = score
    if refused:
        for guess, profile in zip(guesses, profiles(refused[-1][0]), strict=True):
            guess.weight *= (SURPRISE + refusal(guess.firmness)) * profile.staying
            if guess.firmness > FIRMEST:
                guess.firmness, guess.stretch = FIRMEST, guess.firmness / FIRMEST
    return guesses


def _density(ratio: float, spread: float) -> float:
    """Student's t with 3 degrees of freedom, of the log: its heavy tails forgive an opponent unlike any fitted."""
    return 1 / (spread * (1 + (math.log(ratio) / spread) ** 2 / 3) ** 2)
