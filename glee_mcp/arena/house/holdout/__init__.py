"""The holdout field: opponents who react to the other side, by mechanisms that the house field does not use.

Its numbers were chosen once, as plausible, and fitted to nothing. Tune no policy on it, or it stops being a check.
"""

from glee_mcp.arena.house.holdout import auction, bargaining, negotiation, persuasion, ultimatum

MIXES = {
    "bargaining": bargaining.MIX,
    "negotiation": negotiation.MIX,
    "persuasion": persuasion.MIX,
    "ultimatum": ultimatum.MIX,
    "first-price-auction": auction.MIX,
}
