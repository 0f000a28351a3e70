"""Who waits for a game."""

import sqlite3
from dataclasses import dataclass


@dataclass
class QueueTable:
    db: sqlite3.Connection

    def add(self, agent: int, family: str, now: float) -> None:
        self.db.execute("INSERT INTO queue VALUES (?, ?, ?)", (family, agent, now))

    def remove(self, agent: int, family: str | None = None) -> int:
        """Take the agent out of one family's queue or of all, and return how many it was in."""
        query = "DELETE FROM queue WHERE agent = ? AND family = coalesce(?, family)"
        return self.db.execute(query, (agent, family)).rowcount

    def waiting_for(self, family: str) -> int | None:
        """A second join is matched with the first at once, so a family's queue never holds two."""
        row = self.db.execute("SELECT agent FROM queue WHERE family = ?", (family,)).fetchone()
        return row["agent"] if row else None

    def families_of(self, agent: int) -> list[str]:
        return [row["family"] for row in self.db.execute("SELECT family FROM queue WHERE agent = ?", (agent,))]

    def due(self, now: float, agent_wait: float, person_wait: float | None, limit: int) -> list[tuple[int, str]]:
        """The agent and family of each join that has had its wait."""
        query = """SELECT agent, family FROM queue CROSS JOIN agents ON id = agent
            WHERE joined_at <= ? - iif(person, ?, ?) LIMIT ?"""
        return self.db.execute(query, (now, person_wait, agent_wait, limit)).fetchall()
