"""The belief about the opponent: a weight on each hidden value and kind, from its offers and its refusals."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from glee_mcp.advisor.curves import MONEY_WEIGHT, fitted, interpolate
from glee_mcp.advisor.haggling.clock import RoundClock

LAST_OFFERS = (0, 0.002, 0.008, 0.021, 0.045, 0.051, 0.101, 0.201, 0.35, 0.6)
"""What an offer leaves the opponent, where the chance that it takes a last offer is stored."""
GENEROUS = 0.4
"""The fit compares how an opponent reacts to offers that leave it this much, and to offers that leave it nothing."""
GREEDY, DETERRENCE, HASTY = 0.6, 4.0, 0.8
"""A deal counts for less by a part of the opponent's rank above `GREEDY`: `DETERRENCE` times our delta above `HASTY`.

The best reply to a player who never yields is to yield at once, which would make never yielding pay. A low share ranks
little lower for coming late, while a greedy one loses much, so a delay is a cheap answer unless we are in a hurry.
"""
TIE = 0.0004
"""Shares of the pie that are closer than this rank alike. The quantiles are stored to three decimals."""
CUSHION = 0.05
"""Added to a demand before demands are compared as ratios, so that tiny ones do not differ hugely."""
COUPLING = 0.8
"""The power with which a limit follows a demand that is higher than the kind's. Live logs give 0.6, bots 1."""
SURPRISE = 0.02
"""The least likelihood of a refusal, or of an offer at a loss: no one move rules a kind out."""
ERRATIC = 0.02
"""The least density of a demand, so that one unlike any kind's says little about the hidden value."""
FIRMEST = 2.5
"""The highest `firmness` of a guess. Refusals beyond it raise its `stretch` instead."""
NEGLIGIBLE = 0.008
"""A guess with less of the belief than this is not planned for."""

_BY_ANSWER = ("limits", "widths", "staying")

Offers = Sequence[tuple[int, float]]
"""Offers, each as its round and our gain."""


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
    """The kinds of opponent that the fit found in one setting."""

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

    def takes_last(self, left: float, stalled: bool, spite: float) -> float:
        """The chance that an opponent with this `spite` takes an offer that leaves it `left`, rather than no deal."""
        chances = self.table["takes_last_stalled" if stalled else "takes_last"]
        return max(1 - spite * (1 - interpolate(LAST_OFFERS, chances, left)), 0.0) if left > 0 else 0.0


class RankCurve:
    """How much higher than no deal a share of the pie ranks, from the quantiles of what the fitted fields got."""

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

    def at(self, share: float) -> float:
        return interpolate(self.shares, self.worths, share)


fitted_opponents, rank_curve = cache(FittedOpponents), cache(RankCurve)


class HiddenValueCase(NamedTuple):
    """One value that the opponent could have, with the tables that apply then. A payoff is ranked within its case."""

    prior: float
    pie: float
    """What there is to share; 0 or less if no deal can pay both."""
    opponents: FittedOpponents
    ranks: RankCurve
    delta: float = 1.0
    """Our own discount factor."""
    their_delta: float = 1.0
    their_ranks: RankCurve | None = None
    """The opponent's own curve, where a delay costs it something and so can deter its greed."""

    @classmethod
    def of(cls, family: str, prior: float, pie: float, opponents: str, ranks: str) -> "HiddenValueCase":
        """The case that uses the fitted settings with these two names."""
        return cls(prior, pie, fitted_opponents(family, opponents), rank_curve(family, ranks))

    def profiles(self, clock: RoundClock, round_number: int) -> list[RoundProfile]:
        return self.opponents.at(clock.fitted_round(round_number))

    def generosity(self, ask: float | None) -> float:
        """What an ask leaves the opponent, within the range that it reacts to; the middle before we have asked."""
        return GENEROUS / 2 if ask is None else min(max(self.pie - ask, 0.0), GENEROUS)

    def reaction(self, guesses: Sequence["OpponentGuess"]) -> float:
        """How far its limit and its demand are expected to fall for each unit of our `generosity`."""
        return self._expected("reaction", guesses)

    def spite(self, guesses: Sequence["OpponentGuess"]) -> float:
        """How many times likelier than most it is to refuse a last offer. Rounded, so that plans can share a cache."""
        return round(self._expected("spite", guesses), 1)

    def _expected(self, trait: str, guesses: Sequence["OpponentGuess"]) -> float:
        total: float = sum(guess.weight * self.opponents.kinds[guess.kind][trait] for guess in guesses)
        return total / sum(guess.weight for guess in guesses)

    def worth(self, gain: float, round_number: int) -> float:
        """What a deal in this round is worth beyond no deal: its rank, less what it does to reward greed."""
        if gain <= 0:
            return 0.0
        ours = gain * self.delta ** (round_number - 1)
        return self.ranks.at(ours / self.pie if ours < self.pie else 1.0) - self.greed(gain, round_number)

    def greed(self, gain: float, round_number: int) -> float:
        """How much less a deal counts for because it rewards the opponent's greed."""
        if self.their_ranks is None or self.delta <= HASTY:
            return 0.0
        theirs = self.their_ranks.at((1 - gain / self.pie) * self.their_delta ** (round_number - 1))
        return DETERRENCE * (self.delta - HASTY) * max(theirs - GREEDY, 0)

    def slope(self, gain: float, round_number: int) -> float:
        """How fast the worth of a gain rises with it, over a stretch that evens out the steps at ties."""
        if gain <= 0:
            return 0.0
        reach = self.pie / 10
        return (self.worth(gain + reach, round_number) - self.worth(gain - reach, round_number)) / (2 * reach)


