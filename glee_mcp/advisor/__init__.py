"""What to play and why. Pure functions of one turn: no memory, no chance, and no rule taken from a message."""

from glee_mcp.advisor.advice import Advice, Option, advise, strategy

__all__ = ["Advice", "Option", "advise", "strategy"]
