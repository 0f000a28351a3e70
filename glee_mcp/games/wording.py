"""Small phrases that the families share."""

from collections.abc import Sequence
from functools import lru_cache

from glee_mcp.games.types import Json


def figure(number: float) -> str:
    """A number as it would be typed into a move."""
    return f"{number:.15g}"


@lru_cache(maxsize=1024)
def money(amount: float) -> str:
    if abs(amount) >= 1e15:
        return f"${amount:.3g}"
    digits = f"{abs(amount):,.2f}".removesuffix(".00")
    return f"-${digits}" if amount < 0 and digits != "0" else f"${digits}"


def listed(words: Sequence[str], last: str) -> str:
    *most, final = [f"'{word}'" for word in words]
    return f"{', '.join(most)} {last} {final}" if most else final


def horizon(view: Json) -> str:
    if "max_rounds" in view:
        return f"Round {view['round']} of {view['max_rounds']}."
    return f"Round {view['round']}; no limit is announced, but play is cut off soon after round 95."
