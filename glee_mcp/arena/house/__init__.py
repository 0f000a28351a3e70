"""Opponents to play and be ranked against. Pure and seeded; it imports only `glee_mcp.games`."""

from glee_mcp.arena.house import calibrated, holdout
from glee_mcp.arena.house.field import Field
from glee_mcp.arena.house.opponents import Opponent, OpponentKind
from glee_mcp.games import game_rating

__all__ = ["FIELDS", "Field", "Opponent", "OpponentKind", "game_rating"]

FIELDS = {"house": Field("house", "house-1", calibrated.MIXES), "holdout": Field("holdout", "holdout-1", holdout.MIXES)}
"""A change to any opponent's moves needs a new version and new tables."""
