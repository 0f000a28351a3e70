"""The families, by name."""

from collections.abc import Iterable

from glee_mcp.errors import UsageError
from glee_mcp.games.auction import FirstPriceAuction
from glee_mcp.games.bargaining import Bargaining
from glee_mcp.games.family import Family
from glee_mcp.games.negotiation import Negotiation
from glee_mcp.games.persuasion import Persuasion
from glee_mcp.games.ultimatum import Ultimatum
from glee_mcp.text import one_line

FAMILIES: dict[str, Family] = {
    family.name: family for family in (Bargaining(), Negotiation(), Persuasion(), Ultimatum(), FirstPriceAuction())
}

PLATFORM_FAMILIES = ("bargaining", "negotiation", "persuasion")
"""The live platform's families, and the default everywhere. Any other is played only when asked for by name."""


def chosen_families(names: Iterable[str] | str | None) -> list[str]:
    """The named families, each once; the platform's three if none is named."""
    chosen = [str(name).strip().lower() for name in ([names] if isinstance(names, str) else names or ())]
    for name in chosen:
        if name not in FAMILIES:
            raise UsageError(f"There is no family '{one_line(name, 40)}'. Choose from: {', '.join(FAMILIES)}.")
    return list(dict.fromkeys(chosen or PLATFORM_FAMILIES))
