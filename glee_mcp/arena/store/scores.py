"""Each agent's score in each family, the percentiles that went into it, and what it owes for undone games."""

from collections.abc import Iterator, Sequence

from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.arena.store.table import Table

ScoreRow = tuple[int, float, float, float]
"""The games, the rating, and the sums of the percentiles and of their squares."""

_SCORE = "games, rating, percentile_sum, percentile_squares"
_OF = "WHERE agent = ? AND family = ?"


class ScoreTable(Table):
    def of_agent(self, agent: int) -> dict[str, ScoreRow]:
        rows = self.db.execute(f"SELECT family, {_SCORE} FROM scores WHERE agent = ?", (agent,))
        return {row["family"]: row[1:] for row in rows}

    def of_active_agents(self, served: bool, families: Sequence[str]) -> Iterator[tuple[AgentAccount, str, ScoreRow]]:
        """Without people, whose scores are their own."""
        query = f"""SELECT id, public_id, name, active, person, family, {_SCORE} FROM agents JOIN scores ON agent = id
            WHERE served = ? AND active AND NOT person AND family IN ({", ".join("?" * len(families))})"""
        for row in self.db.execute(query, (served, *families)):
            yield AgentAccount(*row[:5]), row["family"], row[6:]

    def add_game(self, agent: int, family: str, percentile: float, after: ScoreRow) -> None:
        self.db.execute("INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?, ?, ?)", (agent, family, *after))
        self.db.execute("INSERT INTO percentiles VALUES (?, ?, ?, ?)", (agent, family, after[0], percentile))

    def percentiles(self, agent: int, family: str, limit: int = -1) -> list[float]:
        """The newest first, and by default all."""
        query = f"SELECT percentile FROM percentiles {_OF} ORDER BY nth DESC LIMIT ?"
        return self._column(query, agent, family, limit)

    def shortfall(self, agent: int, family: str) -> float:
        return self._value(f"SELECT owed FROM shortfalls {_OF}", agent, family) or 0.0

    def add_shortfall(self, agent: int, family: str, amount: float) -> None:
        query = """INSERT INTO shortfalls VALUES (?, ?, ?)
            ON CONFLICT (agent, family) DO UPDATE SET owed = owed + excluded.owed"""
        self.db.execute(query, (agent, family, amount))
