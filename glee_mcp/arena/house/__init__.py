"""Opponents to play and be ranked against. Pure and seeded; it imports only `glee_mcp.games`."""

from glee_mcp.arena.house.cast import Kind, Opponent
from glee_mcp.arena.house.field import Field, game_rating
from glee_mcp.arena.house.registry import FIELDS

__all__ = ["FIELDS", "Field", "Kind", "Opponent", "game_rating"]
