"""The seller: recommend every good unit, and a bad one when the sale is worth the risk of losing the buyer.

A buyer is "in" while it follows recommendations. Each bad unit sold may drive it "out", with a chance that was fitted
on its balance, on the worst balance that it came back from, and on how often the seller has warned. Backward induction
over good sales, bad sales and warnings gives the best expected rank. A hidden `v` is weighed by what the buyer does.
"""

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from operator import gt
from typing import NamedTuple

from glee_mcp.advisor.analysis import MoveOutlook, TurnAnalysis
from glee_mcp.advisor.curves import MONEY_WEIGHT, fitted, interpolate
from glee_mcp.advisor.persuasion.planning import BLOCK, block_of, odds_of, setting_of
from glee_mcp.advisor.persuasion.seller_messages import is_pitch
from glee_mcp.games import Action
from glee_mcp.games.persuasion.state import MARKUPS, PersuasionState

PITCH = "Yes, I recommend this one. It is high quality."
WARNING = "No, skip this one. It is low quality."
"""Neither has a word of the other's kind, so that even a buyer who looks for keywords reads them rightly."""
SALES = tuple(sold / BLOCK for sold in range(BLOCK + 1))
"""Where a rank curve is stored, in parts of all units."""
WORST, BEST = -4, 2
"""The buyer's balance, in bad units, is told apart between these."""
UNTESTED = BEST + 1
SURE_ODDS = 1e9
"""Stands in for the infinite odds of a buyer who cannot lose."""

Layer = Sequence[Sequence[float]]
"""One round's values, by bad sales and then by good sales."""


def recommends(move: Action) -> bool:
    """Whether a seller's move reads as a recommendation."""
    return is_pitch(move.get("decision") or move["message"])


def balance(good: int, bad: int, odds: float) -> int:
    return max(math.floor(min(good * odds - bad + 1e-9, BEST)), WORST)


def after_lie(good: int, bad: int, warnings: int, odds: float, stood: int) -> str:
    """The name of the buyer's mood just after a bad purchase. `stood` is the worst balance that it came back from."""
    return _stung(bad, balance(good, bad, odds), stood, frank=warnings >= bad)


def _stung(bad: int, level: int, stood: int, frank: bool) -> str:
    novelty = "first" if bad == 1 else "worse" if level < stood else "known"
    return f"stung|{novelty}|{level}|{'frank' if frank else 'glib'}"


@dataclass(slots=True)
class SellerRecord:
    """The seller's record with a buyer to whom a good unit gains `odds` times what a bad one loses."""

    odds: float
    good: int = 0
    bad: int = 0
    warnings: int = 0
    stood: int = UNTESTED
    stung: bool = False
    """Whether the last unit sold was bad."""
    refusals: int = 0
    """The pitches passed on since the last sale."""
    amends: int = 0
    """The warnings since the last pitch."""

    def mood(self) -> str:
        """The name under which the chance that the buyer follows a pitch was fitted."""
        if self.refusals:
            return f"out|{min(self.refusals, 3)}|{min(self.amends, 2)}"
        if self.stung:
            return after_lie(self.good, self.bad, self.warnings, self.odds, self.stood)
        return "content" if self.good + self.bad else f"new|{min(self.warnings, 3)}"

    def note(self, pitched: bool, bought: bool, good: bool) -> None:
        if not (pitched or bought):
            self.warnings += 1
            self.amends += 1
            return
        self.amends = 0
        self.refusals = 0 if bought else self.refusals + 1
        if bought:
            if self.stung:
                self.stood = min(self.stood, balance(self.good, self.bad, self.odds))
            self.good, self.bad, self.stung = self.good + good, self.bad + (not good), not good


class SalesBeforeBlock(NamedTuple):
    """The good and bad units sold, and the rounds played, before the block that is planned."""

    good: int
    bad: int
    played: int


