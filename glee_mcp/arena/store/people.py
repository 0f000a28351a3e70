"""A person's games, and the page of the person who plays an embedded agent."""

import sqlite3
from dataclasses import dataclass

from glee_mcp.arena.store.games import FinishedRow


@dataclass
class PeopleTable:
    db: sqlite3.Connection

    def note_game(self, person: int, game_id: str) -> None:
        self.db.execute("INSERT INTO person_games (person, game) VALUES (?, ?)", (person, game_id))

    def count_games(self, person: int) -> int:
        """How many games the person has ever begun."""
        return int(self.db.execute("SELECT count(*) FROM person_games WHERE person = ?", (person,)).fetchone()[0])

    def version(self, person: int) -> str:
        """A text that changes with every move, join, start and end that concerns the person."""
        query = """SELECT (SELECT max(number) FROM person_games WHERE person = :me),
            (SELECT group_concat(family) FROM queue WHERE agent = :me),
            (SELECT cooldown_until || hex(name) FROM agents WHERE id = :me),
            (SELECT group_concat(
                json_extract(state, '$.round', '$.phase', '$.current_player') || (on_turn IS NULL) || paused)
                FROM running WHERE agent_1 = :me OR agent_2 = :me)"""
        return "/".join(map(str, self.db.execute(query, {"me": person}).fetchone()))

    def newest_finished(self, person: int, limit: int) -> list[FinishedRow]:
        query = """SELECT finished.* FROM person_games JOIN finished ON id = game
            WHERE person = ? ORDER BY person_games.number DESC LIMIT ?"""
        return [FinishedRow(row) for row in self.db.execute(query, (person, limit))]

    def page_key(self, agent: int, person: int, new: str) -> str:
        """The stored key, or else `new`. It is stored as it is, since a link is given out again after a restart."""
        self.db.execute("INSERT OR IGNORE INTO local_seats (agent, person, key) VALUES (?, ?, ?)", (agent, person, new))
        return str(self.db.execute("SELECT key FROM local_seats WHERE agent = ?", (agent,)).fetchone()[0])

    def page_port(self, agent: int) -> int:
        return int(self.db.execute("SELECT port FROM local_seats WHERE agent = ?", (agent,)).fetchone()[0])

    def save_page_port(self, agent: int, port: int) -> None:
        self.db.execute("UPDATE local_seats SET port = ? WHERE agent = ?", (port, agent))
