"""The families, by name."""

from glee_mcp.games.auction import FirstPriceAuction
from glee_mcp.games.bargaining import Bargaining
from glee_mcp.games.family import Family
from glee_mcp.games.negotiation import Negotiation
from glee_mcp.games.persuasion import Persuasion
from glee_mcp.games.ultimatum import Ultimatum

FAMILIES: dict[str, Family] = {
    family.name: family for family in (Bargaining(), Negotiation(), Persuasion(), Ultimatum(), FirstPriceAuction())
}

PLATFORM_FAMILIES = ("bargaining", "negotiation", "persuasion")
"""The live platform's families, and the default everywhere. Any other is played only when asked for by name."""
