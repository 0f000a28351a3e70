"""The buyer: backward induction over what it could still learn and earn, for the best expected rank at the end.

Everything that it knows fits four counts: good units bought, bad units bought, warnings, and pitches passed on. A
purchase is worth its payoff and what it teaches; a gain is worth keeping where most buyers end with nothing.
"""

import math
from array import array
from collections.abc import Sequence
from functools import cached_property, lru_cache
from operator import mul
from typing import NamedTuple

from glee_mcp.advisor.analysis import MoveOutlook, TurnAnalysis
from glee_mcp.advisor.curves import MONEY_WEIGHT, fitted, interpolate
from glee_mcp.advisor.persuasion.planning import BLOCK, block_of, odds_of, setting_of
from glee_mcp.advisor.persuasion.seller_belief import SELLER_TYPES, STEADY_TYPES, infer_seller
from glee_mcp.games import Action, Json

LOSSES = (-8, -4, -3, -2, -1.001, -1, -0.999, -0.5, -0.001, 0)
"""Where a rank curve is stored below zero, in bad purchases. Many payoffs tie at one bad purchase, and at none."""
GAINS = (0, 0.001, 0.05, *(n / 10 for n in range(1, 15)), 1.6, 2, 3)
"""Where it is stored above zero, in parts of what buying just the good units is expected to bring."""

Layer = list[list[Sequence[float]]]
"""One round's values, by bad purchases, then by warnings, then by good purchases."""


class BuyerTally(NamedTuple):
    """All that a buyer has seen: good and bad units bought, warnings heard, and pitches passed on."""

    good: int
    bad: int
    warnings: int
    passed: int

    @classmethod
    def of(cls, history: Sequence[Json], warnings: Sequence[bool]) -> "BuyerTally":
        good = sum(row["bought"] and row["quality"] == "high" for row in history)
        bad = sum(row["bought"] for row in history) - good
        warned = sum(warning and not row["bought"] for row, warning in zip(history, warnings, strict=True))
        return cls(good, bad, warned, len(history) - good - bad - warned)


class BuyerValueTable:
    """The value of every tally in every round of a block. Money is counted in what a bad unit loses."""

    def __init__(self, setting: str, p: float, odds: float, start: BuyerTally, length: int, after: int) -> None:
        self.p, self.odds, self.start, self.length, self.after = p, odds, start, length, after
        tables = fitted("persuasion")
        self._curve, self._shares = tables["buyer_ranks"][setting], tables["habits"][setting]
        self._total = sum(start) + length + after
        self._lies = self._lie_rates()
        self.ranks: list[Layer] = [
            [[[self._rank(payoff) for payoff in row] for row in rows] for rows in self._final_payoffs()]
        ]
        for played in range(length - 1, -1, -1):
            self.ranks.insert(0, self._back(played, self.ranks[0], self.ranks[0]))

    @cached_property
    def payoffs(self) -> list[Layer]:
        """What playing for rank is expected to pay."""
        layers = [self._final_payoffs()]
        for played in range(self.length - 1, -1, -1):
            layers.insert(0, self._back(played, self.ranks[played + 1], layers[0]))
        return layers

    def _back(self, played: int, ranks: Layer, values: Layer) -> Layer:
        """One round earlier: a warning is passed on, and a pitch is bought if that ranks higher."""
        p, turned = self.p, self._turned((sum(self.start) + played + 1) / self._total)
        layer: Layer = []
        for bad in range(played + 1):
            layer.append([])
            for warnings in range(played - bad + 1):
                rates = self._lies[bad][warnings][played - bad - warnings :: -1]
                lies = [(1 - p) * (rate + (1 - rate) * turned) for rate in rates]
                same, stung, warned = values[bad][warnings], values[bad + 1][warnings], values[bad][warnings + 1]
                rank, rank_stung = ranks[bad][warnings], ranks[bad + 1][warnings]
                row = [
                    (1 - p - lie) * warned[good]
                    + (
                        p * same[good + 1] + lie * stung[good]
                        if p * rank[good + 1] + lie * rank_stung[good] > (p + lie) * rank[good]
                        else (p + lie) * same[good]
                    )
                    for good, lie in enumerate(lies)
                ]
                layer[-1].append(array("d", row))
        return layer

    def _lie_rates(self) -> list[list[list[float]]]:
        """The expected rate of lying, by bad purchases, warnings and pitches passed on."""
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

        return [[by_passes(bad, warnings) for warnings in span[: self.length + 1 - bad]] for bad in span]

    def _turned(self, progress: float) -> float:
        """The chance that a seller who has seemed honest has begun to cash in."""
        late = list(zip(SELLER_TYPES[STEADY_TYPES:-1], self._shares[STEADY_TYPES:-1], strict=True))
        turned = sum(share for habit, share in late if progress > habit.turns)
        return float(turned / (sum(self._shares[:2]) + sum(share for _, share in late)))

    def _final_payoffs(self) -> Layer:
        earned, span = self.start.good * self.odds - self.start.bad, range(self.length + 1)

        def row(bad: int, warnings: int) -> list[float]:
            return [
                earned + good * self.odds - bad + self.after * max(self.p * self.odds - (1 - self.p) * rate, 0)
                for good, rate in enumerate(reversed(self._lies[bad][warnings]))
            ]

        return [[row(bad, warnings) for warnings in span[: self.length + 1 - bad]] for bad in span]

    def _rank(self, payoff: float) -> float:
        ideal = max(self.p, 0.01) * self.odds * self._total
        if payoff > 1e-9:
            rank = interpolate(GAINS, self._curve["gains"], payoff / ideal)
        else:
            rank = interpolate(LOSSES, self._curve["losses"], round(payoff, 9))
        return (1 - MONEY_WEIGHT) * rank + MONEY_WEIGHT * payoff / max(ideal, self._total / BLOCK * 4)


value_table = lru_cache(maxsize=40)(BuyerValueTable)


class BuyerAnalysis(TurnAnalysis):
    def __init__(self, view: Json) -> None:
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
        passed, warned = layer[bad][warnings][good], layer[bad][warnings + 1][good]
        # Bought or not, a warning tells the same about the seller.
        honesty = (1 - pitch) * (warned - passed)
        buying = chance * layer[bad][warnings][good + 1] + (1 - chance) * layer[bad + 1][warnings][good]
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