@lru_cache(maxsize=256)
def _stays(setting: str, odds: float, stood: int, start: SalesBeforeBlock, length: int) -> Sequence[Layer]:
    """The chance that one more lie keeps the buyer: by bad sales, for a frank and a glib seller, by good sales."""
    follows, rows = fitted("persuasion")["follows"][setting], []
    # A mood depends on the good sales only through the balance, so few need to be looked up.
    stays = cache(lambda bad, level: [follows[_stung(bad, level, stood, frank)] for frank in (True, False)])
    for bad in range(start.bad + 1, start.bad + length + 1):
        goods = range(start.good, start.good + start.bad + length + 1 - bad)
        rows.append([*zip(*[stays(min(bad, 2), balance(good, bad, odds)) for good in goods], strict=True)])
    return rows


class SellerValueTable:
    """The rank and the sales to expect in a block, by round, bad sales and good sales, while the buyer is in."""

    def __init__(
        self, mode: str, setting: str, p: float, odds: float, stood: int, start: SalesBeforeBlock, span: tuple[int, int]
    ):
        length, after = span
        tables, sold = fitted("persuasion"), start.good + start.bad
        self._curve, self._total = tables["seller_ranks"][f"{mode}|{setting}"], start.played + length + after
        out = [self.rank(sold + more) for more in range(length + 2)]
        self._p, self._sold, self._out = p, sold, out
        self._ends = [sold + more + after * p for more in range(length + 1)]
        final = [self.rank(sales) for sales in self._ends]
        self._stays = _stays(setting, odds, stood, start, length)
        self._spare_warnings = start.played - sold - start.bad
        self.ranks: list[Layer] = [[final[bad:] for bad in range(length + 1)]]
        for played in range(length - 1, -1, -1):
            later = self.ranks[0]
            layer = []
            for bad in range(played + 1):
                same, lying = later[bad], self._lying(played, bad, later, out)
                row = [
                    p * sale + (1 - p) * (lie if lie > idle else idle)
                    for sale, lie, idle in zip(same[1:], lying, same, strict=False)
                ]
                layer.append(array("d", row))
            self.ranks.insert(0, layer)

    @cached_property
    def sales(self) -> list[Layer]:
        """What playing for rank is expected to sell."""
        p, sold = self._p, range(self._sold, self._sold + len(self._out))
        layers: list[Layer] = [[self._ends[bad:] for bad in range(len(self._ends))]]
        for played in range(len(self.ranks) - 2, -1, -1):
            ranks, later, layer = self.ranks[played + 1], layers[0], []
            for bad in range(played + 1):
                lies = map(gt, self._lying(played, bad, ranks, self._out), ranks[bad])
                ways = zip(later[bad][1:], self._lying(played, bad, later, sold), later[bad], lies, strict=False)
                layer.append(
                    array("d", [p * sale + (1 - p) * (lie if told else idle) for sale, lie, idle, told in ways])
                )
            layers.insert(0, layer)
        return layers

    def _lying(self, played: int, bad: int, later: Layer, out: Sequence[float]) -> list[float]:
        """The value of selling a bad unit, by good sales. `out` is the value, by sales, of losing the buyer."""
        (frank, glib), split = self._stays[bad], max(self._spare_warnings + played - 2 * bad, 0)
        stays = [*frank[:split], *glib[split:]][: played + 1 - bad]  # fewer good sales leave more warnings
        return [
            stay * kept + (1 - stay) * lost
            for stay, kept, lost in zip(stays, later[bad + 1], out[bad + 1 :], strict=False)
        ]

    def rank(self, sales: float) -> float:
        part = sales / self._total
        return (1 - MONEY_WEIGHT) * interpolate(SALES, self._curve, part) + MONEY_WEIGHT * part


value_table = lru_cache(maxsize=256)(SellerValueTable)


class BuyerHypothesis(NamedTuple):
    """One value that a good unit could have for the buyer, and how that buyer would behave."""

    weight: float
    setting: str
    record: SellerRecord
    follows: float
    """The chance that it buys on a pitch now."""


