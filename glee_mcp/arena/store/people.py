"""A person's games, and what makes the links to people's pages."""

from typing import Literal

from glee_mcp.arena.store.games import FinishedGame
from glee_mcp.arena.store.table import Table

NoteName = Literal["teacher_key", "url"]


class PeopleTable(Table):
    def add_game(self, person: int, game_id: str) -> None:
        self.db.execute("INSERT INTO person_games (person, game) VALUES (?, ?)", (person, game_id))

    def count_games(self, person: int) -> int:
        """How many games the person has ever begun."""
        return int(self._value("SELECT count(*) FROM person_games WHERE person = ?", person))

    def version(self, person: int) -> str:
        """A text that changes with every move, join, start and end that concerns the person."""
        query = """SELECT (SELECT max(number) FROM person_games WHERE person = :me),
            (SELECT group_concat(family) FROM queue WHERE agent = :me),
            (SELECT cooldown_until || hex(name) FROM agents WHERE id = :me),
            (SELECT group_concat(
                json_extract(state, '$.round', '$.phase', '$.current_player') || (on_turn IS NULL) || paused)
                FROM running WHERE agent_1 = :me OR agent_2 = :me)"""
        return "/".join(map(str, self.db.execute(query, {"me": person}).fetchone()))

    def newest_finished(self, person: int, limit: int) -> list[FinishedGame]:
        query = """SELECT finished.* FROM person_games JOIN finished ON id = game
            WHERE person = ? ORDER BY person_games.number DESC LIMIT ?"""
        return [FinishedGame(row) for row in self.db.execute(query, (person, limit))]

    def note(self, name: NoteName) -> str:
        """The teacher's key, or the served arena's address in people's links. It is empty until it is saved."""
        return self._value("SELECT value FROM notes WHERE name = ?", name) or ""

    def save_note(self, name: NoteName, value: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    def page_key(self, agent: int, person: int, new: str) -> str:
        """The stored key, or else `new`. It is stored as it is, since a link is given out again after a restart."""
        self.db.execute("INSERT OR IGNORE INTO local_seats (agent, person, key) VALUES (?, ?, ?)", (agent, person, new))
        return str(self._value("SELECT key FROM local_seats WHERE agent = ?", agent))

    def page_port(self, agent: int) -> int:
        return int(self._value("SELECT port FROM local_seats WHERE agent = ?", agent))

    def save_page_port(self, agent: int, port: int) -> None:
        self.db.execute("UPDATE local_seats SET port = ? WHERE agent = ?", (port, agent))