@dataclass(slots=True)
class OpponentGuess:
    """The hypothesis that the opponent is of the fitted kind with index `kind`, in one `HiddenValueCase`."""

    kind: int
    weight: float
    level: float
    """Its last demand, over the kind's usual one."""
    firmness: float
    """How far above the kind's limit, in widths, its refusals show its own to be."""
    drifted: float = 0.0
    """The kind's drift by its last demand, which is seen and so no longer in doubt."""
    stretch: float = 1.0
    """Widens the kind's spread if the refusals lie far beyond it, since such an opponent will not give in soon."""

    def counteroffers(self, pie: float, profile: RoundProfile) -> tuple[float, float]:
        """A low and a high estimate of what this opponent would offer us."""
        demand = (profile.demand + CUSHION) * self.level
        error = demand * math.sqrt(max(profile.drift**2 - self.drifted**2, 0)) / 2
        return pie + CUSHION - demand - error, min(pie + CUSHION - demand + error, pie)


Belief = list[tuple[HiddenValueCase, list[OpponentGuess]]]


def refusal(score: float) -> float:
    """The chance of refusing an offer that is `score` widths above the median limit."""
    return 1 / (1 + math.exp(score)) if score < 30 else 1e-13


def infer(cases: Sequence[HiddenValueCase], clock: RoundClock, offered: Offers, refused: Offers) -> Belief:
    """Weigh every kind in every case. The weights of all guesses sum to 1."""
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


def _guesses(case: HiddenValueCase, clock: RoundClock, offered: Offers, refused: Offers) -> list[OpponentGuess]:
    kinds, demands = case.opponents.kinds, dict(offered)

    def levels(round_number: int) -> list[float]:
        if not offered:
            return [1.0] * len(kinds)
        round_number = round_number if round_number in demands else offered[-1][0]
        demand = max(case.pie - demands[round_number], 0) + CUSHION
        return [demand / (profile.demand + CUSHION) for profile in case.profiles(clock, round_number)]

    at_loss = bool(offered) and max(demands.values()) > case.pie + 1e-9
    prior = case.prior * (SURPRISE**2 if at_loss else 1)
    guesses = [OpponentGuess(index, prior * kind["share"], 1.0, -30.0) for index, kind in enumerate(kinds)]
    if offered:
        (first, _), (last, _) = offered[0], offered[-1]
        for guess, kind, opening, level, profile in zip(
            guesses, kinds, levels(first), levels(last), case.profiles(clock, last), strict=True
        ):
            guess.level, guess.drifted = level, profile.drift
            if at_loss:  # its demands would all count as 0, and so look wonderfully steady
                continue
            guess.weight *= _density(opening, kind["spread"]) / (max(case.pie - demands[first], 0) + CUSHION)
            if last > first:
                guess.weight *= _density(level / opening, profile.drift) / (level * (profile.demand + CUSHION))
    for round_number, ask in refused:
        if ask < case.pie:
            profiles = case.profiles(clock, round_number)
            for guess, profile, level in zip(guesses, profiles, levels(round_number + 1), strict=True):
                score = (case.pie - ask - profile.limit * level**COUPLING) / profile.width
                if score > guess.firmness:
                    guess.firmness = score
    if refused:
        for guess, profile in zip(guesses, case.profiles(clock, refused[-1][0]), strict=True):
            guess.weight *= (SURPRISE + refusal(guess.firmness)) * profile.staying
            if guess.firmness > FIRMEST:
                guess.firmness, guess.stretch = FIRMEST, guess.firmness / FIRMEST
    return guesses


def _density(ratio: float, spread: float) -> float:
    """Student's t with 3 degrees of freedom, of the log: its heavy tails forgive an opponent unlike any fitted."""
    return 1 / (spread * (1 + (math.log(ratio) / spread) ** 2 / 3) ** 2) + ERRATIC
