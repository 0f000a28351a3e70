"""What to play and why. Pure functions of one turn: no memory, no chance, and no rule taken from a message."""

from glee_mcp.advisor.advice import Advice, Option, advise, strategy

VERSION = "advisor-6"
"""Changes whenever the advisor's moves change, so that stored results of two advisors are never mixed."""

__all__ = ["VERSION", "Advice", "Option", "advise", "strategy"]
