"""The public rankings, which hold agents and never a person."""

import time
from collections.abc import Callable, Hashable

from glee_mcp.arena.classes.standings import standings
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.ratings import leaderboard, scores_with_open_games
from glee_mcp.games import Json

LARGE_BOARD, LARGE_BOARD_SECONDS = 50, 1.0
"""A ranking of more rows is reused for this long. One of 500 takes 10 ms to make, and a whole class reloads it."""


class Boards:
    def __init__(self, arena: Arena) -> None:
        self._arena, self._store = arena, arena.store
        self._large: dict[Hashable, tuple[float, list[Json]]] = {}

    def ratings(self, families: tuple[str, ...]) -> list[Json]:
        def make() -> list[Json]:
            lowered = scores_with_open_games(self._store, self._arena.options, self._arena.now())
            return leaderboard(self._store, self._arena.options.served, families, lowered)

        return self._reused(families, make)

    def marks(self, label: str) -> list[Json]:
        """The agents' rows of an exercise's standings."""
        if all(agent.person for agent in self._store.agents.served()):
            return []
        rows = self._reused(label, lambda: [row._asdict() for row in standings(self._store, label)])
        agents = (row for row in rows if row["type"] == "agent" and row["active"] and row["games"])
        return [{**row, "player_name": row["name"]} for row in agents]

    def _reused(self, key: Hashable, make: Callable[[], list[Json]]) -> list[Json]:
        good_until, rows = self._large.get(key, (0.0, []))
        if time.monotonic() >= good_until:
            rows = make()
            if len(rows) > LARGE_BOARD:
                self._large[key] = time.monotonic() + LARGE_BOARD_SECONDS, rows
        return rows
