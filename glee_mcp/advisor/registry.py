"""Each family's advisor, by the family's name."""

from collections.abc import Callable

from glee_mcp.advisor import auction, bargaining, negotiation, persuasion, ultimatum
from glee_mcp.advisor.analysis import TurnAnalysis
from glee_mcp.games import Json, Player

ADVISORS: dict[str, Callable[[Json, Player], TurnAnalysis]] = {
    "bargaining": bargaining.BargainingAnalysis,
    "negotiation": negotiation.NegotiationAnalysis,
    "persuasion": persuasion.analyse,
    "ultimatum": ultimatum.UltimatumAnalysis,
    "first-price-auction": auction.AuctionAnalysis,
}