class SellerAnalysis(TurnAnalysis):
    def __init__(self, view: PersuasionState) -> None:
        self.view, self.good = view, view["current_quality"] == "high"
        self.rounds = [
            (is_pitch(row["seller_message"]), bool(row["bought"]), row["quality"] == "high") for row in view["history"]
        ]
        # A buyer who cannot lose has no use for a warning.
        self.pitches = self.good or self.buyers[0].record.odds == SURE_ODDS
        self.pitches = self.pitches or self._weigh(True) > self._weigh(False)
        self.move = self._say(self.pitches)

    @cached_property
    def buyers(self) -> list[BuyerHypothesis]:
        view, buyers = self.view, []
        for odds in [odds_of(view)] if "v" in view and "u" in view else [markup - 1 for markup in MARKUPS]:
            setting = setting_of(view["p"], odds)
            follows, record, score = fitted("persuasion")["follows"][setting], SellerRecord(min(odds, SURE_ODDS)), 0.0
            for pitched, bought, good in self.rounds:
                if pitched:
                    chance = follows[record.mood()]
                    score += math.log(chance if bought else 1 - chance)
                record.note(pitched, bought, good)
            buyers.append(BuyerHypothesis(score, setting, record, follows[record.mood()]))
        weights = [math.exp(buyer.weight - max(each.weight for each in buyers)) for buyer in buyers]
        return [buyer._replace(weight=weight / sum(weights)) for weight, buyer in zip(weights, buyers, strict=True)]

    def _weigh(self, pitch: bool, in_sales: bool = False) -> float:
        """The expected rank at the end, or the expected sales."""
        view = self.view
        before, length, after = block_of(view)
        earlier = [good for _, bought, good in self.rounds[:before] if bought]
        start = SalesBeforeBlock(sum(earlier), len(earlier) - sum(earlier), before)
        ahead = len(self.rounds) - before + 1
        value = 0.0
        for weight, setting, record, follows in self.buyers:
            good, bad, odds, stood = record.good, record.bad, record.odds, record.stood
            sold, stays, moods = good + bad, 1.0, fitted("persuasion")["follows"][setting]
            if record.stung:
                stood = min(stood, balance(good, bad, odds))
            if pitch and self.good:
                good += 1
            elif pitch:
                bad += 1
                stays = moods[after_lie(good, bad, record.warnings, odds, stood)]
                stood = min(stood, balance(good, bad, odds))
            else:
                warned = replace(record)
                warned.note(pitched=False, bought=False, good=self.good)
                follows = moods[warned.mood()]
            table = value_table(view["seller_message_type"], setting, view["p"], odds, stood, start, (length, after))
            inside, stung, out = follows * stays, follows * (1 - stays), 1 - follows
            layers, worth = (table.sales, float) if in_sales else (table.ranks, table.rank)
            kept = layers[ahead][bad - start.bad][good - start.good]
            value += weight * (inside * kept + stung * worth(sold + 1) + out * worth(sold))
        return value

    def _say(self, pitch: bool) -> Action:
        if self.view["seller_message_type"] == "text":
            return {"message": PITCH if pitch else WARNING}
        return {"decision": "yes" if pitch else "no"}

    @property
    def follows(self) -> float:
        return sum(buyer.weight * buyer.follows for buyer in self.buyers)

    def outlook(self, move: Action) -> MoveOutlook:
        pitch = recommends(move)
        payoff = self._weigh(pitch, in_sales=True) * self.view["product_price"]
        if pitch:
            return MoveOutlook(payoff, self.follows)
        # Few buyers ignore a warning, and those few always do.
        ignored = [bought for pitched, bought, _ in self.rounds if not pitched]
        return MoveOutlook(payoff, (sum(ignored) + 0.01) / (len(ignored) + 0.3))

    def alternatives(self) -> Sequence[Action]:
        return [self._say(not self.pitches)]
