"""Persuasion. The two seats share nothing but the game, so each has a method of its own."""

from glee_mcp.advisor.analysis import Analysis
from glee_mcp.advisor.persuasion.buyer import Purchase
from glee_mcp.advisor.persuasion.seller import Pitch
from glee_mcp.games import Json, Player


def analyse(view: Json, me: Player) -> Analysis:
    return Pitch(view) if me == "player_1" else Purchase(view)
