"""A person's simple rule for playing a seat, which `autoplay` can follow in the advisor's place."""

from collections.abc import Callable
from typing import Any, NamedTuple

from glee_mcp.games import Action


class Style(NamedTuple):
    words: str
    """The rule as a verb phrase."""
    move: Callable[[Any], Action]
    remark: Callable[[Any, set[int]], str] = lambda view, rounds: ""
    """What else to tell of the rounds that it played, given the view after them."""
