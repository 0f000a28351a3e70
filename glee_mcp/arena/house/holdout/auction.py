"""The holdout's bidders, whose bids are no fixed part of their value, or follow what the other side does."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentMix
from glee_mcp.games import OTHER, Action, own_values
from glee_mcp.games.auction.state import AuctionState, has_bid
from glee_mcp.games.own_values import TOP, cents

_NUMBER = re.compile(r"(?<![\d.])\d{1,2}(?:\.\d{1,2})?(?!\d)", re.ASCII)
_REMARKS = ("What are you thinking of bidding?", "I'm still making up my mind.", "Go on.", "You first.", "Say 20?")


class BidRule(NamedTuple):
    rule: str
    level: float
    """The parameter that `_RULES[rule]` takes."""


def _outbid(value: float, level: float, said: list[str]) -> float:
    named = [float(number) for words in said for number in _NUMBER.findall(words)]
    return min(named[-1] + 1, 0.9 * value) if named else level * value


_RULES: dict[str, Callable[[float, float, list[str]], float]] = {
    "margin": lambda value, level, _: max(value - level * TOP, value / 4),
    "budget": lambda value, level, _: min(0.8 * value, level * TOP),
    "round": lambda value, level, _: 5 * math.floor(level * value / 5),
    "curve": lambda value, level, _: level * value * math.sqrt(value / TOP),
    "wary": lambda value, level, said: value * min(level + 0.1 * len(said), 0.9),
    "outbid": _outbid,
}


class RuleBidder(Opponent):
    traits: BidRule

    def draw_parameters(self, rng: HashRandom) -> None:
        self.rule = _RULES[self.traits.rule]
        self.level = self.traits.level * rng.uniform(0.8, 1.2)
        self.bids_in = 1 + rng.index(4)

    def move(self, view: AuctionState) -> Action:
        value, now = own_values.value(view, self.player), view["round"]
        if now < min(self.bids_in, view["max_rounds"]) and not has_bid(view, OTHER[self.player]):
            return {"message": _REMARKS[int(self.rng.for_round(now) * len(_REMARKS))]}
        said = [row["message"] for row in view["history"] if row["player"] != self.player and row["message"]]
        return {"bid": min(cents(self.rule(value, self.level, said)), value)}


KINDS = (  # name, share, character, then the fields of BidRule
    RuleBidder.kind("margin-keeper", 0.2, "Wants the same profit at any value.", "margin", 0.15),
    RuleBidder.kind("budgeter", 0.18, "Bids high, up to a budget.", "budget", 0.4),
    RuleBidder.kind("rounder", 0.18, "Bids in round numbers.", "round", 0.65),
    RuleBidder.kind("all-or-nothing", 0.14, "Only tries when its value is high.", "curve", 0.75),
    RuleBidder.kind("suspicious", 0.15, "Bids more, the more you talk.", "wary", 0.45),
    RuleBidder.kind("sniper", 0.15, "Bids just over any number that you name.", "outbid", 0.55),
)

MIX = OpponentMix(KINDS, KINDS, {"level": 0.03})
