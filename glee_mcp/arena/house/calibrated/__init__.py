"""The house field: opponents calibrated to the live competition of August 2026. docs/opponents.md gives the limits."""

from glee_mcp.arena.house.calibrated import auction, bargaining, negotiation, persuasion, ultimatum

MIXES = {
    "bargaining": bargaining.MIX,
    "negotiation": negotiation.MIX,
    "persuasion": persuasion.MIX,
    "ultimatum": ultimatum.MIX,
    "first-price-auction": auction.MIX,
}
