"""First-price auction: the best response to a belief about how far the opponent bids below its value."""

from collections.abc import Sequence

from glee_mcp.advisor.analysis import MoveOutlook, TurnAnalysis
from glee_mcp.games import OTHER, Action, Drawing, Player, own_values
from glee_mcp.games.auction.state import AuctionState, has_bid
from glee_mcp.games.own_values import TOP, cents

SHADES = {0.25: 0.12, 0.5: 0.38, 0.7: 0.35, 0.9: 0.15}
"""The chance of each part of its value that the opponent bids. A prior: the equilibrium's half, with most of the
rest on bidders who fear losing."""
_BIDS = 100
"""How many bids between nothing and the whole value are tried."""
_PLEA = "A bidding war only helps the seller. Let's both keep it low."
"""The same at every value, so that it tells nothing."""


def chance_to_win(bid: float) -> float:
    return sum(chance * min(bid / (shade * TOP), 1) for shade, chance in SHADES.items())


class AuctionAnalysis(TurnAnalysis):
    def __init__(self, view: AuctionState, me: Player, drawn: Drawing | None) -> None:
        self.value: float = own_values.value(view, me)
        self.opponent_yet_to_bid = not has_bid(view, OTHER[me])
        self.bid = max((cents(self.value * part / _BIDS) for part in range(_BIDS)), key=self._worth_of)
        self.move = self._move(self.bid)

    def outlook(self, move: Action) -> MoveOutlook:
        if "bid" not in move:
            return MoveOutlook(self._worth_of(self.bid))
        return MoveOutlook(self._worth_of(move["bid"]), chance_to_win(move["bid"]))

    def alternatives(self) -> Sequence[Action]:
        bids = {cents(self.value * part) for part in (0.35, 0.6, 0.75)} - {self.bid}
        return [self._move(bid) for bid in sorted(bids, key=self._worth_of, reverse=True)]

    def _worth_of(self, bid: float) -> float:
        return chance_to_win(bid) * (self.value - bid)

    def _move(self, bid: float) -> Action:
        return {"bid": bid, "message": _PLEA} if self.opponent_yet_to_bid else {"bid": bid}
