"""Who waits for a game. Each exercise has a queue of its own, and so has play under no label."""

from typing import NamedTuple

from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.arena.store.table import Table


class Join(NamedTuple):
    agent: AgentAccount
    family: str
    joined_at: float


class QueueTable(Table):
    def add(self, label: str | None, join: Join) -> None:
        """A second join keeps the first one's place, and takes its own route."""
        query = """INSERT INTO queue VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (label, family, agent) DO UPDATE SET on_page = excluded.on_page"""
        self.db.execute(query, (label or "", join.family, join.agent.id, join.joined_at, join.agent.on_page))

    def remove(self, label: str | None, agent: int, family: str | None = None) -> int:
        """Take the agent out of one family's queue or of all, and return how many it was in."""
        query = "DELETE FROM queue WHERE label = ? AND agent = ? AND family = coalesce(?, family)"
        return self.db.execute(query, (label or "", agent, family)).rowcount

    def remove_everywhere(self, agent: int) -> None:
        self.db.execute("DELETE FROM queue WHERE agent = ?", (agent,))

    def joins(self, label: str | None) -> list[Join]:
        """The oldest first."""
        query = """SELECT id, public_id, name, active, person, on_page, family, joined_at
            FROM queue CROSS JOIN agents ON id = agent WHERE +label = ? ORDER BY queue.rowid"""
        return [Join(AgentAccount(*row[:6]), *row[6:]) for row in self.db.execute(query, (label or "",))]

    def families_of(self, label: str | None, agent: int) -> list[str]:
        return self._column("SELECT family FROM queue WHERE label = ? AND agent = ?", label or "", agent)
