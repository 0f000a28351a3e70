"""What both seats need: the nearest fitted configuration, and the stretch of rounds that is planned at once."""

import math
from functools import lru_cache

from glee_mcp.advisor.curves import nearest
from glee_mcp.games.persuasion.state import CHANCES, MARKUPS, PersuasionState

BLOCK = 20
"""The rounds that one look-ahead covers: a whole game on the grid. A longer game is planned block by block."""


def odds_of(view: PersuasionState) -> float:
    """What a good unit gains the buyer, over what a bad one loses it. Infinite if no unit loses, 0 if none gains."""
    gain, loss = view["v"] - view["product_price"], view["product_price"] - view["u"]
    return math.inf if loss <= 0 <= gain else 0.0 if gain <= 0 else float(gain / loss)


@lru_cache(maxsize=256)
def setting_of(p: float, odds: float) -> str:
    """The name of the nearest configuration on the grid. Markups are compared by the belief that breaks even."""
    markup = min(MARKUPS, key=lambda markup: abs(1 / markup - 1 / (1 + odds)))
    return f"{nearest(CHANCES, p):.2f}|{markup:g}"


def block_of(view: PersuasionState) -> tuple[int, int, int]:
    """The rounds before the block that this round is in, the rounds in it, and those after it."""
    played = len(view["history"])
    before, total = played - played % BLOCK, played + 1 + max(view["total_rounds"] - view["round"], 0)
    length = min(BLOCK, total - before)
    return before, length, total - before - length
