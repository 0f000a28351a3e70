"""The holdout field: opponents who react to the other side, by mechanisms that the house field does not use.

Its numbers were chosen once, as plausible, and fitted to nothing. Tune no policy on it, or it stops being a check.
"""

from glee_mcp.arena.house.holdout import auction, bargaining, negotiation, persuasion, ultimatum

CASTS = {
    "bargaining": bargaining.CAST,
    "negotiation": negotiation.CAST,
    "persuasion": persuasion.CAST,
    "ultimatum": ultimatum.CAST,
    "first-price-auction": auction.CAST,
}
