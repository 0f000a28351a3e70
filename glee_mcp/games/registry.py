"""The families, by name."""

from collections.abc import Iterable

from glee_mcp.errors import UsageError
from glee_mcp.games.auction.family import FirstPriceAuction
from glee_mcp.games.bargaining.family import Bargaining
from glee_mcp.games.family import AnyFamily
from glee_mcp.games.negotiation.family import Negotiation
from glee_mcp.games.persuasion.family import Persuasion
from glee_mcp.games.rules import AmountName
from glee_mcp.games.ultimatum.family import Ultimatum
from glee_mcp.text import one_line

_BUILT_IN: list[AnyFamily] = [Bargaining(), Negotiation(), Persuasion(), Ultimatum(), FirstPriceAuction()]

FAMILIES: dict[str, AnyFamily] = {family.name: family for family in _BUILT_IN}
"""Nothing keeps a copy, so a family that is added here before a server or a run starts is known everywhere."""

PLATFORM_FAMILIES = ("bargaining", "negotiation", "persuasion")
"""The live platform's families, and the default everywhere. Any other is played only when asked for by name."""


def chosen_families(names: Iterable[str] | str | None) -> list[str]:
    """The named families, each once; the platform's three if none is named."""
    chosen = [str(name).strip().lower() for name in ([names] if isinstance(names, str) else names or ())]
    for name in chosen:
        if name not in FAMILIES:
            raise UsageError(f"There is no family '{one_line(name, 40)}'. Choose from: {', '.join(FAMILIES)}.")
    return list(dict.fromkeys(chosen or PLATFORM_FAMILIES))


def all_amounts() -> dict[str, AmountName]:
    """Every amount that some family's move can have, by its key."""
    return {key: name for family in FAMILIES.values() for key, name in family.amounts.items()}


def action_keys() -> tuple[str, ...]:
    return "decision", *all_amounts(), "message"
