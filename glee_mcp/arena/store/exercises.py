"""The exercises: what is played under each label."""

import json
import sqlite3
from dataclasses import dataclass

from glee_mcp.games import GameSettings
from glee_mcp.text import compact_json


@dataclass
class ExerciseTable:
    db: sqlite3.Connection

    def labels(self) -> list[str]:
        """Every label, the latest first."""
        return [row["label"] for row in self.db.execute("SELECT label FROM exercises ORDER BY rowid DESC")]

    def find(self, label: str) -> tuple[tuple[str, ...], GameSettings] | None:
        """The exercise's families and settings."""
        row = self.db.execute("SELECT families, settings FROM exercises WHERE label = ?", (label,)).fetchone()
        return (tuple(json.loads(row["families"])), GameSettings(json.loads(row["settings"]))) if row else None

    def save(self, label: str, families: tuple[str, ...], settings: GameSettings) -> None:
        row = label, compact_json(families), compact_json(settings.values)
        self.db.execute("INSERT OR REPLACE INTO exercises VALUES (?, ?, ?)", row)

    def seatings(self, label: str) -> list[tuple[str, int | None, int | None]]:
        """The family, player_1's agent and player_2's of each of its games, finished or running."""
        query = """SELECT family, agent_1, agent_2 FROM finished WHERE label = :label UNION ALL
            SELECT family, agent_1, agent_2 FROM running WHERE json_extract(setup, '$.label') = :label"""
        return self.db.execute(query, {"label": label}).fetchall()

    def unlabelled_games_since(self, label: str) -> int:
        """How many rated games with no label have followed the first game of `label`, before any other label's."""
        query = """WITH own AS (SELECT min(number) AS first, max(number) AS last FROM finished WHERE label = ?)
            SELECT count(*) FROM finished, own
            WHERE served AND label IS NULL AND NOT json_extract(setup, '$.practice') AND number > first AND number <
                coalesce((SELECT min(number) FROM finished WHERE label IS NOT NULL AND number > last), number + 1)"""
        return int(self.db.execute(query, (label,)).fetchone()[0])
