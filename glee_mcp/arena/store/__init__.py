"""The arena's SQLite store, and a game as it is kept there.

The store is the only memory that matters: every request reads it and commits before it is answered. So a
killed process loses nothing that it acknowledged, and several processes can share one home.
"""

import json
import re
import sqlite3
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from pydantic_core import from_json
from pydantic_core import to_json as to_json_bytes

from glee_mcp.games import FAMILIES, FORFEITS, PLAYERS, UNDONE, Json, Match, Player
from glee_mcp.storage import open_store

FILE_NAME = "arena.db"

# Running games have a table of their own, so that no turn gets slower as finished games pile up.
FORMAT_1 = (
    """CREATE TABLE agents (
        id INTEGER PRIMARY KEY, public_id TEXT NOT NULL, served INTEGER NOT NULL, name TEXT NOT NULL,
        key_hash BLOB UNIQUE, active INTEGER NOT NULL DEFAULT 1,
        timeouts_in_a_row INTEGER NOT NULL DEFAULT 0, cooldown_until REAL NOT NULL DEFAULT 0,
        UNIQUE (served, name))""",
    """CREATE TABLE queue (
        family TEXT NOT NULL, agent INTEGER NOT NULL, joined_at REAL NOT NULL, PRIMARY KEY (family, agent))""",
    """CREATE TABLE running (
        id TEXT NOT NULL UNIQUE, family TEXT NOT NULL, served INTEGER NOT NULL, agent_1 INTEGER, agent_2 INTEGER,
        started_at REAL NOT NULL, on_turn INTEGER, turn_started_at REAL NOT NULL, due_at REAL,
        attempts INTEGER NOT NULL, setup TEXT NOT NULL, state TEXT NOT NULL)""",
    "CREATE INDEX running_by_agent_1 ON running (agent_1)",
    "CREATE INDEX running_by_agent_2 ON running (agent_2)",
    "CREATE INDEX running_by_due ON running (due_at) WHERE due_at IS NOT NULL",
    """CREATE TABLE finished (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, family TEXT NOT NULL, served INTEGER NOT NULL,
        agent_1 INTEGER, agent_2 INTEGER, started_at REAL NOT NULL, finished_at REAL NOT NULL,
        field TEXT NOT NULL, setup TEXT NOT NULL, result TEXT NOT NULL, ranks TEXT NOT NULL, state BLOB NOT NULL)""",
    "CREATE INDEX finished_by_arena ON finished (served, number)",
    "CREATE INDEX finished_by_family ON finished (served, family, number)",
    """CREATE TABLE scores (
        agent INTEGER NOT NULL, family TEXT NOT NULL, games INTEGER NOT NULL, rating REAL NOT NULL,
        percentile_sum REAL NOT NULL, percentile_squares REAL NOT NULL, PRIMARY KEY (agent, family)) WITHOUT ROWID""",
    """CREATE TABLE percentiles (
        agent INTEGER NOT NULL, family TEXT NOT NULL, nth INTEGER NOT NULL, percentile REAL NOT NULL,
        PRIMARY KEY (agent, family, nth)) WITHOUT ROWID""",
)
# A game can now be undone, which the code of format 1 could not read.
FORMAT_2 = (
    """CREATE TABLE shortfalls (
        agent INTEGER NOT NULL, family TEXT NOT NULL, owed REAL NOT NULL, PRIMARY KEY (agent, family)) WITHOUT ROWID""",
)
# People play. `person_games` lists their games, so that an agent's game costs no further write.
FORMAT_3 = (
    "ALTER TABLE agents ADD COLUMN person INTEGER NOT NULL DEFAULT 0",
    "CREATE TABLE person_games (number INTEGER PRIMARY KEY, person INTEGER NOT NULL, game TEXT NOT NULL)",
    "CREATE INDEX person_games_by_person ON person_games (person, number)",
    """CREATE TABLE local_seats (
        agent INTEGER PRIMARY KEY, person INTEGER NOT NULL, key TEXT NOT NULL, port INTEGER NOT NULL DEFAULT 0)""",
)
# Anyone may list one agent's games, which must not read every game.
FORMAT_4 = (
    "CREATE INDEX finished_by_agent_1 ON finished (agent_1)",
    "CREATE INDEX finished_by_agent_2 ON finished (agent_2)",
    # Games can belong to an exercise.
    "CREATE TABLE exercises (label TEXT NOT NULL UNIQUE, families TEXT NOT NULL, settings TEXT NOT NULL)",
    "ALTER TABLE finished ADD COLUMN label TEXT",
    "CREATE INDEX finished_by_label ON finished (label, number) WHERE label IS NOT NULL",
)
MIGRATIONS = (FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4)

_GAME_ID = re.compile(r"[0-9a-f-]{36}")
to_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


