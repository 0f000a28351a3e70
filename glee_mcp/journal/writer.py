"""Writing the journal, and the player's own reads of it. docs/files.md gives the format."""

import json
import logging
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from glee_mcp.games import LOST_OUTCOME, UNDONE, Action, GameRead, Json
from glee_mcp.games.turn import payoff_of, round_of
from glee_mcp.storage import open_store, store_error
from glee_mcp.text import compact_json

logger = logging.getLogger(__name__)

FILE_NAME = "journal.db"

REWOUND = "json_valid(review) AND json_extract(review, '$.rewound_from') IS NOT NULL"
"""The condition of a game that began as a copy of another. It is that of a stored index, so it cannot change."""

MIGRATIONS = (
    (
        """CREATE TABLE seats (
            id INTEGER PRIMARY KEY, platform TEXT NOT NULL, identity TEXT NOT NULL, agent TEXT,
            UNIQUE (platform, identity))""",
        """CREATE TABLE games (
            id INTEGER PRIMARY KEY, seat INTEGER NOT NULL REFERENCES seats, game_id TEXT NOT NULL,
            family TEXT NOT NULL, player TEXT NOT NULL, started_at REAL NOT NULL, finished_at REAL,
            outcome TEXT, payoff REAL, percentile REAL, opponent TEXT, result TEXT, review TEXT,
            opening TEXT NOT NULL, state TEXT NOT NULL,
            UNIQUE (seat, game_id))""",
        "CREATE INDEX games_by_end ON games (seat, finished_at, family, player, outcome, payoff, percentile)",
        """CREATE TABLE turns (
            game INTEGER NOT NULL REFERENCES games, round INTEGER NOT NULL, seen_at REAL NOT NULL,
            history_length INTEGER NOT NULL, changes TEXT NOT NULL,
            moved_at REAL, action TEXT, chosen_by TEXT, reason TEXT, usage TEXT,
            PRIMARY KEY (game, round)) WITHOUT ROWID""",
        """CREATE TABLE ratings (
            seat INTEGER NOT NULL REFERENCES seats, family TEXT NOT NULL, games_played INTEGER NOT NULL,
            rating REAL NOT NULL, seen_at REAL NOT NULL,
            PRIMARY KEY (seat, family, games_played)) WITHOUT ROWID""",
    ),
    (
        "CREATE TABLE advised (game INTEGER PRIMARY KEY REFERENCES games)",
        "CREATE TABLE notices (name TEXT PRIMARY KEY, told_at REAL NOT NULL) WITHOUT ROWID",
    ),
    (f"CREATE INDEX games_rewound ON games (seat) WHERE {REWOUND}",),
    ("ALTER TABLE turns ADD COLUMN advised TEXT", "DROP TABLE advised"),
    (
        "ALTER TABLE games ADD COLUMN by_model INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX games_by_model ON games (seat) WHERE by_model",
    ),
)

MODEL = "model"
ADVISOR_CHOOSERS = ("advisor", "guard", "fallback")
PERSON_CHOOSERS = ("host", "person", "rule")
"""Who can have chosen a move of a person's own: through their model, on the board, or by their rule in autoplay."""

_ANY_MOVE = "EXISTS (SELECT 1 FROM turns WHERE game = games.id AND (chosen_by {}))"
_GIST = "coalesce(nullif(json_remove({0}, '$.message'), '{{}}'), {0})"
"""A move without its message, unless that is the whole move."""
_MOSTLY_AS_ADVISED = (
    f"(SELECT avg({_GIST.format('action')} IS {_GIST.format('advised')}) > 0.5 "
    "FROM turns WHERE game = games.id AND action IS NOT NULL)"
)
_ASSISTED = f"({_ANY_MOVE.format(f'IN {ADVISOR_CHOOSERS}')} OR {_MOSTLY_AS_ADVISED})"
_GAME_IS_OWN = (
    f"{_ANY_MOVE.format('IS NOT NULL')} AND NOT {_ASSISTED} AND outcome != '{UNDONE}' "
    "AND json_extract(review, '$.rewound_from') IS NULL"
)
PERSONS_OWN = f"NOT by_model AND NOT {_ANY_MOVE.format(f'NOT IN {PERSON_CHOOSERS}')} AND {_GAME_IS_OWN}"
"""The condition of a game that counts in a person's record."""
PERSON_MOVED = _ANY_MOVE.format(f"IN {PERSON_CHOOSERS}")
_MODELS_OWN = f"by_model AND NOT {_ANY_MOVE.format(f'!= {MODEL!r}')} AND {_GAME_IS_OWN}"
_GAME = "(SELECT id FROM games WHERE seat = ? AND game_id = ?)"


