"""The buyer: backward induction over what it could still learn and earn, for the best expected rank at the end.

Everything that it knows fits four counts: good units bought, bad units bought, warnings, and pitches passed on. A
purchase is worth its payoff and what it teaches; a gain is worth keeping where most buyers end with nothing.
"""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import product
from operator import add, mul
from typing import NamedTuple

from glee_mcp.advisor.analysis import MoveOutlook, TurnAnalysis
from glee_mcp.advisor.curves import MONEY_WEIGHT, fitted, interpolate
from glee_mcp.advisor.persuasion.planning import BLOCK, block_of, odds_of, setting_of
from glee_mcp.advisor.persuasion.seller_belief import SELLER_TYPES, STEADY_TYPES, infer_seller
from glee_mcp.games import Action
from glee_mcp.games.persuasion.state import PersuasionState, Round

LOSSES = (-8, -4, -3, -2, -1.001, -1, -0.999, -0.5, -0.001, 0)
"""Where a rank curve is stored below zero, in bad purchases. Many payoffs tie at one bad purchase, and at none."""
GAINS = (0, 0.001, 0.05, *(n / 10 for n in range(1, 15)), 1.6, 2, 3)
"""Where it is stored above zero, in parts of what buying just the good units is expected to bring."""

TALLIES = sorted((each for each in product(range(BLOCK + 1), repeat=3) if sum(each) <= BLOCK), key=sum)
"""The good purchases, bad purchases and warnings that a block can hold. Those of its first rounds come first."""
PLACES = {tally: place for place, tally in enumerate(TALLIES)}

Layer = Sequence[float]
"""One round's values, in the order of `TALLIES`. The rounds that a tally leaves out were pitches passed on."""


class BuyerTally(NamedTuple):
    """All that a buyer has seen: good and bad units bought, warnings heard, and pitches passed on."""

    good: int
    bad: int
    warnings: int
    passed: int

    @classmethod
    def of(cls, history: Sequence[Round], warnings: Sequence[bool]) -> "BuyerTally":
        good = sum(row["bought"] and row["quality"] == "high" for row in history)
        bad = sum(row["bought"] for row in history) - good
        warned = sum(warning and not row["bought"] for row, warning in zip(history, warnings, strict=True))
        return cls(good, bad, warned, len(history) - good - bad - warned)


class NextPlaces(NamedTuple):
    """For each tally, the place in `TALLIES` to which each thing that can happen next leads."""

    good: Sequence[int]
    bad: Sequence[int]
    warned: Sequence[int]


def _tallies(played: int) -> Sequence[tuple[int, ...]]:
    return TALLIES[: math.comb(played + 3, 3)]


@cache
def _next_places() -> NextPlaces:
    ways = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    return NextPlaces(*([PLACES[tuple(map(add, tally, way))] for tally in _tallies(BLOCK - 1)] for way in ways))


@cache
def _evidence(played: int) -> Sequence[int]:
    """For each tally of a round, the place of its passes, bad purchases and warnings: what tells of the seller."""
    return [PLACES[played - good - bad - warnings, bad, warnings] for good, bad, warnings in _tallies(played)]


