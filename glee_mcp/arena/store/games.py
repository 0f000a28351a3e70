"""The running games and the finished ones."""

import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from itertools import takewhile

from pydantic_core import from_json, to_json

from glee_mcp.arena.store.stored_game import GameSetup, StoredGame
from glee_mcp.arena.store.table import Table
from glee_mcp.games import FAMILIES, AnyFamily, Json, Match, Player
from glee_mcp.text import compact_json

MAX_GAME_NUMBER = 2**63 - 1
READ_AT_ONCE = 100

_GAME_ID = re.compile(r"[0-9a-f-]{36}")
_MINE = "(agent_1 = :agent OR agent_2 = :agent)"
_NO_PRACTICE = "NOT json_extract(setup, '$.practice')"
_LIVE = "served AND (label IS :label OR (label IS NULL AND json_extract(setup, '$.practice')))"
"""The games that go on while `label` is served: its own, and practice games."""


class FinishedGame(StoredGame):
    """Its `match`, which is most of its bytes, is unpacked only when that is asked for."""

    def __init__(self, row: sqlite3.Row) -> None:
        self._row = row
        self.id, self.family, self.served, self.agents, self.setup = _fixed_part(row)
        self.started_at = self.turn_started_at = row["started_at"]
        self.ranks = from_json(row["ranks"])
        self.number: int = row["number"]
        self.private = bool(row["private"])
        self.finished_at: float = row["finished_at"]
        self.field: str = row["field"]

    @cached_property
    def result(self) -> Json:
        result: Json = from_json(self._row["result"])
        return result

    @cached_property
    def match(self) -> Match:  # type: ignore[override]
        return Match(self.family, from_json(zlib.decompress(self._row["state"])))


class RunningTable(Table):
    """The games that have no ranks yet. One that is over has nobody on turn."""

    def save(self, game: StoredGame) -> None:
        on_turn = None if game.match.over else game.agent_on_turn
        turn = (on_turn, game.turn_started_at, game.due_at, game.match.attempts)
        state = to_json(game.match.state).decode()  # faster than `compact_json`, and this runs at every move
        query = """UPDATE running SET on_turn = ?, turn_started_at = ?, due_at = ?, attempts = ?, state = ?, paused = ?
            WHERE id = ?"""
        if not self.db.execute(query, (*turn, state, game.paused, game.id)).rowcount:
            row = (*_identity(game), *turn, compact_json(game.setup), state, game.setup.get("label"))
            self.db.execute("INSERT INTO running VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)", row)

    def find(self, game_id: str) -> StoredGame | None:
        games = self._select("id = :id", id=game_id) if _GAME_ID.fullmatch(game_id) else []
        return games[0] if games else None

    def of_agent(self, agent: int) -> list[StoredGame]:
        return self._select(_MINE, agent=agent)

    def waiting_for(self, agent: int) -> list[StoredGame]:
        return self._select(f"{_MINE} AND on_turn = :agent", agent=agent)

    def rated(self, label: str | None) -> list[StoredGame]:
        """The served arena's rated games, of one exercise or with None of any."""
        return self._select(f"served AND {_NO_PRACTICE} AND (:label IS NULL OR label = :label)", label=label)

    def people_in_play(self, label: str | None) -> set[int | None]:
        """The people in a rated game that is neither paused nor over."""
        query = f"""SELECT agents.id FROM running JOIN agents ON agents.id IN (agent_1, agent_2)
            WHERE running.served AND label IS ? AND person AND NOT paused AND {_NO_PRACTICE}
            AND (on_turn IS NOT NULL OR due_at IS NOT NULL)"""
        return set(self._column(query, label))

    def stalled(self, served: bool, label: str | None, since: float, agent: int | None) -> list[tuple[int, str, float]]:
        """The agent, family and start of each rated game whose turn began before `since`, and has no clock."""
        query = f"""SELECT on_turn, family, started_at FROM running WHERE {_whose(agent)} AND label IS :label
            AND on_turn = coalesce(:agent, on_turn) AND due_at IS NULL AND NOT paused AND turn_started_at < :at
            AND {_NO_PRACTICE}"""
        return self.db.execute(query, {"served": served, "label": label, "agent": agent, "at": since}).fetchall()

    # The clock, which runs only for the label that is served

    def live(self, label: str | None) -> list[StoredGame]:
        return self._select(_LIVE, label=label)

    def paused(self, label: str | None) -> list[tuple[str, int | None, int | None]]:
        """The id and the two agents of each."""
        query = "SELECT id, agent_1, agent_2 FROM running WHERE paused AND label IS ?"
        return self.db.execute(query, (label,)).fetchall()

    def due(self, label: str | None, now: float, limit: int) -> list[StoredGame]:
        where = f"due_at <= :now AND {_LIVE} ORDER BY due_at LIMIT :limit"
        return self._select(where, label=label, now=now, limit=limit)

    def postpone_clocks(self, label: str | None, seconds: float) -> None:
        query = f"""UPDATE running SET due_at = due_at + :seconds, turn_started_at = turn_started_at + :seconds
            WHERE {_LIVE} AND on_turn IS NOT NULL"""
        self.db.execute(query, {"label": label, "seconds": seconds})

    def _select(self, where: str, **values: object) -> list[StoredGame]:
        games = []
        for row in self.db.execute(f"SELECT * FROM running WHERE {where}", values):
            match = Match(FAMILIES[row["family"]], from_json(row["state"]))
            match.attempts = row["attempts"]
            clock = row["started_at"], row["turn_started_at"], row["due_at"], bool(row["paused"])
            games.append(StoredGame(*_fixed_part(row), match, *clock))
        return games


