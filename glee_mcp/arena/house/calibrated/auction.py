"""The house's bidders, who bid a fixed part of their value. The platform has no such game, so nothing is fitted."""

import re
from typing import NamedTuple

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentKind, OpponentMix
from glee_mcp.arena.house.value_pooling import AUCTION_POOLING
from glee_mcp.games import OTHER, Action, Json, Player
from glee_mcp.games.auction import has_bid
from glee_mcp.games.private_values import TOP, cents

_LOW_TALK = re.compile(r"\b(?:low(?:er)?|small|modest|cheap(?:ly)?|little|not (?:worth|keen|interested))\b", re.I)

_LINES = {
    "cool": ("I'm not keen on this one.", "It is worth little to me.", "I'll be bidding low."),
    "keen": ("I like this one a lot.", "I mean to win this.", "Expect a serious bid from me."),
    "pact": ("Let's both bid low.", "A bidding war only helps the seller. Keep it small?", "Low bids, then."),
    "plain": ("Good luck.", "How do you like the item?", "May the better bid win."),
}


class BidderTraits(NamedTuple):
    shade: float
    """The part of its value that it bids."""
    talk: str
    """One of `_LINES`, or "candid" to be cool or keen as its value is low or high."""
    chats: int
    """The most rounds that it talks before the one in which it bids."""
    swayed: float = 1
    """What its bid is multiplied by once the opponent has spoken of low bids or little interest."""


class ShadingBidder(Opponent):
    def __init__(self, kind: OpponentKind, player: Player, rng: HashRandom) -> None:
        super().__init__(kind, player, rng)
        self.traits: BidderTraits = kind.traits
        self.shade = min(self.traits.shade + rng.uniform(-0.06, 0.06), 0.98)
        self.bids_in = 2 + rng.index(self.traits.chats)

    def move(self, view: Json) -> Action:
        value, now = view[f"{self.player}_value"], view["round"]
        talk = self.traits.talk
        if talk == "candid":
            talk = "keen" if value > TOP / 2 else "cool"
        move: Action = {"message": _LINES[talk][(now - 1) % len(_LINES[talk])]}
        if now >= min(self.bids_in, view["max_rounds"]) or has_bid(view, OTHER[self.player]):
            heard = any(_LOW_TALK.search(row["message"]) for row in view["history"] if row["player"] != self.player)
            move["bid"] = cents(value * self.shade * (self.traits.swayed if heard else 1))
        return move


KINDS = (
    OpponentKind(
        "theorist", "Bids half its value and ignores talk.", 0.22, ShadingBidder, BidderTraits(0.5, "plain", 1)
    ),
    OpponentKind(
        "anxious", "Hates to lose, and bids close to its value.", 0.2, ShadingBidder, BidderTraits(0.84, "plain", 2)
    ),
    OpponentKind(
        "candid", "Tells how keen it is, and believes you.", 0.22, ShadingBidder, BidderTraits(0.68, "candid", 3, 0.75)
    ),
    OpponentKind(
        "bluffer", "Plays its interest down, then bids high.", 0.16, ShadingBidder, BidderTraits(0.7, "cool", 3)
    ),
    OpponentKind(
        "colluder", "Proposes low bids, and keeps a pact.", 0.12, ShadingBidder, BidderTraits(0.6, "pact", 3, 0.4)
    ),
    OpponentKind(
        "bargain-hunter", "Talks big and bids next to nothing.", 0.08, ShadingBidder, BidderTraits(0.25, "keen", 2)
    ),
)

MIX = OpponentMix(KINDS, KINDS, AUCTION_POOLING, {"shade": 0.04})
