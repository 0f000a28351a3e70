"""The families, by name."""

from glee_mcp.games.bargaining import Bargaining
from glee_mcp.games.family import Family
from glee_mcp.games.negotiation import Negotiation
from glee_mcp.games.persuasion import Persuasion

FAMILIES: dict[str, Family] = {family.name: family for family in (Bargaining(), Negotiation(), Persuasion())}

PLATFORM_FAMILIES = ("bargaining", "negotiation", "persuasion")
"""The live platform's families, and the default everywhere. Any other is played only when asked for by name."""