class FinishedTable(Table):
    def add(self, game: StoredGame, now: float, field: str) -> None:
        """Move a ranked game here from the running ones. `field` is the version of the tables that ranked it."""
        ending = (now, field, compact_json(game.setup), compact_json(game.result), compact_json(game.ranks))
        people = "SELECT count(*) FROM agents WHERE served AND person AND id IN (?, ?)"
        private = game.setup.get("secret") or self._value(people, *game.agents.values()) > 0
        row = (*_identity(game), *ending, zlib.compress(to_json(game.match.state)), game.setup.get("label"), private)
        self.db.execute("DELETE FROM running WHERE id = ?", (game.id,))
        self.db.execute("INSERT INTO finished VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def save_ranks(self, game: StoredGame) -> None:
        self.db.execute("UPDATE finished SET ranks = ? WHERE id = ?", (compact_json(game.ranks), game.id))

    def find(self, game_id: str) -> FinishedGame | None:
        rows = self._select("id = :id", id=game_id) if _GAME_ID.fullmatch(game_id) else []
        return rows[0] if rows else None

    def newest(
        self, served: bool, label: str | None, family: str | None, name: str, before: int | None, limit: int
    ) -> list[FinishedGame]:
        """The public games, or all those of the exercise `label`, whose number is below `before`.

        With a `name`, only those of the served agent of that name.
        """
        where = ("label = :label" if label else "served = :served AND private = 0") + " AND number < :before"
        if family:
            where += " AND family = :family"
        if name:
            where += """ AND number IN (SELECT number FROM agents JOIN finished
                ON agent_1 = agents.id OR agent_2 = agents.id WHERE agents.served = 1 AND name = :name)"""
        before = MAX_GAME_NUMBER if before is None else before
        where += " ORDER BY number DESC LIMIT :limit"
        return self._select(where, served=served, label=label, family=family, name=name, before=before, limit=limit)

    def newest_of_exercise(self, label: str, after: int, limit: int) -> list[FinishedGame]:
        where = "label = :label AND number > :after ORDER BY number DESC LIMIT :limit"
        return self._select(where, label=label, after=after, limit=limit)

    def oldest_first(self, label: str | None = None) -> Iterator[FinishedGame]:
        """Every game, or those of one exercise."""
        # In parts: one long read, behind a slow pipe, would keep a serving arena's log file from being reused.
        where, last = "number > :last AND (:label IS NULL OR label = :label) ORDER BY number LIMIT :limit", 0
        while rows := self._select(where, last=last, label=label, limit=READ_AT_ONCE):
            yield from rows
            last = rows[-1].number

    def rated_endings(self, served: bool, after: float, agent: int | None) -> Iterator[tuple[int, str, float]]:
        """The agent, family and time of each rating since `after`, in the games of one agent or of all."""
        query = f"""SELECT finished_at, family, iif(json_extract(ranks, '$.player_1.rated'), agent_1, NULL),
            iif(json_extract(ranks, '$.player_2.rated'), agent_2, NULL)
            FROM finished WHERE {_whose(agent)} ORDER BY number DESC"""
        with closing(self.db.execute(query, {"served": served, "agent": agent})) as newest_first:
            for finished_at, family, *rated in takewhile(lambda row: row[0] > after, newest_first):
                yield from ((each, family, finished_at) for each in rated if each is not None)

    def _select(self, where: str, **values: object) -> list[FinishedGame]:
        return [FinishedGame(row) for row in self.db.execute(f"SELECT * FROM finished WHERE {where}", values)]


def _whose(agent: int | None) -> str:
    return "served = :served" if agent is None else f"served = :served AND {_MINE}"


def _identity(game: StoredGame) -> tuple[object, ...]:
    return game.id, game.family.name, game.served, game.agents["player_1"], game.agents["player_2"], game.started_at


def _fixed_part(row: sqlite3.Row) -> tuple[str, AnyFamily, bool, dict[Player, int | None], GameSetup]:
    agents: dict[Player, int | None] = {"player_1": row["agent_1"], "player_2": row["agent_2"]}
    return row["id"], FAMILIES[row["family"]], bool(row["served"]), agents, from_json(row["setup"])
