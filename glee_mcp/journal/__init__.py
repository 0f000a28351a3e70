"""The journal of every turn, move and result that a player saw: writing, reading, totals, export and dashboard."""
