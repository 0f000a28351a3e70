"""Persuasion. The two seats share nothing but the game, so each has a method of its own."""

from glee_mcp.advisor.analysis import TurnAnalysis
from glee_mcp.advisor.persuasion.buyer import BuyerAnalysis
from glee_mcp.advisor.persuasion.seller import SellerAnalysis
from glee_mcp.games import Drawing, Player
from glee_mcp.games.persuasion.state import PersuasionState


def analyse(view: PersuasionState, me: Player, drawn: Drawing | None) -> TurnAnalysis:
    return SellerAnalysis(view) if me == "player_1" else BuyerAnalysis(view)
