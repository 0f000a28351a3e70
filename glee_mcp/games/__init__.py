"""Each family's rules, actions, views and wording. Pure and seeded, and it imports nothing else of ours."""

from glee_mcp.games.family import Family
from glee_mcp.games.match import FORFEITS, MAX_ATTEMPTS, Match
from glee_mcp.games.mending import Mended, mend
from glee_mcp.games.menu import Amount, Menu
from glee_mcp.games.registry import FAMILIES, PLATFORM_FAMILIES
from glee_mcp.games.types import (
    MAX_MESSAGE_LENGTH,
    OTHER,
    PLAYERS,
    ROUND_CAP,
    Action,
    IllegalMove,
    Json,
    Player,
)

__all__ = [
    "FAMILIES",
    "FORFEITS",
    "MAX_ATTEMPTS",
    "MAX_MESSAGE_LENGTH",
    "OTHER",
    "PLATFORM_FAMILIES",
    "PLAYERS",
    "ROUND_CAP",
    "Action",
    "Amount",
    "Family",
    "IllegalMove",
    "Json",
    "Match",
    "Mended",
    "Menu",
    "Player",
    "mend",
]
