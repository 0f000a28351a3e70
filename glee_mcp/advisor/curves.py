"""Fitted tables, and the curves that they hold. `python -m scripts.fit_advisor` writes them."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from glee_mcp.games import Json

FITTED = Path(__file__).with_name("fitted")
FORMAT = 1
MONEY_WEIGHT = 0.1
"""The weight of money beside the fitted rank, so that more is better even where it would pass no fitted payoff."""


@cache
def fitted(family: str) -> Json:
    tables: Json = json.loads((FITTED / f"{family}.json").read_bytes())
    return tables


def interpolate(knots: Sequence[float], heights: Sequence[float], x: float) -> float:
    """A line through the points, and flat beyond them."""
    right = bisect_right(knots, x)
    if right == 0 or right == len(knots):
        return heights[-1 if right else 0]
    low, start = heights[right - 1], knots[right - 1]
    return low + (heights[right] - low) * (x - start) / (knots[right] - start)


def nearest(options: Iterable[float], x: float) -> float:
    return min(options, key=lambda option: abs(option - x))