class Attribution(NamedTuple):
    """Who chose a move, why, and what it cost in model usage."""

    by: str = "host"
    reason: str | None = None
    usage: dict[str, float] | None = None


class RecordedTurn(NamedTuple):
    """One of our turns, with the move that was made in it and who chose that."""

    game: GameRead
    """The game as the player saw it then."""
    action: Action | None
    by: str | None


class FinishedRecord(NamedTuple):
    """A finished game without its turns. It is `assisted` if the advisor moved, or gave most of its moves."""

    game_id: str
    family: str
    player: str
    finished_at: float
    outcome: str
    payoff: float | None
    percentile: float | None
    assisted: bool
    by_model: bool
    opponent: Json | None
    review: Json


class Journal:
    """One seat's part of the journal. Once it is open, a failed write is logged and never costs a game."""

    def __init__(self, home: Path, platform: str, identity: str) -> None:
        self._path = home / FILE_NAME
        self._db = open_store(self._path, MIGRATIONS)
        # Each write then begins its own transaction, so that `_writing` catches a failure to begin too.
        self._db.isolation_level = "IMMEDIATE"
        self._failing = False
        try:
            with self._db:
                self._db.execute("INSERT OR IGNORE INTO seats (platform, identity) VALUES (?, ?)", (platform, identity))
            found = self._db.execute("SELECT id FROM seats WHERE platform = ? AND identity = ?", (platform, identity))
            self._seat: int = found.fetchone()[0]
        except sqlite3.Error as error:
            self._db.close()
            raise store_error(self._path, error) from None

    def close(self) -> None:
        self._db.close()

    def saw_game(self, game: GameRead) -> None:
        with self._writing():
            self._upsert_game(game)

    def saw_models_game(self, game: GameRead) -> None:
        """Record a game as one that a chat's model plays as itself."""
        with self._writing():
            self._db.execute("UPDATE games SET by_model = 1 WHERE id = ?", (self._upsert_game(game)["id"],))

    def is_models(self, game_id: str) -> bool:
        query = "SELECT 1 FROM games WHERE seat = ? AND game_id = ? AND by_model"
        return self._db.execute(query, (self._seat, game_id)).fetchone() is not None

    def saw_turn(self, game: GameRead) -> None:
        """Record our turn, as what differs from the game's first state, and a length of the one history."""
        with self._writing():
            row, view = self._upsert_game(game), game["game_state"]
            opening = json.loads(row["opening"])
            changes = {key: value for key, value in _without_history(view).items() if opening.get(key, ...) != value}
            self._db.execute(
                "INSERT OR IGNORE INTO turns (game, round, seen_at, history_length, changes) VALUES (?, ?, ?, ?, ?)",
                (row["id"], round_of(game), time.time(), len(view.get("history") or ()), compact_json(changes)),
            )

    def moving(self, game_id: str, round_number: int, action: Action, attribution: Attribution) -> float | None:
        """Record a move before it is sent, so that a killed process loses no move that landed.

        It returns the record's time, or None if the turn has a record already: another process may be playing it.
        """
        columns = _move_columns(action, attribution)
        return columns[0] if self._set_move(game_id, round_number, columns, "action IS NULL") else None

    def moved(self, game_id: str, round_number: int, action: Action, attribution: Attribution) -> None:
        """Record a move that landed, in place of any other."""
        self._set_move(game_id, round_number, _move_columns(action, attribution))

    def not_moved(self, game_id: str, round_number: int, recorded_at: float | None = None) -> None:
        """Take back the record of a move that did not land: the one that `moving` made at `recorded_at`, or any."""
        self._set_move(game_id, round_number, (None,) * 5, "moved_at = coalesce(?, moved_at)", recorded_at)

    def found_again(self, game_id: str) -> None:
        """Open a game again, if it was taken for lost."""
        query = "UPDATE games SET finished_at = NULL, outcome = NULL, payoff = NULL, result = NULL"
        self._write(f"{query} WHERE id = {_GAME} AND outcome = ?", self._seat, game_id, LOST_OUTCOME)

    def finished(self, game: GameRead, result: Json) -> None:
        with self._writing():
            payoff = payoff_of(result, game["your_player"])
            self._db.execute(
                "UPDATE games SET finished_at = coalesce(finished_at, ?), outcome = ?, payoff = ?, result = ? "
                "WHERE id = ?",
                (time.time(), str(result.get("outcome")), payoff, compact_json(result), self._upsert_game(game)["id"]),
            )

    def reviewed(self, game_id: str, review: Mapping[str, Any]) -> None:
        query = f"UPDATE games SET percentile = ?, review = ? WHERE id = {_GAME}"
        self._write(query, review.get("percentile"), compact_json(review), self._seat, game_id)

    def advised(self, game_id: str, round_number: int, move: Action) -> None:
        """Record the move that the advisor gave when it was asked. It must be in the form that would be sent."""
        query = f"UPDATE turns SET advised = ? WHERE game = {_GAME} AND round = ?"
        self._write(query, compact_json(move), self._seat, game_id, round_number)

    def has_told(self, notice: str) -> bool:
        """Whether any player of this home has given the notice of this name."""
        return self._db.execute("SELECT 1 FROM notices WHERE name = ?", (notice,)).fetchone() is not None

    def telling(self, notice: str) -> bool:
        """Record a notice as given. False if another process has given it, or if that cannot be recorded."""
        return self._write("INSERT OR IGNORE INTO notices VALUES (?, ?)", notice, time.time())

    def saw_stats(self, stats: Mapping[str, Any]) -> None:
        with self._writing():
            self._db.execute("UPDATE seats SET agent = ? WHERE id = ?", (stats.get("agent_name"), self._seat))
            for family, score in (stats.get("scores") or {}).items():
                row = self._seat, family, score.get("games_played"), score.get("rating"), time.time()
                self._db.execute("INSERT OR IGNORE INTO ratings VALUES (?, ?, ?, ?, ?)", row)

    def open_games(self) -> list[GameRead]:
        rows = self._db.execute("SELECT * FROM games WHERE seat = ? AND finished_at IS NULL", (self._seat,))
        return [_game_of(row) for row in rows]

    def past_games(self, family: str | None, limit: int) -> list[FinishedRecord]:
        """The newest finished games, newest first."""
        return self._finished("family = coalesce(?, family)", limit, family)

    def own_games(self, limit: int, *, by_model: bool = False) -> list[FinishedRecord]:
        """The newest finished games that the person or the model played unassisted, without going back."""
        return self._finished(_MODELS_OWN if by_model else PERSONS_OWN, limit)

    def count_finished(self, *, by_model: bool = False) -> int:
        query = "SELECT count(*) FROM games WHERE seat = ? AND finished_at IS NOT NULL AND by_model = ?"
        return int(self._db.execute(query, (self._seat, by_model)).fetchone()[0])

    def finished_game(self, game_id: str) -> GameRead:
        """A game of `past_games` as it was last seen, with its result."""
        row = self._db.execute(f"SELECT * FROM games WHERE id = {_GAME}", (self._seat, game_id)).fetchone()
        return {**_game_of(row), "result": json.loads(row["result"])}

    def game_ids(self, prefix: str, limit: int) -> list[str]:
        rows = self._db.execute(
            "SELECT game_id FROM games WHERE seat = ? AND substr(game_id, 1, ?) = ? ORDER BY id DESC LIMIT ?",
            (self._seat, len(prefix), prefix, limit),
        )
        return [row[0] for row in rows]

    def turns(self, game_id: str) -> dict[int, RecordedTurn]:
        """A game's turns, by round."""
        row = self._db.execute(f"SELECT * FROM games WHERE id = {_GAME}", (self._seat, game_id)).fetchone()
        if row is None:
            return {}
        game, opening = _game_of(row), json.loads(row["opening"])
        history = game["game_state"].get("history") or []
        turns = {}
        for turn in self._db.execute("SELECT * FROM turns WHERE game = ? ORDER BY round", (row["id"],)):
            view = opening | json.loads(turn["changes"]) | {"history": history[: turn["history_length"]]}
            action = json.loads(turn["action"] or "null")
            turns[turn["round"]] = RecordedTurn({**game, "game_state": view}, action, turn["chosen_by"])
        return turns

    def reasons(self, game_id: str) -> dict[int, Json]:
        """Who chose each of a game's moves, why, and with what usage, by round. Moves with no reason are left out."""
        query = f"SELECT round, chosen_by, reason, usage FROM turns WHERE game = {_GAME} AND reason IS NOT NULL"
        rows = self._db.execute(query, (self._seat, game_id))
        return {at: {"by": by, "reason": why, "usage": json.loads(usage or "null")} for at, by, why, usage in rows}

    def _finished(self, where: str, limit: int, *values: object) -> list[FinishedRecord]:
        rows = self._db.execute(
            f"SELECT game_id, family, player, finished_at, outcome, payoff, percentile, {_ASSISTED}, by_model, "
            f"opponent, review FROM games WHERE seat = ? AND finished_at IS NOT NULL AND {where} "
            "ORDER BY finished_at DESC LIMIT ?",
            (self._seat, *values, limit),
        )
        return [
            FinishedRecord._make(
                (*plain, bool(helped), bool(by_model), json.loads(opponent), json.loads(review or "{}"))
            )
            for *plain, helped, by_model, opponent, review in rows
        ]

    def _upsert_game(self, game: GameRead) -> sqlite3.Row:
        view = game["game_state"]
        parts = map(compact_json, (game.get("opponent"), _without_history(view), view))
        values = self._seat, game["game_id"], game["game_family"], game["your_player"], time.time(), *parts
        query = """INSERT INTO games (seat, game_id, family, player, started_at, opponent, opening, state)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (seat, game_id) DO UPDATE SET state = excluded.state
            RETURNING id, opening"""
        row: sqlite3.Row = self._db.execute(query, values).fetchall()[0]
        return row

    def _set_move(
        self, game_id: str, round_number: int, columns: tuple[object, ...], only_if: str = "TRUE", *values: object
    ) -> bool:
        """Write a turn's move where the SQL `only_if` holds with `values`. True if it was written."""
        query = "UPDATE turns SET moved_at = ?, action = ?, chosen_by = ?, reason = ?, usage = ?"
        where = f"game = {_GAME} AND round = ? AND {only_if}"
        return self._write(f"{query} WHERE {where}", *columns, self._seat, game_id, round_number, *values)

    def _write(self, query: str, *values: object) -> bool:
        """Whether it changed a row."""
        with self._writing():
            return self._db.execute(query, values).rowcount > 0
        return False

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._db:
                yield
            self._failing = False
        except (sqlite3.Error, UnicodeEncodeError) as error:
            if not self._failing:
                logger.warning("The journal %s is missing entries: %s. Play goes on.", self._path, error)
            self._failing = True


def _move_columns(action: Action, attribution: Attribution) -> tuple[float, str, str, str | None, str | None]:
    by, reason, usage = attribution
    return time.time(), compact_json(action), by, reason, compact_json(usage) if usage else None


def _game_of(row: sqlite3.Row) -> GameRead:
    """A row of `games` in the shape of the platform's game read, as last seen."""
    return {
        "game_id": row["game_id"],
        "game_family": row["family"],
        "your_player": row["player"],
        "opponent": json.loads(row["opponent"]),
        "game_state": json.loads(row["state"]),
    }


def _without_history(view: Json) -> Json:
    return {key: value for key, value in view.items() if key != "history"}
