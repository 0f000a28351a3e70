"""The house's bidders, who bid a fixed part of their value. The platform has no such game, so nothing is fitted."""

import re
from typing import NamedTuple

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentMix
from glee_mcp.games import OTHER, Action, own_values
from glee_mcp.games.auction.state import AuctionState, has_bid
from glee_mcp.games.own_values import TOP, cents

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
    traits: BidderTraits

    def draw_parameters(self, rng: HashRandom) -> None:
        self.shade = min(self.traits.shade + rng.uniform(-0.06, 0.06), 0.98)
        self.bids_in = 2 + rng.index(self.traits.chats)

    def move(self, view: AuctionState) -> Action:
        value, now = own_values.value(view, self.player), view["round"]
        talk = self.traits.talk
        if talk == "candid":
            talk = "keen" if value > TOP / 2 else "cool"
        move: Action = {"message": _LINES[talk][(now - 1) % len(_LINES[talk])]}
        if now >= min(self.bids_in, view["max_rounds"]) or has_bid(view, OTHER[self.player]):
            heard = any(_LOW_TALK.search(row["message"]) for row in view["history"] if row["player"] != self.player)
            move["bid"] = cents(value * self.shade * (self.traits.swayed if heard else 1))
        return move


KINDS = (  # name, share, character, then the fields of BidderTraits
    ShadingBidder.kind("theorist", 0.22, "Bids half its value and ignores talk.", 0.5, "plain", 1),
    ShadingBidder.kind("anxious", 0.2, "Hates to lose, and bids close to its value.", 0.84, "plain", 2),
    ShadingBidder.kind("candid", 0.22, "Tells how keen it is, and believes you.", 0.68, "candid", 3, 0.75),
    ShadingBidder.kind("bluffer", 0.16, "Plays its interest down, then bids high.", 0.7, "cool", 3),
    ShadingBidder.kind("colluder", 0.12, "Proposes low bids, and keeps a pact.", 0.6, "pact", 3, 0.4),
    ShadingBidder.kind("bargain-hunter", 0.08, "Talks big and bids next to nothing.", 0.25, "keen", 2),
)
EASY = ShadingBidder.kind("easy", 0, "Bids a fifth of its value.", 0.2, "candid", 1)

MIX = OpponentMix(KINDS, KINDS, {"shade": 0.04}, easy=(EASY, EASY))
