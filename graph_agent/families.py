"""Which families a run plays."""

from collections.abc import Iterable

from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES
from glee_mcp.text import one_line


def chosen_families(names: Iterable[str] | str | None) -> list[str]:
    """The named families, each once; the platform's three if none is named."""
    chosen = [str(name).strip().lower() for name in ([names] if isinstance(names, str) else names or ())]
    for name in chosen:
        if name not in FAMILIES:
            raise UsageError(f"There is no family '{one_line(name, 40)}'. Choose from: {', '.join(FAMILIES)}.")
    return list(dict.fromkeys(chosen or PLATFORM_FAMILIES))