class BuyerValueTable:
    """The value of every tally in every round of a block. Money is counted in what a bad unit loses."""

    def __init__(self, setting: str, p: float, odds: float, start: BuyerTally, length: int, after: int) -> None:
        self.p, self.odds, self.start, self.length, self.after = p, odds, start, length, after
        tables = fitted("persuasion")
        self._curve, self._shares = tables["buyer_ranks"][setting], tables["habits"][setting]
        self._total = sum(start) + length + after
        self._ideal = max(p, 0.01) * odds * self._total
        self._money_unit = max(self._ideal, self._total / BLOCK * 4)
        self._lies = self._lie_rates()
        self.ranks: list[Layer] = [self._final(self._rank)]
        for played in range(length - 1, -1, -1):
            # A warning is passed on, and a pitch is bought if that ranks higher.
            ranks = [
                idle
                + (1 - p - lie) * (warned - idle)
                + (gain if (gain := p * (good - idle) + lie * (bad - idle)) > 0 else 0.0)
                for lie, idle, good, bad, warned in self._outcomes(played, self.ranks[0])
            ]
            self.ranks.insert(0, array("d", ranks))

    @cached_property
    def payoffs(self) -> list[Layer]:
        """What playing for rank is expected to pay."""
        p, layers = self.p, [self._final(float)]
        for played in range(self.length - 1, -1, -1):
            ranks = self._outcomes(played, self.ranks[played + 1])
            buys = [p * (good - idle) + lie * (bad - idle) > 0 for lie, idle, good, bad, _ in ranks]
            payoffs = [
                idle + (1 - p - lie) * (warned - idle) + buy * (p * (good - idle) + lie * (bad - idle))
                for buy, (lie, idle, good, bad, warned) in zip(buys, self._outcomes(played, layers[0]), strict=True)
            ]
            layers.insert(0, array("d", payoffs))
        return layers

    def _outcomes(self, played: int, later: Layer) -> Iterator[tuple[float, ...]]:
        """For each tally, the chance of a lie, and the value after a pass, a good buy, a bad one and a warning."""
        turned, rates = self._turned((sum(self.start) + played + 1) / self._total), self._lies
        always, at_will = (1 - self.p) * turned, (1 - self.p) * (1 - turned)
        lies, values = [always + at_will * rates[place] for place in _evidence(played)], list(later)
        return zip(lies, values, *(map(values.__getitem__, places) for places in _next_places()), strict=False)

    def _lie_rates(self) -> list[float]:
        """The expected rate of lying, for each of `TALLIES` read as passes, bad purchases and warnings."""
        rates, start, span = [habit.lies for habit in SELLER_TYPES[:STEADY_TYPES]], self.start, range(self.length + 1)
        pitches = [self.p + (1 - self.p) * rate for rate in rates]
        shares = [self._shares[0] + sum(self._shares[STEADY_TYPES:-1]), *self._shares[1:STEADY_TYPES]]
        logs = [
            math.log(share)
            + start.bad * math.log(rate)
            + start.warnings * math.log(1 - rate)
            + start.passed * math.log(pitch)
            for share, rate, pitch in zip(shares, rates, pitches, strict=True)
        ]
        prior = [math.exp(each - max(logs)) for each in logs]
        passes = [[pitch**passed for pitch in pitches] for passed in span]

        def by_passes(bad: int, warnings: int) -> list[float]:
            weights = [each * rate**bad * (1 - rate) ** warnings for each, rate in zip(prior, rates, strict=True)]
            lying, left = list(map(mul, weights, rates)), self.length + 1 - bad - warnings
            return [sum(map(mul, lying, each)) / sum(map(mul, weights, each)) for each in passes[:left]]

        found = [[by_passes(bad, warnings) for warnings in span[: self.length + 1 - bad]] for bad in span]
        return [found[bad][warnings][passed] for passed, bad, warnings in _tallies(self.length)]

    def _turned(self, progress: float) -> float:
        """The chance that a seller who has seemed honest has begun to cash in."""
        late = list(zip(SELLER_TYPES[STEADY_TYPES:-1], self._shares[STEADY_TYPES:-1], strict=True))
        turned = sum(share for habit, share in late if progress > habit.turns)
        return float(turned / (sum(self._shares[:2]) + sum(share for _, share in late)))

    def _final(self, worth: Callable[[float], float]) -> Layer:
        """The `worth` of each payoff at the block's end, with what the rounds after it should bring."""
        earned, gain, loss = self.start.good * self.odds - self.start.bad, self.p * self.odds, 1 - self.p
        payoffs = [
            earned
            + good * self.odds
            - bad
            + (self.after * edge if (edge := gain - loss * self._lies[place]) > 0 else 0)
            for (good, bad, _), place in zip(_tallies(self.length), _evidence(self.length), strict=True)
        ]
        worths = {payoff: worth(payoff) for payoff in set(payoffs)}
        return array("d", map(worths.__getitem__, payoffs))

    def _rank(self, payoff: float) -> float:
        if payoff > 1e-9:
            rank = interpolate(GAINS, self._curve["gains"], payoff / self._ideal)
        else:
            rank = interpolate(LOSSES, self._curve["losses"], round(payoff, 9))
        return (1 - MONEY_WEIGHT) * rank + MONEY_WEIGHT * payoff / self._money_unit


value_table = lru_cache(maxsize=40)(BuyerValueTable)


class BuyerAnalysis(TurnAnalysis):
    def __init__(self, view: PersuasionState) -> None:
        self.view = view
        price, odds = view["product_price"], odds_of(view)
        setting = setting_of(view.get("p", 0.5), odds)
        self.belief = infer_seller(view, setting)
        self.margin = self.belief.good * view["v"] + (1 - self.belief.good) * view["u"] - price
        """What buying this unit is expected to pay."""
        self.table = None
        buys = self.margin > 0
        if 0 < odds < math.inf:
            before, length, after = block_of(view)
            p, history, warnings = view.get("p", round(self.belief.p, 1)), view["history"], self.belief.warnings
            start = BuyerTally.of(history[:before], warnings[:before])
            self.tally = BuyerTally.of(history[before:], warnings[before:])
            setting = f"{view['seller_message_type']}|{setting_of(p, odds)}"
            self.table = value_table(setting, p, odds, start, length, after)
            buying, passing = self._weigh(self.table.ranks)
            buys = buying > passing
        self.move = {"decision": "yes" if buys else "no"}

    def _weigh(self, layers: Sequence[Layer]) -> tuple[float, float]:
        """The value of buying, and of passing."""
        (good, bad, warnings, _), chance, pitch = self.tally, self.belief.good, self.belief.pitch
        layer = layers[sum(self.tally) + 1]
        passed, warned = layer[PLACES[good, bad, warnings]], layer[PLACES[good, bad, warnings + 1]]
        # Bought or not, a warning tells the same about the seller.
        honesty = (1 - pitch) * (warned - passed)
        buying = chance * layer[PLACES[good + 1, bad, warnings]] + (1 - chance) * layer[PLACES[good, bad + 1, warnings]]
        return buying + honesty, passed + honesty

    def outlook(self, move: Action) -> MoveOutlook:
        view, buys = self.view, move["decision"] == "yes"
        if self.table:
            buying, passing = self._weigh(self.table.payoffs)
            return MoveOutlook((buying if buys else passing) * (view["product_price"] - view["u"]))
        p, left = self.belief.p, view["total_rounds"] - view["round"]
        later = left * max(p * view["v"] + (1 - p) * view["u"] - view["product_price"], 0)
        return MoveOutlook(self.earned() + buys * self.margin + later)

    def earned(self) -> float:
        """The buyer's payoff so far."""
        view = self.view
        worths = [view["v" if row["quality"] == "high" else "u"] for row in view["history"] if row["bought"]]
        return float(sum(worths) - len(worths) * view["product_price"])

    def alternatives(self) -> Sequence[Action]:
        return [{"decision": "no" if self.move["decision"] == "yes" else "yes"}]
