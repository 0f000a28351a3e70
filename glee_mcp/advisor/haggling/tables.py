"""The fitted tables of a setting: its kinds of opponent, and how its payoffs rank."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from glee_mcp.advisor.curves import MONEY_WEIGHT, fitted, interpolate

LAST_OFFERS = (0, 0.002, 0.008, 0.021, 0.045, 0.051, 0.101, 0.201, 0.35, 0.6)
"""What an offer leaves the opponent, where the chance that it takes a last offer is stored."""
TIE = 0.0004
"""Shares of the pie that are closer than this rank alike. The quantiles are stored to three decimals."""


class RoundProfile(NamedTuple):
    """What one fitted kind of opponent demands and accepts in one round."""

    demand: float
    drift: float
    """The spread of the log of its demand, given its first."""
    limit: float
    """The least that it accepts, at the median."""
    width: float
    """The scale of the logistic distribution of that limit."""
    staying: float
    """The chance that it has not ended the game of its own accord by now."""


class FittedOpponents:
    def __init__(self, family: str, setting: str) -> None:
        self.table = fitted(family)["tempers"][setting]
        self.kinds = self.table["kinds"]
        self._profiles: dict[float, list[RoundProfile]] = {}

    def at(self, round_number: float) -> list[RoundProfile]:
        if round_number not in self._profiles:
            offers, answers = self.table["offer_rounds"], self.table["answer_rounds"]
            knots = {"demands": offers, "drifts": offers, "limits": answers, "widths": answers, "staying": answers}
            self._profiles[round_number] = [
                RoundProfile(*[interpolate(knots[name], kind[name], round_number) for name in knots])
                for kind in self.kinds
            ]
        return self._profiles[round_number]

    def takes_last(self, left: float) -> float:
        """The chance that an opponent takes an offer that leaves it `left`, rather than no deal."""
        return interpolate(LAST_OFFERS, self.table["takes_last"], left) if left > 0 else 0.0


class RankCurve:
    """How much higher than no deal a share of the pie ranks, from the quantiles of what the house gets."""

    def __init__(self, family: str, setting: str) -> None:
        quantiles = fitted(family)["ranks"][setting]
        ranks, below = {0.0: quantiles.count(0) / 2, 1.0: len(quantiles)}, 0
        for share, count in Counter(quantiles).items():
            if count == 1:
                ranks[share] = below + 0.5
            else:  # many payoffs tie here, so a share just above ranks much higher
                ranks |= {share - TIE: below, share + TIE: below + count}
            below += count
        self.shares = sorted(share for share in ranks if 0 <= share <= 1)
        self.worths = [
            (1 - MONEY_WEIGHT) * (ranks[share] - ranks[0]) / len(quantiles) + MONEY_WEIGHT * share
            for share in self.shares
        ]


fitted_opponents, rank_curve = cache(FittedOpponents), cache(RankCurve)


class HiddenValueCase(NamedTuple):
    """One value that the opponent could have, with the tables that apply then. A payoff is ranked within its case."""

    prior: float
    pie: float
    """What there is to share; 0 or less if no deal can pay both."""
    opponents: FittedOpponents
    ranks: RankCurve

    @classmethod
    def of(cls, family: str, prior: float, pie: float, opponents: str, ranks: str) -> "HiddenValueCase":
        """The case that uses the fitted settings with these two names."""
        return cls(prior, pie, fitted_opponents(family, opponents), rank_curve(family, ranks))

    def rank(self, payoff: float) -> float:
        """How much higher than no deal a payoff above 0 ranks."""
        return interpolate(self.ranks.shares, self.ranks.worths, payoff / self.pie if payoff < self.pie else 1.0)