class SeatOccupant(TypedDict):
    type: Literal["agent", "human", "house"]
    name: str
    character: str | None


class RewindPoint(TypedDict):
    """The game that a rewound one is a copy of, and the round in which the copy began."""

    game_id: str
    round: int


class GameSetup(TypedDict):
    """All that is fixed before the first move."""

    config: Json
    seed: int
    house_seed: int
    house_kind: str | None
    """The kind of house opponent that was asked for; None where `house_seed` chose it."""
    seats: dict[Player, SeatOccupant]
    disclosed: bool
    practice: bool
    level: NotRequired[str]
    """The level of the opponent, easy or hard, that takes the house's place."""
    repeated: NotRequired[bool]
    """Whether it has the draws of an earlier game."""
    rewound_from: NotRequired[RewindPoint]
    label: NotRequired[str]
    """The exercise that it counts in."""
    order: NotRequired[Json]
    """The request with which an agent that runs by itself began a game against a person. A rematch repeats it."""


class SeatRanking(TypedDict):
    percentile: float | None
    """None where the other side's forfeit voided the game, or it was undone."""
    rated: bool
    rated_as: NotRequired[float]
    """The lower percentile that went into the rating, to make up for an undone game."""


@dataclass(slots=True)
class StoredGame:
    id: str
    served: bool
    agents: dict[Player, int | None]
    """Each seat's agent; None for the house."""
    setup: GameSetup
    match: Match
    started_at: float
    turn_started_at: float
    due_at: float | None = None
    """When the clock must act: the turn times out, or the house has thought enough. Never set in embedded play."""
    attempts: int = 0
    field: str | None = None
    ranks: dict[Player, SeatRanking] | None = None

    @property
    def agent_on_turn(self) -> int | None:
        return self.agents[self.match.on_turn]

    @property
    def status(self) -> str:
        if not self.match.over:
            return "active"
        return "no_deal" if self.match.state["result"]["outcome"] in (*FORFEITS, UNDONE) else "completed"

    def seat_of(self, agent: int) -> Player | None:
        return next((player for player in PLAYERS if self.agents[player] == agent), None)


def open_arena_store(home: Path) -> sqlite3.Connection:
    return open_store(home / FILE_NAME, MIGRATIONS)


def find_game(db: sqlite3.Connection, game_id: str) -> StoredGame | None:
    if not _GAME_ID.fullmatch(game_id):
        return None
    # In this order, a game that another process finishes meanwhile is still found.
    if row := db.execute("SELECT * FROM running WHERE id = ?", (game_id,)).fetchone():
        return running_game(row)
    row = db.execute("SELECT * FROM finished WHERE id = ?", (game_id,)).fetchone()
    return finished_game(row) if row else None


def running_game(row: sqlite3.Row) -> StoredGame:
    game = _game(row, from_json(row["state"]))
    game.turn_started_at, game.due_at, game.attempts = row["turn_started_at"], row["due_at"], row["attempts"]
    return game


def finished_game(row: sqlite3.Row) -> StoredGame:
    game = _game(row, from_json(zlib.decompress(row["state"])))
    game.field, game.ranks = row["field"], from_json(row["ranks"])
    return game


def save_running(db: sqlite3.Connection, game: StoredGame) -> None:
    """Store a game that has no ranks yet. One that is over has nobody on turn."""
    turn = (None if game.match.over else game.agent_on_turn, game.turn_started_at, game.due_at, game.attempts)
    state = to_json_bytes(game.match.state).decode()  # faster than `to_json`, and this runs at every move
    changed = db.execute(
        "UPDATE running SET on_turn = ?, turn_started_at = ?, due_at = ?, attempts = ?, state = ? WHERE id = ?",
        (*turn, state, game.id),
    )
    if not changed.rowcount:
        row = (*_identity(game), *turn, to_json(game.setup), state)
        db.execute("INSERT INTO running VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def save_finished(db: sqlite3.Connection, game: StoredGame, now: float) -> None:
    state = game.match.state
    ending = (now, game.field, to_json(game.setup), to_json(state["result"]), to_json(game.ranks))
    row = (*_identity(game), *ending, zlib.compress(to_json_bytes(state)), game.setup.get("label"))
    db.execute("DELETE FROM running WHERE id = ?", (game.id,))
    db.execute("INSERT INTO finished VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _identity(game: StoredGame) -> tuple[object, ...]:
    return game.id, game.match.family.name, game.served, *(game.agents[player] for player in PLAYERS), game.started_at


def _game(row: sqlite3.Row, state: Json) -> StoredGame:
    agents: dict[Player, int | None] = {"player_1": row["agent_1"], "player_2": row["agent_2"]}
    match = Match(FAMILIES[row["family"]], state)
    setup = from_json(row["setup"])
    return StoredGame(row["id"], bool(row["served"]), agents, setup, match, row["started_at"], row["started_at"])
