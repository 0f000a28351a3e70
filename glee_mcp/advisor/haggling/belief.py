"""The belief about the opponent: a weight on each hidden value and kind, from its offers and its refusals."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glee_mcp.advisor.haggling.clock import RoundClock
from glee_mcp.advisor.haggling.tables import HiddenValueCase, RoundProfile

CUSHION = 0.05
"""Added to demands and limits before they are compared as ratios, so that tiny ones do not differ hugely."""
DEAF = 0.04
"""The part of every kind that refuses whatever it is offered, so that no refusal rules a kind out."""
ERRATIC = 0.02
"""The least density of a demand. Without it, an opponent who hardens seems to have offered at a loss before."""
AT_A_LOSS = 0.0004
"""The likelihood of offers of which one would lose the opponent money."""
SAMPLE = 48
"""About how many players stand for the belief in a plan."""


class Offer(NamedTuple):
    round: int
    gain: float


class Evidence(NamedTuple):
    """All that the belief reads of a game. Each offer is None until there is one."""

    first: Offer | None
    """The opponent's first offer."""
    latest: Offer | None
    best: float
    """The most that it has offered us, or 0."""
    refused: Offer | None
    """The lowest ask that it has refused."""

    @classmethod
    def of(cls, offered: Sequence[Offer], refused: Sequence[Offer]) -> "Evidence":
        lowest = min(reversed(refused), key=lambda offer: offer.gain, default=None)
        if not offered:
            return cls(None, None, 0.0, lowest)
        return cls(offered[0], offered[-1], max(0.0, *(offer.gain for offer in offered)), lowest)


class OpponentGuess(NamedTuple):
    """The hypothesis that the opponent is of the fitted kind with index `kind`, in one `HiddenValueCase`."""

    kind: int
    weight: float
    level: float
    """Its latest demand over the kind's usual one. Its later demands and limits are as much higher."""
    refusing: float
    """The part of the kind that would have refused what it has refused. Those are the firmest."""


class SampledKind(NamedTuple):
    """The players that stand for one guess."""

    kind: int
    weight: float
    level: float
    members: list[tuple[float, float]]
    """Each one's weight, and how many widths its limit is above the kind's."""


Belief = dict[HiddenValueCase, list[OpponentGuess]]


def refusal(profile: RoundProfile, level: float, left: float) -> float:
    """The part of a kind that refuses an offer which leaves it `left`."""
    score = (left + CUSHION - (profile.limit + CUSHION) * level) / profile.width
    return DEAF + (1 - DEAF) * (1 - math.tanh(score / 2)) / 2


def mass(guesses: Sequence[OpponentGuess]) -> float:
    return sum([guess.weight for guess in guesses])


def infer(cases: Sequence[HiddenValueCase], clock: RoundClock, evidence: Evidence) -> Belief:
    """Weigh every kind in every case. The weights are relative."""
    return {case: list(_guesses(case, clock, evidence)) for case in cases}


def acceptance(guesses: Sequence[OpponentGuess], profiles: Sequence[RoundProfile], left: float) -> float:
    """The chance, within one case, that an offer which leaves the opponent `left` is above its limit."""
    accepting = 0.0
    for kind, weight, level, refusing in guesses:
        accepting += weight * max(1 - refusal(profiles[kind], level, left) / refusing, 0)
    return accepting / mass(guesses)


def sample(belief: Belief) -> dict[HiddenValueCase, list[SampledKind]]:
    """Players at even steps of firmness for each guess that is worth half of one. Their weights sum to 1."""
    weights = [guess.weight for guesses in belief.values() for guess in guesses]
    least = min(sum(weights) / SAMPLE / 2, max(weights))
    total = sum(weight for weight in weights if weight >= least)
    return {
        case: [_sampled(guess, guess.weight / total) for guess in kept]
        for case, guesses in belief.items()
        if (kept := [guess for guess in guesses if guess.weight >= least])
    }


def _sampled(guess: OpponentGuess, weight: float) -> SampledKind:
    deaf = weight * DEAF / guess.refusing
    members = [(deaf, math.inf)]
    if (firmest := (guess.refusing - DEAF) / (1 - DEAF)) > 1e-6:
        count = math.ceil((weight - deaf) * SAMPLE)
        members += [((weight - deaf) / count, math.log(count / (firmest * (at + 0.5)) - 1)) for at in range(count)]
    return SampledKind(guess.kind, weight, guess.level, members)


def _guesses(case: HiddenValueCase, clock: RoundClock, evidence: Evidence) -> Iterator[OpponentGuess]:
    first, latest, best, refused = evidence
    at_first, at_latest, at_refusal = (
        case.opponents.at(clock.fitted_round(offer.round if offer else 1)) for offer in (first, latest, refused)
    )
    opening, demand = (max(case.pie - offer.gain, 0) + CUSHION if offer else 0.0 for offer in (first, latest))
    at_a_loss = latest and max(best or -math.inf, latest.gain) > case.pie + 1e-9
    left = case.pie - refused.gain if refused else 0.0
    for index, kind in enumerate(case.opponents.kinds):
        weight, level, refusing = case.prior * kind["share"], 1.0, 1.0
        if latest:
            level = demand / (at_latest[index].demand + CUSHION)
        if at_a_loss:
            weight *= AT_A_LOSS
        elif first:
            first_level = opening / (at_first[index].demand + CUSHION)
            weight *= _density(first_level, kind["spread"]) / opening
            if latest != first:
                weight *= _density(level / first_level, at_latest[index].drift) / demand
        if refused:
            if left > 0:
                refusing = refusal(at_refusal[index], level, left)
            weight *= refusing * at_refusal[index].staying
        yield OpponentGuess(index, weight, level, refusing)


def _density(ratio: float, spread: float) -> float:
    """Student's t with 3 degrees of freedom, of the log: its heavy tails forgive an opponent unlike any fitted."""
    return 1 / (spread * (1 + (math.log(ratio) / spread) ** 2 / 3) ** 2) + ERRATIC
