"""The house field: opponents calibrated to the live competition of August 2026. docs/field.md shows the fit."""

from glee_mcp.arena.house.live import auction, bargaining, negotiation, persuasion, ultimatum

CASTS = {
    "bargaining": bargaining.CAST,
    "negotiation": negotiation.CAST,
    "persuasion": persuasion.CAST,
    "ultimatum": ultimatum.CAST,
    "first-price-auction": auction.CAST,
}
