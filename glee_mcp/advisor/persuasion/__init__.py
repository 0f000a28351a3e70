"""Persuasion. The two seats share nothing but the game, so each has a method of its own."""

from glee_mcp.advisor.analysis import TurnAnalysis
from glee_mcp.advisor.persuasion.buyer import BuyerAnalysis
from glee_mcp.advisor.persuasion.seller import SellerAnalysis
from glee_mcp.games import Json, Player


def analyse(view: Json, me: Player) -> TurnAnalysis:
    return SellerAnalysis(view) if me == "player_1" else BuyerAnalysis(view)
