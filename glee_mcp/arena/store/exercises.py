"""The exercises: what is played under each label."""

import json

from glee_mcp.arena.store.table import Table
from glee_mcp.games import GameSettings
from glee_mcp.text import compact_json


class ExerciseTable(Table):
    def labels(self) -> list[str]:
        """Every label, the latest first."""
        return self._column("SELECT label FROM exercises ORDER BY rowid DESC")

    def find(self, label: str) -> tuple[tuple[str, ...], GameSettings] | None:
        """The exercise's families and settings."""
        row = self.db.execute("SELECT families, settings FROM exercises WHERE label = ?", (label,)).fetchone()
        return (tuple(json.loads(row["families"])), GameSettings(json.loads(row["settings"]))) if row else None

    def save(self, label: str, families: tuple[str, ...], settings: GameSettings) -> None:
        row = label, compact_json(families), compact_json(settings.values)
        self.db.execute("INSERT OR REPLACE INTO exercises VALUES (?, ?, ?)", row)

    def seatings(self, label: str) -> list[tuple[str, int | None, int | None]]:
        """The family, player_1's agent and player_2's of each of its games, finished or running, the oldest first."""
        query = """SELECT family, agent_1, agent_2 FROM (
            SELECT family, agent_1, agent_2, started_at FROM finished WHERE label = :label UNION ALL
            SELECT family, agent_1, agent_2, started_at FROM running WHERE label = :label) ORDER BY started_at"""
        return self.db.execute(query, {"label": label}).fetchall()

    def counted_games(self, label: str | None, agent: int | None = None) -> list[tuple[int, str, int]]:
        """An account, a family and how many of its games there are in its mark, for one account or for all."""
        seats = (
            f"""SELECT agent_{seat} AS agent, family FROM finished
            WHERE {"label" if agent is None else f"agent_{seat} = :agent AND +label"} = :label
            AND json_extract(ranks, '$.player_{seat}.rated')
            AND json_extract(setup, '$.seats.player_{seat}.route') IS NOT 'program'"""
            for seat in (1, 2)
        )
        query = f"SELECT agent, family, count(*) FROM ({' UNION ALL '.join(seats)}) GROUP BY agent, family"
        return self.db.execute(query, {"label": label, "agent": agent}).fetchall()
