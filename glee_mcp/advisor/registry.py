"""Each family's advisor, by the family's name."""

from collections.abc import Callable, Mapping
from typing import Any

from glee_mcp.advisor import auction, bargaining, negotiation, persuasion, ultimatum
from glee_mcp.advisor.analysis import TurnAnalysis
from glee_mcp.advisor.persuasion import styles
from glee_mcp.advisor.style import Style
from glee_mcp.games import Drawing, Player

ADVISORS: dict[str, Callable[[Any, Player, Drawing | None], TurnAnalysis]] = {
    "bargaining": bargaining.BargainingAnalysis,
    "negotiation": negotiation.NegotiationAnalysis,
    "persuasion": persuasion.analyse,
    "ultimatum": ultimatum.UltimatumAnalysis,
    "first-price-auction": auction.AuctionAnalysis,
}
STYLES: dict[str, Mapping[str, Mapping[str, Style]]] = {"persuasion": styles.STYLES}
"""By family, seat and name."""
