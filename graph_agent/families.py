"""Which families a run plays."""

from glee_mcp.games import chosen_families as chosen_families
