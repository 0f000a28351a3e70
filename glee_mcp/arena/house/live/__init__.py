"""The house field: opponents calibrated to the live competition of August 2026. docs/field.md shows the fit."""

from glee_mcp.arena.house.live import bargaining, negotiation, persuasion

CASTS = {
    "bargaining": bargaining.CAST,
    "negotiation": negotiation.CAST,
    "persuasion": persuasion.CAST,
}
