"""The agents' accounts. A served agent's key is stored only as its hash."""

import hashlib
import uuid
from itertools import product
from typing import NamedTuple

from glee_mcp.arena.store.table import Table

_ACCOUNTS = "SELECT id, public_id, name, active, person FROM agents"


class AgentAccount(NamedTuple):
    id: int
    public_id: str
    name: str
    active: bool
    person: bool = False
    """Whether a person plays in it. The key then also opens that person's page."""
    on_page: bool = False
    """Whether this request or join came from that page, and not from a program with the key."""


class AgentTable(Table):
    def with_id(self, agent: int) -> AgentAccount:
        return AgentAccount(*self.db.execute(f"{_ACCOUNTS} WHERE id = ?", (agent,)).fetchone())

    def with_key(self, key: str) -> AgentAccount | None:
        row = self.db.execute(f"{_ACCOUNTS} WHERE key_hash = ?", (_hashed(key),)).fetchone()
        return AgentAccount(*row) if row else None

    def served(self) -> list[AgentAccount]:
        return [AgentAccount(*row) for row in self.db.execute(f"{_ACCOUNTS} WHERE served ORDER BY name")]

    def add_served(self, name: str, key: str, person: bool) -> None:
        query = "INSERT INTO agents (public_id, served, name, key_hash, person) VALUES (?, 1, ?, ?, ?)"
        self.db.execute(query, (str(uuid.uuid4()), name, _hashed(key), person))

    def embedded(self, name: str, person: bool = False) -> AgentAccount:
        """The embedded arena's account of this name, which is made on first use and has no key here."""
        query = "INSERT OR IGNORE INTO agents (public_id, served, name, person) VALUES (?, 0, ?, ?)"
        self.db.execute(query, (str(uuid.uuid4()), name, person))
        return AgentAccount(*self.db.execute(f"{_ACCOUNTS} WHERE served = 0 AND name = ?", (name,)).fetchone())

    def count_active(self) -> int:
        return int(self._value("SELECT count(*) FROM agents WHERE served AND active"))

    def replace_key(self, agent: int, key: str, person: bool) -> None:
        self.db.execute("UPDATE agents SET key_hash = ?, person = ? WHERE id = ?", (_hashed(key), person, agent))
        if person:
            self.db.execute("UPDATE finished SET private = 1 WHERE agent_1 = ? OR agent_2 = ?", (agent, agent))

    def rename(self, agent: int, name: str) -> None:
        """In its games too, so that the export and the marks agree."""
        self.db.execute("UPDATE agents SET name = ? WHERE id = ?", (name, agent))
        for table, seat in product(("running", "finished"), (1, 2)):
            renamed = f"json_set(setup, '$.seats.player_{seat}.name', ?)"
            self.db.execute(f"UPDATE {table} SET setup = {renamed} WHERE agent_{seat} = ?", (name, agent))

    def let_in(self, agent: int) -> None:
        query = "UPDATE agents SET active = 1, timeouts_in_a_row = 0, cooldown_until = 0 WHERE id = ?"
        self.db.execute(query, (agent,))

    def deactivate(self, agent: int) -> None:
        self.db.execute("UPDATE agents SET active = 0 WHERE id = ?", (agent,))

    # Timeouts

    def count_timeout(self, agent: int) -> int:
        """Count one more, and return how many the agent has in a row."""
        query = "UPDATE agents SET timeouts_in_a_row = timeouts_in_a_row + 1 WHERE id = ? RETURNING timeouts_in_a_row"
        return int(self._column(query, agent)[0])

    def forget_timeouts(self, agent: int) -> None:
        self.db.execute("UPDATE agents SET timeouts_in_a_row = 0 WHERE id = ? AND timeouts_in_a_row", (agent,))

    def start_cooldown(self, agent: int, until: float) -> None:
        self.db.execute("UPDATE agents SET timeouts_in_a_row = 0, cooldown_until = ? WHERE id = ?", (until, agent))

    def shut_out(self, now: float) -> set[int]:
        return set(self._column("SELECT id FROM agents WHERE cooldown_until > ?", now))

    def cooldown_end(self, agent: int) -> float:
        return float(self._value("SELECT cooldown_until FROM agents WHERE id = ?", agent))


def _hashed(key: str) -> bytes:
    # A key is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(key.encode()).digest()
