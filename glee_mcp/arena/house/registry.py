"""The fields, by name. A change to any opponent's moves needs a new version and new tables."""

from glee_mcp.arena.house import calibrated, holdout
from glee_mcp.arena.house.field import Field

FIELDS: dict[str, Field] = {
    "house": Field("house", "house-1", calibrated.MIXES),
    "holdout": Field("holdout", "holdout-1", holdout.MIXES),
}
